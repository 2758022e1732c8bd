//! Counts the drivers of each bit, to tell where an `assign` is just another name for a net.
//!
//! That holds only if nothing else drives its target. A port makes one net of what is on both its
//! sides, whatever direction it states, so other drivers are looked for in the whole hierarchy.

use super::Detail;
use super::design::DiffInput;
use crate::PinDirection;
use crate::bits::{Bit, FIRST_NET_BIT, LogicKind, Pins, Wiring};
use crate::error::Result;
use crate::link::{Binding, Callee, Circuit, Key, Slot};
use gatebench_netlist::Instance;
use hashbrown::{HashMap, HashSet};

/// What is known of a bit: a set of the flags below.
pub type DriverFlags = u8;
pub const DRIVEN: DriverFlags = 1;
/// It has or may have several drivers, or the strength of its driver matters.
pub const SHARED: DriverFlags = 2;
/// A pin of unknown direction is on it.
pub const UNCERTAIN: DriverFlags = 4;

/// A port of a unit: the indices of both.
type Port = (usize, usize);

/// What the pins of one instance have in common.
#[derive(Clone, Copy)]
struct Owner {
    /// Its unit, if it instantiates a module of the design.
    callee: Option<usize>,
    /// A switch passes on the strength of its input.
    is_switch: bool,
    is_named: bool,
}

impl Owner {
    #[inline]
    fn new<'a>(
        circuit: &Circuit<'a>,
        instance: Instance<'a>,
        binding: &Binding<'a>,
        callee: Option<usize>,
    ) -> Self {
        let is_designed = |&unit: &usize| !circuit.definition_of(unit).is_library_cell;
        Self {
            callee: callee.filter(is_designed),
            is_switch: matches!(binding.callee, Callee::Gate) && instance.cell().ends_with(b"mos"),
            is_named: !instance.name().is_empty(),
        }
    }
}

#[derive(Default)]
pub struct Drivers {
    /// By unit, and then by bit. What lies outside the unit's outputs is not counted here.
    states: Vec<Vec<DriverFlags>>,
    /// By unit: the ports that are shared inside.
    shared_inside: Vec<Option<Vec<bool>>>,
    shared_outside: HashSet<Port>,
    /// For each port, the outputs of instances that are on it.
    below: HashMap<Port, HashSet<Port>>,
}

impl Drivers {
    pub fn new(design: &DiffInput<'_, '_>) -> Result<Self> {
        let circuit = design.circuit;
        let count = circuit.units.len();
        let mut drivers = Self {
            states: vec![Vec::new(); count],
            shared_inside: vec![None; count],
            ..Self::default()
        };
        let stubs = circuit.stubs().flat_map(|stub| circuit.units_of(stub));
        for unit in stubs.chain(circuit.units_bottom_up()) {
            drivers.count(design, unit, &Wiring::new(circuit, &circuit.units[unit])?)?;
        }
        let mut waiting: Vec<Port> = drivers.shared_outside.iter().copied().collect();
        while let Some(port) = waiting.pop() {
            let below = drivers.below.remove(&port).into_iter().flatten();
            waiting.extend(below.filter(|&port| drivers.shared_outside.insert(port)));
        }
        Ok(drivers)
    }

