//! Turns the instances of a scope into nodes and parts.

use super::flat::*;
use super::flattener::{Flattener, Treatment};
use super::model::{Formula, Model};
use super::names::Spelling;
use super::values::{FLOATS, WEAK};
use crate::bits::{Bit, FIRST_NET_BIT, Gates, OPEN, PinBits, Pins, Size, ZERO};
use crate::error::Result;
use crate::link::{Binding, Callee, Circuit, Gap, Slot};
use crate::{CellPin, PinDirection, fingerprint};
use bstr::ByteSlice;
use gatebench_netlist::DataType::{Supply0, Supply1, Tri0, Tri1};
use gatebench_netlist::Instance;
use std::rc::Rc;

/// One bit of one pin of the instance at hand.
#[derive(Clone, Copy)]
struct SlotBit {
    slot: usize,
    offset: usize,
    bit: Bit,
}

impl<'a> Flattener<'_, '_, 'a> {
    pub fn instances(&mut self, unit: usize, pins: &mut Pins<'_, 'a>) -> Result<()> {
        let (module, mut contacts) = (self.flat.circuit.units[unit].module, Vec::new());
        module.instances().try_for_each(|instance| {
            contacts.clear();
            if let Some((binding, bits)) = pins.scalars(instance) {
                let contact = |(slot, &bit)| SlotBit { slot, offset: 0, bit };
                contacts.extend(bits.iter().enumerate().map(contact));
                self.instance(unit, instance, NONE, binding, &contacts, None);
                return self.within_limit();
            }
            let lowered = pins.lower(instance)?;
            for element in 0..lowered.elements {
                contacts.clear();
                for (slot, pin) in pins.all(&lowered, element).enumerate() {
                    add_bits(slot, &pin, &mut contacts);
                    self.flat.doubts.extend(doubt(&pin).map(|what| Gap::new(module, what)));
                }
                let element = if lowered.array.is_some() { element as u32 } else { NONE };
                self.instance(unit, instance, element, lowered.binding, &contacts, lowered.callee);
                self.within_limit()?;
            }
            Ok(())
        })
    }

    fn treatment(&mut self, instance: Instance<'a>, binding: &Binding<'a>) -> Treatment {
        let circuit = self.flat.circuit;
        match binding.callee {
            Callee::Liberty(cell) if !cell.has_output() => Treatment::Ignored,
            Callee::Liberty(cell) => Model::new(cell, binding, &mut self.flat, self.values)
                .map_or(Treatment::Unknown, Treatment::Known),
            callee if circuit.inside(callee).is_some() => Treatment::Entered,
            Callee::Module(leaf) if !circuit.interface(leaf).has_output() => Treatment::Ignored,
            Callee::Gate if instance.is_primitive() && !instance.cell().contains_str("tran") => {
                Treatment::Gate
            }
            _ => Treatment::Unknown,
        }
    }

    fn instance(
        &mut self,
        unit: usize,
        instance: Instance<'a>,
        element: u32,
        binding: &Binding<'a>,
        contacts: &[SlotBit],
        callee: Option<usize>,
    ) {
        let shape = instance.shape().index();
        let treatment = self.treatments[shape].clone().unwrap_or_else(|| {
            let treatment = Rc::new(self.treatment(instance, binding));
            self.treatments[shape].insert(treatment).clone()
        });
        let circuit = self.flat.circuit;
        let has_parameters = || {
            instance.parameters().next().is_some()
                || circuit.definition_of(unit).defparams.contains_key(instance.name())
        };
        let treatment = match &*treatment {
            Treatment::Known(_) if has_parameters() => &Treatment::Unknown,
            treatment => treatment,
        };
        let first_bit = contacts.first().map_or(OPEN, |it| it.bit);
        let detail = if instance.name().is_empty() { first_bit } else { element };
        let first = self.flat.points.len();
        let is_liberty = matches!(binding.callee, Callee::Liberty(_));
        let is_unknown = matches!(treatment, Treatment::Unknown);
        let is_undescribed =
            |slot: &Slot<'a>| slot.is_missing || is_liberty && slot.liberty.is_none();
        // A cell that seems to have no output may have one among the pins that its description lacks.
        let is_vague =
            matches!(treatment, Treatment::Ignored) && binding.slots.iter().any(is_undescribed);
        for &SlotBit { slot, offset, bit } in contacts.iter().filter(|contact| contact.bit != OPEN)
        {
            let slot = &binding.slots[slot];
            if slot.liberty.is_some_and(CellPin::is_power) {
                let node = self.node(bit);
                self.flat.rails[node as usize] |=
                    if node < FIRST_NET_BIT { 0 } else { FEEDS_POWER };
            } else if is_unknown || is_vague || is_undescribed(slot) {
                self.unknown_pin(slot, offset, bit, binding.callee);
            }
        }
        // Most that a library leaves out is power, which need not be stored.
        let is_power =
            |point: &PartPin| point.may_be_power && self.flat.rails[point.node as usize] != 0;
        if self.flat.points[first..].iter().all(is_power) {
            self.flat.points.truncate(first);
            if is_unknown || matches!(treatment, Treatment::Ignored) {
                return self.flat.counts.fillers += 1;
            }
        }
        let origin = self.flat.add_origin(self.scope, detail, Statement::Instance(instance.id()));
        if self.flat.points.len() > first {
            let is_whole = is_unknown || is_vague;
            let signature = if is_whole { signature(circuit, unit, instance) } else { 0 };
            self.flat.add_part(PartKind::Cell, origin, u32::from(!is_whole), signature, first);
        }
        match (treatment, callee) {
            (Treatment::Known(model), _) => self.known(model, contacts, origin),
            (Treatment::Gate, _) => self.gate(instance, contacts, origin),
            (Treatment::Entered, Some(unit)) => self.module(unit, binding, contacts, origin),
            _ => {}
        }
    }

