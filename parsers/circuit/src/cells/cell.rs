//! A cell as its instances see it.

use super::function::{Function, Operand, Storage};
use crate::constant::Span;
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::Direction;
use hashbrown::HashSet;

/// What a pin does to the net that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PinDirection {
    /// It loads the net.
    Input,
    /// It always drives the net.
    Output,
    /// It drives the net at times or weakly, and may share it with other drivers.
    ThreeState,
    /// It may do either.
    Inout,
    /// It takes power or ground.
    Power,
    /// Nothing says what it does.
    Unknown,
}

impl PinDirection {
    pub(crate) fn drives(self) -> bool {
        matches!(self, Self::Output | Self::ThreeState | Self::Inout)
    }

    pub(crate) fn loads(self) -> bool {
        matches!(self, Self::Input | Self::Inout)
    }

    /// That of a port, from the directions of the nets in it.
    pub(crate) fn of_port(mut nets: impl Iterator<Item = Option<Direction>>) -> Self {
        match nets.next().flatten() {
            None => Self::Unknown,
            first if nets.any(|other| other != first) => Self::Inout,
            Some(Direction::Input) => Self::Input,
            Some(Direction::Output) => Self::Output,
            Some(_) => Self::Inout,
        }
    }

    /// The word for it, such as `three-state`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
            Self::ThreeState => "three-state",
            Self::Inout => "inout",
            Self::Power => "power",
            Self::Unknown => "unknown",
        }
    }
}

/// The usual names of power pins, which stubs and old libraries declare as plain inputs or inouts.
pub const POWER_NAMES: [&str; 10] =
    ["vdd", "vss", "vcc", "gnd", "vpwr", "vgnd", "vpb", "vnb", "vnw", "vpw"];

/// Whether `name` starts as the name of a power pin does. That is a hint, and no proof.
pub fn looks_like_power(name: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    POWER_NAMES.iter().any(|start| name.starts_with(start.as_bytes()))
}

/// One bit of a signal pin of a Liberty cell.
#[derive(Clone, Debug)]
pub struct PinBit {
    pub(crate) direction: PinDirection,
    pub(crate) function: Option<Box<Function>>,
    pub(crate) three_state: Option<Box<Function>>,
    /// Whether it pulls, holds, or drives only one level.
    pub(crate) is_weak: bool,
}

impl PinBit {
    /// What it does to its net.
    pub fn direction(&self) -> PinDirection {
        self.direction
    }

    /// What it drives, if the library says so in a way that is understood.
    pub fn function(&self) -> Option<&Function> {
        self.function.as_deref()
    }

    /// When it lets go of its net.
    pub fn three_state(&self) -> Option<&Function> {
        self.three_state.as_deref()
    }
}

/// A pin of a cell, or a port of a module. A bus is one pin.
#[derive(Clone, Debug)]
pub struct CellPin {
    pub(crate) name: BString,
    pub(crate) direction: PinDirection,
    pub(crate) width: Option<usize>,
    pub(crate) span: Option<Span>,
    pub(crate) bits: Vec<PinBit>,
    pub(crate) is_power: bool,
}

impl CellPin {
    pub(crate) fn new(
        name: BString,
        direction: PinDirection,
        width: Option<usize>,
        span: Option<Span>,
    ) -> Self {
        Self { name, direction, width, span, bits: Vec::new(), is_power: false }
    }

    pub(super) fn of_bits(name: &BStr, span: Option<Span>, bits: Vec<PinBit>) -> Self {
        let is_mixed = bits.iter().any(|bit| bit.direction != bits[0].direction);
        let direction = if is_mixed { PinDirection::Inout } else { bits[0].direction };
        let pin = Self::new(name.to_owned(), direction, Some(bits.len()), span);
        Self { bits, ..pin }
    }

    /// The name. It is empty for a port that is only an expression.
    pub fn name(&self) -> &BStr {
        self.name.as_bstr()
    }

    /// What it does to its net. A bus whose bits differ is [`PinDirection::Inout`].
    pub fn direction(&self) -> PinDirection {
        self.direction
    }

    /// Its number of bits, unless its range could not be worked out.
    pub fn width(&self) -> Option<usize> {
        self.width
    }

    /// Its bits, from the right end of its range. Power pins and the ports of modules list none.
    pub fn bits(&self) -> &[PinBit] {
        &self.bits
    }

    /// What a pin of one bit drives, if that is known. A tie cell's is [`Function::constant`].
    pub fn function(&self) -> Option<&Function> {
        if let [bit] = &self.bits[..] { bit.function() } else { None }
    }

    /// Whether the library lists it as a `pg_pin`, which the output of a power switch is too.
    pub fn is_power(&self) -> bool {
        self.is_power
    }
}

/// A Liberty cell or a module, seen from outside.
#[derive(Clone, Debug)]
pub struct Cell {
    pins: Vec<CellPin>,
    /// Indices of `pins`, sorted by name.
    by_name: Vec<u32>,
    area: Option<f64>,
    is_sequential: bool,
    has_known_function: bool,
    pub(crate) storage: Vec<Storage>,
}