    /// The state of each bit of the nets of `unit`.
    pub fn of<'a>(
        &mut self,
        design: &DiffInput<'_, 'a>,
        unit: usize,
        wiring: &Wiring<'a>,
    ) -> Result<Vec<DriverFlags>> {
        if self.shared_inside[unit].is_none() {
            self.count(design, unit, wiring)?;
        }
        let mut states = self.states[unit].clone();
        let is_used_unseen = design.is_used_unseen[design.circuit.units[unit].definition];
        for (port, bits) in wiring.ports.iter().enumerate() {
            if is_used_unseen || self.shared_outside.contains(&(unit, port)) {
                bits.iter().for_each(|&bit| add(&mut states, bit, DRIVEN | SHARED));
            }
        }
        Ok(states)
    }

    fn count<'a>(
        &mut self,
        design: &DiffInput<'_, 'a>,
        index: usize,
        wiring: &Wiring<'a>,
    ) -> Result<()> {
        let (circuit, unit) = (design.circuit, &design.circuit.units[index]);
        let mut states = own_states(design, index, wiring);
        let (mut pins, mut outputs) = (Pins::new(circuit, index, wiring), Vec::new());
        let mut on_pin = |owner: Owner, slot: &Slot<'a>, bits: &[Bit]| {
            let state = self.effect(design, owner, slot);
            if state != 0 {
                bits.iter().for_each(|&bit| add(&mut states, bit, state));
                let port = Option::zip(owner.callee, slot.port).into_iter();
                outputs.extend(port.flat_map(|port| bits.iter().map(move |&bit| (bit, port))));
            }
        };
        unit.module.instances().try_for_each(|instance| {
            if let Some((binding, bits)) = pins.scalars(instance) {
                let owner = Owner::new(circuit, instance, binding, binding.callee.module());
                for (slot, &bit) in binding.slots.iter().zip(bits) {
                    on_pin(owner, slot, &[bit]);
                }
                return Result::Ok(());
            }
            let lowered = pins.lower(instance)?;
            let owner = Owner::new(circuit, instance, lowered.binding, lowered.callee);
            for pin in (0..lowered.elements).flat_map(|element| pins.all(&lowered, element)) {
                on_pin(owner, &pin.slot, pin.bits);
            }
            Ok(())
        })?;
        for logic in wiring.logic.iter().chain(&pins.lowerer.logic) {
            if !matches!(logic.kind, LogicKind::Operators | LogicKind::ThreeState) {
                logic.inputs.iter().for_each(|&bit| add(&mut states, bit, DRIVEN | SHARED));
            }
        }
        let mut own_ports = HashMap::new();
        for (port, bits) in wiring.ports.iter().enumerate() {
            for &bit in bits.iter().filter(|&&bit| own_ports.insert(bit, port).is_some()) {
                add(&mut states, bit, DRIVEN | SHARED);
            }
        }
        let is_shared =
            |&bit: &Bit| states.get(bit as usize).is_none_or(|state| state & SHARED != 0);
        for (bit, port) in outputs.into_iter().filter(|&(bit, _)| bit != crate::bits::OPEN) {
            if is_shared(&bit) {
                self.shared_outside.insert(port);
            } else if let Some(&own) = own_ports.get(&bit) {
                self.below.entry((index, own)).or_default().insert(port);
            }
        }
        self.shared_inside[index] =
            Some(wiring.ports.iter().map(|bits| bits.iter().any(is_shared)).collect());
        self.states[index] = states;
        Ok(())
    }

    /// What a pin does to its net.
    #[inline(always)]
    fn effect(&self, design: &DiffInput<'_, '_>, owner: Owner, slot: &Slot<'_>) -> DriverFlags {
        let is_shared_inside = |(unit, port): Port| {
            design.is_used_unseen[design.circuit.units[unit].definition]
                || self.shared_inside[unit].as_ref().is_none_or(|ports| ports[port])
        };
        let is_switched = owner.is_switch && slot.key == Key::Position(1);
        match slot.direction {
            PinDirection::Output | PinDirection::ThreeState => DRIVEN,
            PinDirection::Inout => DRIVEN | SHARED,
            _ if owner.callee.zip(slot.port).is_some_and(is_shared_inside) || is_switched => {
                DRIVEN | SHARED
            }
            PinDirection::Unknown if !owner.is_named => DRIVEN,
            PinDirection::Unknown => UNCERTAIN,
            PinDirection::Input | PinDirection::Power => 0,
        }
    }
}

/// What the ports, `assign`s and declarations of a unit do to its bits.
fn own_states<'a>(
    design: &DiffInput<'_, 'a>,
    index: usize,
    wiring: &Wiring<'a>,
) -> Vec<DriverFlags> {
    let circuit = design.circuit;
    let mut states = vec![0; wiring.layout.end() as usize];
    states[..FIRST_NET_BIT as usize].fill(DRIVEN);
    for (pin, bits) in circuit.interface(index).pins().iter().zip(&wiring.ports) {
        let state = match pin.direction {
            PinDirection::Output | PinDirection::ThreeState => 0,
            PinDirection::Input => DRIVEN,
            _ => DRIVEN | SHARED,
        };
        bits.iter().for_each(|&bit| add(&mut states, bit, state));
    }
    let targets = wiring.joins.assigned.iter().map(|assigned| assigned.target);
    let supplies = wiring.joins.supplies.iter().map(|&(bit, _)| bit);
    targets.chain(supplies).for_each(|bit| add(&mut states, bit, DRIVEN));
    let declarations = &circuit.definition_of(index).contents().declarations;
    let delayed = declarations.iter().filter(|declared| {
        design.counts(Detail::Delay)
            && declared.value().is_none()
            && declared.delays().next().is_some()
    });
    for net in delayed.filter_map(|declared| declared.net()).chain(design.far_nets(index)) {
        wiring.layout.bits(net).for_each(|bit| add(&mut states, bit, DRIVEN | SHARED));
    }
    states
}

/// A second driver makes a bit shared. The results of logic have no state.
#[inline]
fn add(states: &mut [DriverFlags], bit: Bit, state: DriverFlags) {
    if let Some(known) = states.get_mut(bit as usize) {
        *known |= state | if *known & state & DRIVEN != 0 { SHARED } else { 0 };
    }
}