    fn unknown_pin(&mut self, slot: &Slot<'a>, offset: usize, bit: Bit, callee: Callee<'a>) {
        let direction = slot.direction_of(offset);
        let role = match direction {
            PinDirection::Input => Role::Reads,
            PinDirection::Output => Role::Drives,
            PinDirection::Unknown => Role::Unknown,
            _ => Role::Shares,
        };
        let may_be_power = !matches!(callee, Callee::Gate)
            && match direction {
                PinDirection::Input => slot.liberty.is_none(),
                direction => matches!(direction, PinDirection::Inout | PinDirection::Unknown),
            };
        let pin = self.pins.id(slot.key, offset, || match (slot.span, offset) {
            (None, 1..usize::MAX) => format!("{}[{offset}]", slot.key).into(),
            _ => slot.path(b"", offset)[1..].into(),
        });
        let node = self.node(bit);
        self.flat.points.push(PartPin { node, pin, role, may_be_power });
    }

    fn module(&mut self, unit: usize, binding: &Binding<'a>, contacts: &[SlotBit], origin: u32) {
        let mut outside = Vec::new();
        for &SlotBit { slot, offset, bit } in contacts.iter().filter(|contact| contact.bit != OPEN)
        {
            let mut node = self.node(bit);
            // What drives the port from inside must not drive the constant.
            if bit < FIRST_NET_BIT {
                let driver = self.flat.driver(ASSIGN, [bit], origin);
                node = self.flat.add_node(driver);
            }
            outside.extend(binding.slots[slot].port.map(|port| (port, offset, node)));
        }
        let keys =
            [Spelling::Exact, Spelling::Loose].map(|spelling| self.flat.key(origin, spelling));
        self.waiting.push((self.flat.scopes.len() as u32, outside));
        self.flat.scopes.push(Block { unit, origin, keys });
    }

    fn known(&mut self, model: &Model, contacts: &[SlotBit], origin: u32) {
        let mut terminals = std::mem::take(&mut self.terminals);
        terminals.clear();
        terminals.resize(model.pin_bits, OPEN);
        for contact in contacts {
            if let Some(first) = model.slots[contact.slot] {
                terminals[first + contact.offset] = self.node(contact.bit);
            }
        }
        let flat = &mut self.flat;
        let floating = Driver { op: FLOATING, first: 0, origin: NONE };
        terminals.extend(model.storage.iter().map(|_| flat.add_node(floating)));
        let driver = |flat: &mut Flat<'_, '_>, formula: &Formula| {
            flat.driver(formula.op, formula.terminals.iter().map(|&at| terminals[at]), origin)
        };
        let node = |flat: &mut Flat<'_, '_>, formula: &Formula| {
            let driver = driver(flat, formula);
            flat.add_node(driver)
        };
        for output in model.outputs.iter().filter(|output| terminals[output.terminal] != OPEN) {
            let driver = match &output.three_state {
                None => driver(flat, &output.value),
                Some((condition, select)) => {
                    let inputs = [node(flat, condition), OPEN, node(flat, &output.value)];
                    flat.driver(*select, inputs, origin)
                }
            };
            flat.drive(terminals[output.terminal], driver);
        }
        for (index, (kind, controls)) in model.storage.iter().enumerate() {
            let first = flat.points.len();
            let mut add = |flat: &mut Flat<'_, '_>, node, role| {
                let pin = self.pins.nameless(flat.points.len() - first);
                flat.points.push(PartPin::new(node, pin, role));
            };
            add(flat, terminals[model.pin_bits + index], Role::Drives);
            for control in controls {
                let control = control.as_ref().map_or(ZERO, |formula| node(flat, formula));
                add(flat, control, Role::Reads);
            }
            flat.add_part(PartKind::Storage, origin, index as u32, *kind, first);
        }
        flat.counts.buffers += u64::from(model.is_buffer);
        flat.counts.inverters += u64::from(model.is_inverter);
        flat.counts.ties += u64::from(model.is_tie);
        self.terminals = terminals;
    }