impl Cell {
    pub(crate) fn new(pins: Vec<CellPin>, area: Option<f64>) -> Self {
        let mut by_name: Vec<u32> = (0..pins.len() as u32).collect();
        by_name.sort_by_key(|&pin| pins[pin as usize].name());
        let storage = Vec::new();
        Self { pins, by_name, area, is_sequential: false, has_known_function: false, storage }
    }

    /// `storage` is missing if some of it is not understood.
    pub(super) fn of_library(
        pins: Vec<CellPin>,
        area: Option<f64>,
        is_sequential: bool,
        storage: Option<Vec<Storage>>,
    ) -> Self {
        let is_understood = storage.as_ref().is_some_and(|all| all.is_empty() != is_sequential);
        let storage = storage.unwrap_or_default();
        let cell = Self { is_sequential, storage, ..Self::new(pins, area) };
        let read: HashSet<&Operand> = cell.functions().flat_map(|f| &f.operands).collect();
        // An input that no function reads does something that the library does not tell.
        let is_described = |(operand, bit): (Operand, &PinBit)| match bit.direction {
            _ if bit.is_weak => false,
            PinDirection::Input => read.contains(&operand) || !cell.has_output(),
            PinDirection::Inout => bit.function.is_some() && bit.three_state.is_some(),
            direction => direction != PinDirection::Unknown && bit.function.is_some(),
        };
        let has_known_function = is_understood && cell.bits().all(is_described);
        drop(read);
        Self { has_known_function, ..cell }
    }

    /// The pins. A module's are in the order that connections by position take.
    pub fn pins(&self) -> &[CellPin] {
        &self.pins
    }

    /// Its input and its output, if it has no other pins but for power.
    pub(crate) fn through_pins(&self) -> Option<[&CellPin; 2]> {
        let signals = || self.pins.iter().filter(|pin| pin.direction != PinDirection::Power);
        let find = |wanted| signals().find(|pin| pin.direction == wanted);
        let pins = [find(PinDirection::Input)?, find(PinDirection::Output)?];
        (signals().count() == 2).then_some(pins)
    }

    /// The pin of that name.
    pub fn pin(&self, name: impl AsRef<[u8]>) -> Option<&CellPin> {
        self.position(name.as_ref()).map(|position| &self.pins[position])
    }

    /// The area, in the library's unit.
    pub fn area(&self) -> Option<f64> {
        self.area
    }

    /// Whether it is a flip-flop, a latch, a clock gate or a memory.
    pub fn is_sequential(&self) -> bool {
        self.is_sequential
    }

    /// Whether the library tells all that it does, in a way that is understood.
    pub fn has_known_function(&self) -> bool {
        self.has_known_function
    }

    /// Whether a signal pin may drive its net. Fillers, taps, decaps and diodes have none.
    pub fn has_output(&self) -> bool {
        self.pins.iter().any(|pin| !pin.is_power && pin.direction != PinDirection::Input)
    }

    /// Whether it has one input and one output, which always follows the input.
    pub fn is_buffer(&self) -> bool {
        self.repeater().is_some_and(|function| function.table().row(1))
    }

    /// Whether it has one input and one output, which is always the input's inverse.
    pub fn is_inverter(&self) -> bool {
        self.repeater().is_some_and(|function| function.table().row(0))
    }

    /// The first output that always drives `value`, if this is a tie cell.
    pub fn tie_pin(&self, value: bool) -> Option<&CellPin> {
        let is_tie = self.bits().all(|(_, bit)| bit.direction == PinDirection::Output);
        let drives = |pin: &&CellPin| pin.function().and_then(Function::constant) == Some(value);
        self.pins.iter().find(drives).filter(|_| is_tie)
    }

    fn repeater(&self) -> Option<&Function> {
        let is_plain = self.has_known_function && !self.is_sequential && self.bits().count() == 2;
        let output = self.bits().find(|(_, bit)| bit.direction == PinDirection::Output)?;
        output.1.function().filter(|function| is_plain && function.operands.len() == 1)
    }

    pub(crate) fn position(&self, name: &[u8]) -> Option<usize> {
        let first = self.by_name.partition_point(|&pin| self.pins[pin as usize].name < name);
        self.by_name.get(first).map(|&pin| pin as usize).filter(|&pin| self.pins[pin].name == name)
    }

    /// The bits of all signal pins.
    pub(crate) fn bits(&self) -> impl Iterator<Item = (Operand, &PinBit)> {
        self.pins.iter().enumerate().flat_map(|(place, pin)| {
            pin.bits.iter().enumerate().map(move |(offset, bit)| (Operand::Pin(place, offset), bit))
        })
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &Function> {
        let of_pins =
            self.bits().flat_map(|(_, bit)| bit.function().into_iter().chain(bit.three_state()));
        of_pins.chain(self.storage.iter().flat_map(|storage| &storage.controls))
    }
}
