//! A Liberty cell of known function, as drivers that are ready to be put on nodes.

use super::flat::{Action, Flat, Op};
use super::values::Values;
use crate::cells::{Operand, Storage};
use crate::constant::bit_name;
use crate::link::{Binding, Key};
use crate::{Cell, Function, TruthTable};
use bstr::BString;

/// The terminals of an instance are the bits of its cell's pins, and then its stored bits.
pub struct Model {
    /// For each slot of the binding, its first terminal, unless it is no signal pin of the cell.
    pub slots: Vec<Option<usize>>,
    pub pin_bits: usize,
    pub outputs: Vec<Output>,
    /// The kind and the controls of each stored bit. One that is always 0 is missing.
    pub storage: Vec<(u64, Vec<Option<Formula>>)>,
    pub is_buffer: bool,
    pub is_inverter: bool,
    pub is_tie: bool,
}

pub struct Formula {
    pub op: u32,
    pub terminals: Vec<usize>,
}

pub struct Output {
    pub terminal: usize,
    pub value: Formula,
    /// When it lets go, and the op that selects by that.
    pub three_state: Option<(Formula, u32)>,
}

/// Libraries describe one flip-flop as storing its data or the inverse. The data it shall be.
fn stores_inverse(storage: &Storage) -> bool {
    storage.inverse_kind.is_some() && storage.controls[1].table().row(0)
}

impl Model {
    /// Gives nothing unless the function is known, and each pin is named at most once.
    pub fn new(
        cell: &Cell,
        binding: &Binding<'_>,
        flat: &mut Flat<'_, '_>,
        values: &mut Values,
    ) -> Option<Self> {
        let keys: Vec<Key<'_>> =
            binding.sorted.iter().map(|&slot| binding.slots[slot].key).collect();
        let is_named = keys.iter().all(|key| matches!(key, Key::Name(_)));
        if !cell.has_known_function() || !is_named || keys.windows(2).any(|two| two[0] == two[1]) {
            return None;
        }
        let mut firsts = vec![0];
        cell.pins().iter().for_each(|pin| firsts.push(firsts[firsts.len() - 1] + pin.bits.len()));
        let pin_bits = firsts[cell.pins().len()];
        let terminal = |operand| match operand {
            Operand::Pin(pin, offset) => firsts[pin] + offset,
            Operand::State(state) => pin_bits + state,
        };
        let (is_buffer, is_inverter) = (cell.is_buffer(), cell.is_inverter());
        let is_flipped = |operand: &Operand| match *operand {
            Operand::State(state) => stores_inverse(&cell.storage[state]),
            Operand::Pin(..) => false,
        };
        let mut formula = |flat: &mut Flat<'_, '_>, function: &Function, output: &[u8], inverts| {
            let flipped = function.operands.iter().enumerate().filter(|it| is_flipped(it.1));
            let (flips, arity) =
                (flipped.map(|it| 1 << it.0).sum::<usize>(), function.operands.len());
            let table =
                TruthTable::from_fn(arity, |row| function.table().row(row ^ flips) != inverts);
            let op = Op {
                is_repeater: is_buffer || is_inverter,
                output: output.into(),
                inputs: function.inputs().map(BString::from).collect(),
                ..Op::new(Action::Table(values.table_id(table)), arity)
            };
            let terminals = function.operands.iter().copied().map(terminal).collect();
            Formula { op: flat.add_op(op), terminals }
        };
        let mut outputs = Vec::new();
        for (operand, bit) in cell.bits() {
            let (Operand::Pin(pin, offset), Some(function)) = (operand, bit.function()) else {
                continue;
            };
            let name = bit_name(cell.pins()[pin].name(), cell.pins()[pin].span, offset);
            let three_state = bit.three_state().map(|condition| {
                let select = Op { output: name.clone(), ..Op::new(Action::Select, 3) };
                (formula(flat, condition, &name, false), flat.add_op(select))
            });
            let value = formula(flat, function, &name, false);
            outputs.push(Output { terminal: terminal(operand), value, three_state });
        }
        let stored_bit = |storage: &Storage| {
            let inverse_kind = storage.inverse_kind.filter(|_| stores_inverse(storage));
            let control = |(place, function): (usize, &Function)| {
                let inverts = place == 1 && inverse_kind.is_some();
                (inverts || function.constant() != Some(false))
                    .then(|| formula(flat, function, b"", inverts))
            };
            let mut controls: Vec<_> = storage.controls.iter().enumerate().map(control).collect();
            if inverse_kind.is_some() {
                controls.swap(2, 3);
            }
            // `kind` tells whether there is a second clock.
            if let [_, _, _, _, None] = controls[..] {
                controls.pop();
            }
            (inverse_kind.unwrap_or(storage.kind), controls)
        };
        let storage = cell.storage.iter().map(stored_bit).collect();
        let first =
            |key: Key<'_>| cell.position(key.name()?).filter(|&pin| !cell.pins()[pin].is_power);
        let slots = binding.slots.iter().map(|slot| Some(firsts[first(slot.key)?])).collect();
        let is_tie = cell.tie_pin(false).or(cell.tie_pin(true)).is_some();
        Some(Self { slots, pin_bits, outputs, storage, is_buffer, is_inverter, is_tie })
    }
}
