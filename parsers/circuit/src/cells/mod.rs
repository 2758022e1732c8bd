//! Cells as their instances see them, and libraries of them.

mod gates;
mod liberty;
mod syntax;

pub(crate) use gates::{is_three_state_gate, terminal_direction};

use crate::constant::Span;
use crate::error::{Error, Result};
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::Unpacked;
use hashbrown::HashMap;
use std::io::Read;
use std::path::Path;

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

/// A pin of a cell, or a port of a module. A bus is one pin.
#[derive(Clone, Debug)]
pub struct CellPin {
    pub(crate) name: BString,
    pub(crate) direction: PinDirection,
    pub(crate) width: Option<usize>,
    pub(crate) span: Option<Span>,
}

impl CellPin {
    /// The name. It is empty for a port that is only an expression.
    pub fn name(&self) -> &BStr {
        self.name.as_bstr()
    }

    /// What it does to its net.
    pub fn direction(&self) -> PinDirection {
        self.direction
    }

    /// Its number of bits, unless its range could not be worked out.
    pub fn width(&self) -> Option<usize> {
        self.width
    }
}

/// A Liberty cell or a module, seen from outside.
#[derive(Clone, Debug)]
pub struct Cell {
    pins: Vec<CellPin>,
    /// Indices of `pins`, sorted by name.
    by_name: Vec<u32>,
    area: Option<f64>,
}

impl Cell {
    pub(crate) fn new(pins: Vec<CellPin>, area: Option<f64>) -> Self {
        let mut by_name: Vec<u32> = (0..pins.len() as u32).collect();
        by_name.sort_by_key(|&pin| pins[pin as usize].name());
        Self { pins, by_name, area }
    }

    /// The pins, in the order that connections by position take.
    pub fn pins(&self) -> &[CellPin] {
        &self.pins
    }

    /// The pin of that name.
    pub fn pin(&self, name: impl AsRef<[u8]>) -> Option<&CellPin> {
        self.position(name.as_ref()).map(|position| &self.pins[position])
    }

    /// The area, in the library's unit.
    pub fn area(&self) -> Option<f64> {
        self.area
    }

    pub(crate) fn position(&self, name: &[u8]) -> Option<usize> {
        let first = self.by_name.partition_point(|&pin| self.pins[pin as usize].name < name);
        self.by_name.get(first).map(|&pin| pin as usize).filter(|&pin| self.pins[pin].name == name)
    }
}

/// The cells of any number of Liberty files. The default is empty.
#[derive(Clone, Debug, Default)]
pub struct Library {
    cells: HashMap<BString, Cell>,
}

impl Library {
    /// Adds the cells of a Liberty file, which may be compressed. Of two cells with one name, the
    /// first stays.
    ///
    /// # Errors
    /// Gives the first fault in the file, or the reason why it cannot be read. No cell is added then.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut text) = (path.as_ref(), Vec::new());
        Unpacked::open(path)
            .and_then(|mut file| file.read_to_end(&mut text))
            .map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
        self.parse(path, &text)
    }

    /// As [`Library::read`], with `text` standing for the file `name`.
    ///
    /// # Errors
    /// Gives the first fault in the text.
    pub fn parse(&mut self, name: impl AsRef<Path>, text: &[u8]) -> Result<()> {
        for (name, cell) in liberty::cells(name.as_ref(), text)? {
            self.cells.entry(name).or_insert(cell);
        }
        Ok(())
    }

    /// Whether it has no cell.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The cell of that name.
    pub fn cell(&self, name: impl AsRef<[u8]>) -> Option<&Cell> {
        self.cells.get(name.as_ref().as_bstr())
    }
}