    fn gate(&mut self, instance: Instance<'a>, contacts: &[SlotBit], origin: u32) {
        let (keyword, mut strength) = (instance.cell(), instance.strength().collect::<Vec<_>>());
        let bits: Vec<Bit> = contacts.iter().map(|contact| contact.bit).collect();
        self.flat.counts.buffers += u64::from(keyword == "buf");
        self.flat.counts.inverters += u64::from(keyword == "not");
        if let Some(gates) = Gates::of_primitive(keyword, &bits).filter(|_| strength.is_empty()) {
            return self.gates(gates, origin);
        }
        strength.sort_unstable();
        let slots = &self.flat.circuit.binding(instance).slots;
        let outputs = slots.iter().take_while(|slot| slot.direction != PinDirection::Input).count();
        let (outputs, inputs) = bits.split_at(outputs);
        let result = self.apply(fingerprint((keyword, strength)), FLOATS | WEAK, inputs, origin);
        for &output in outputs {
            let target = self.node(output);
            self.flat.drive(target, result);
        }
    }
}

/// Where the width of a pin is not known, the bits that would widen it count too.
fn add_bits(slot: usize, pin: &PinBits<'_, '_>, contacts: &mut Vec<SlotBit>) {
    let (mut width, contact) =
        (pin.width(), |offset| SlotBit { slot, offset, bit: pin.bit(offset) });
    if pin.slot.width.is_none() && !matches!(pin.bit(width), OPEN | ZERO) {
        contacts.push(SlotBit { offset: usize::MAX, ..contact(width) });
    } else if pin.slot.width.is_none() {
        width = pin.bits.iter().rposition(|&bit| bit != ZERO).map_or(width.min(1), |top| top + 1);
    }
    contacts.extend((0..width).map(contact));
}

/// Why the bits of a pin do not tell all that it does, if that is so.
fn doubt(pin: &PinBits<'_, '_>) -> Option<&'static str> {
    if pin.size == Size::Unknown {
        return Some("has a connection of unknown width");
    }
    (pin.driven_width() > pin.width()).then_some("has an output that is narrower than its net")
}

/// All that the function of an unknown cell may depend on.
fn signature<'a>(circuit: &Circuit<'a>, unit: usize, instance: Instance<'a>) -> u64 {
    let is_gate = matches!(circuit.binding(instance).callee, Callee::Gate);
    let table =
        circuit.primitives.get(instance.cell()).filter(|_| is_gate).map(|text| text.canonical());
    // What follows the `#` of a gate is its delay.
    let overrides = if is_gate { Vec::new() } else { circuit.overrides(unit, instance) };
    let overrides: Vec<_> = overrides.iter().map(|(key, value)| (key, value.canonical())).collect();
    let strength: Vec<_> = instance.strength().collect();
    let declared =
        circuit.binding(instance).callee.module().map(|leaf| declared_effects(circuit, leaf));
    fingerprint((instance.cell(), table, overrides, strength, declared.unwrap_or(0)))
}

/// What a module does by declarations alone: it may hold ports at a level, or join them. Most give 0.
fn declared_effects(circuit: &Circuit<'_>, leaf: usize) -> u64 {
    let (definition, cell) = (&circuit.definitions[leaf], circuit.interface(leaf));
    let held = definition.contents().declarations.iter().filter_map(|declared| {
        let level =
            declared.data_type().filter(|it| matches!(it, Supply0 | Supply1 | Tri0 | Tri1))?;
        let direction = cell.pin(declared.name())?.direction;
        let is_rail = matches!(level, Supply0 | Supply1)
            && matches!(direction, PinDirection::Input | PinDirection::Inout);
        (!is_rail).then(|| fingerprint((declared.name(), level as u8)))
    });
    let renamed = definition.module.ports().filter_map(|port| {
        let (name, inner) = (port.pin()?, port.expr()?.to_verilog());
        (name != inner).then(|| fingerprint((name, inner)))
    });
    held.chain(renamed).fold(0, u64::wrapping_add)
}
