//! Compares two instances of one name.

use super::nets::PinPair;
use super::notes::DiffNotes;
use super::pairing::Element;
use super::side::Side;
use super::{Detail, DifferenceKind, NEW, OLD, ports};
use crate::bits::{Lowered, OPEN, PinBits, Pins};
use crate::constant::Value;
use crate::error::{Place, Result};
use crate::link::{Callee, Key};
use gatebench_netlist::{Declaration, ExprKind, Instance, Item, NamedValue};
use std::cmp::Ordering;
use std::collections::BTreeMap;

pub struct Match<'s, 'a> {
    sides: &'s [Side<'s, 'a>; 2],
    pub pins: [Pins<'s, 'a>; 2],
    /// The last array, so that it is not lowered again for each of its elements.
    arrays: [Option<Lowered<'s, 'a>>; 2],
    has_defparams: bool,
}

impl<'s, 'a> Match<'s, 'a> {
    pub fn new(sides: &'s [Side<'s, 'a>; 2]) -> Self {
        let has_defparams = sides.iter().any(|side| !side.definition.defparams.is_empty());
        Self { sides, pins: sides.each_ref().map(Side::pins), arrays: [None; 2], has_defparams }
    }

    fn lower(&mut self, side: usize, instance: Instance<'a>) -> Result<Lowered<'s, 'a>> {
        if let Some(array) = self.arrays[side].filter(|array| array.instance.id() == instance.id())
        {
            return Ok(array);
        }
        let lowered = self.pins[side].lower(instance)?;
        self.arrays[side] = lowered.array.map(|_| lowered);
        Ok(lowered)
    }

    #[inline(always)]
    pub fn compare(
        &mut self,
        pair: [Element<'a>; 2],
        notes: &mut DiffNotes<'_>,
        visit: &mut impl FnMut(PinPair<'_, 'a>),
    ) -> Result<()> {
        let ([old, new], [old_pins, new_pins]) =
            ([pair[OLD].instance, pair[NEW].instance], &mut self.pins);
        if !self.has_defparams
            && let Some((old_binding, old_bits)) = old_pins.scalars(old)
            && let Some((new_binding, new_bits)) = new_pins.scalars(new)
            && old_binding.signature == new_binding.signature
            && are_spelled_alike(old, new)
        {
            for (&old_slot, &new_slot) in old_binding.sorted.iter().zip(&new_binding.sorted) {
                let slot = &old_binding.slots[old_slot];
                let origin = || (slot.path(old.name(), 0), [old, new].map(Item::Instance));
                let bits = [old_bits[old_slot], new_bits[new_slot]];
                visit(PinPair { bits, direction: slot.direction, origin: &origin });
            }
            return Ok(());
        }
        self.compare_in_full(pair, notes, visit)
    }

    #[inline(never)]
    fn compare_in_full(
        &mut self,
        pair: [Element<'a>; 2],
        notes: &mut DiffNotes<'_>,
        visit: &mut impl FnMut(PinPair<'_, 'a>),
    ) -> Result<()> {
        let (instances, offsets) =
            (pair.map(|element| element.instance), pair.map(|element| element.offset as usize));
        let lowered = [self.lower(OLD, instances[OLD])?, self.lower(NEW, instances[NEW])?];
        let name = || lowered[OLD].name(offsets[OLD]);
        let places = || instances.map(|instance| Some(Place::of_instance(instance)));
        let [old, new] = instances;
        if old.cell() != new.cell() || old.is_primitive() != new.is_primitive() {
            let message = format!("was {} and is now {}", old.cell(), new.cell());
            notes.add(DifferenceKind::Cell, &name(), places(), message).cells =
                instances.map(|instance| Some(instance.cell().to_owned()));
        }
        let callees = [OLD, NEW].map(|side| {
            lowered[side].callee.map(|unit| (unit, self.sides[side].circuit.definition_of(unit)))
        });
        if let [Some((old_unit, old_callee)), Some((new_unit, new_callee))] = callees
            && !(old_callee.is_library_cell || new_callee.is_library_cell)
            && (old.cell() == new.cell() || !(old_callee.is_leaf || new_callee.is_leaf))
        {
            notes.compare_later([old_unit, new_unit]);
        }
        if self.has_defparams || !are_spelled_alike(old, new) {
            let settings = [OLD, NEW].map(|side| settings(&self.sides[side], instances[side]));
            let mut rows = BTreeMap::<Key<'a>, [Option<&Setting<'a>>; 2]>::new();
            for (side, list) in settings.iter().enumerate() {
                list.iter().for_each(|it| rows.entry(it.key).or_default()[side] = Some(it));
            }
            for (key, row) in rows {
                if row[OLD].map(|old| &old.compared) != row[NEW].map(|new| &new.compared) {
                    let (name, values) =
                        ([&name()[..], b".", &key.text()].concat(), row.map(|it| Some(&it?.given)));
                    ports::note_values(&name, values, places(), notes);
                }
            }
        }
        let [old, new] = lowered.map(|lowered| lowered.binding);
        if old.has_blind_wildcard != new.has_blind_wildcard {
            let message = "has .* on one side only, and its cell is unknown";
            notes.add(DifferenceKind::Connection, &name(), places(), message);
        }
        let (mut old_slots, mut new_slots) = (&old.sorted[..], &new.sorted[..]);
        loop {
            let order = match (old_slots, new_slots) {
                ([], []) => return Ok(()),
                ([_, ..], []) => Ordering::Less,
                ([], [_, ..]) => Ordering::Greater,
                ([first, ..], [second, ..]) => old.slots[*first].key.cmp(&new.slots[*second].key),
            };
            let pin = |side: usize, slot: Option<&usize>| {
                Some(self.pins[side].pin(&lowered[side], *slot?, offsets[side]))
            };
            let pins = [
                pin(OLD, order.is_le().then(|| old_slots.split_off_first()).flatten()),
                pin(NEW, order.is_ge().then(|| new_slots.split_off_first()).flatten()),
            ];
            let present = || pins.iter().flatten();
            let Some(widest) = present().max_by_key(|pin| pin.width()) else { continue };
            let known = present().filter_map(|pin| pin.slot.width.map(|_| pin.width())).max();
            let driven = present().map(PinBits::driven_width);
            for offset in 0..driven.fold(known.unwrap_or(widest.width()), usize::max) {
                let origin = || (widest.path(&name(), offset), instances.map(Item::Instance));
                let bits = pins.each_ref().map(|it| it.as_ref().map_or(OPEN, |it| it.bit(offset)));
                let direction = widest.slot.direction;
                visit(PinPair { bits, direction, origin: &origin });
            }
        }
    }
}

/// Whether both have the same literals for the same parameters, which saves working them out.
#[inline]
fn are_spelled_alike<'a>(old: Instance<'a>, new: Instance<'a>) -> bool {
    let literal = |given: NamedValue<'a>| {
        let kind = given.value.map(|value| value.kind());
        (given.name, kind.filter(|kind| matches!(kind, ExprKind::Number(_) | ExprKind::String(_))))
    };
    let mut others = new.parameters().map(literal);
    let is_alike = |ours: (Option<_>, Option<_>)| {
        ours.0.is_some() && ours.1.is_some() && others.next() == Some(ours)
    };
    old.parameters().map(literal).all(is_alike)
        && others.next().is_none()
        && old.strength().eq(new.strength())
}

/// A parameter, a delay or the strength of an instance.
pub struct Setting<'a> {
    pub key: Key<'a>,
    given: Value,
    /// The form in which it is compared.
    pub compared: Value,
}

pub fn settings<'a>(side: &Side<'_, 'a>, instance: Instance<'a>) -> Vec<Setting<'a>> {
    let (mut settings, callee) =
        (side.circuit.overrides(side.index, instance), side.circuit.callee(instance));
    if matches!(callee, Callee::Gate) && !settings.is_empty() && side.design.counts(Detail::Delay) {
        let timescale = Value::Other(side.definition.directives.timescale);
        settings.push((Key::Name("(timescale)".into()), timescale));
    }
    let mut strength: Vec<_> = instance.strength().collect();
    if !strength.is_empty() {
        strength.sort();
        let words = [&b"("[..], &bstr::join(", ", strength), b")"].concat();
        settings.push((Key::Name("(strength)".into()), Value::String(words.into())));
    }
    // The type of a value shows in the comparison of the callee, unless that cannot see all its uses
    // or is never made.
    let is_typed = |key| {
        let Callee::Module(index) = callee else { return false };
        let callee = &side.circuit.definitions[index];
        let takes_type = |it: &Declaration<'a>| {
            Key::Name(it.name()) == key && it.range().is_none() && it.data_type().is_none()
        };
        side.design.is_used_unseen[index]
            || instance.name().is_empty()
            || callee.is_library_cell && callee.parameters.iter().any(takes_type)
    };
    let setting = |(key, given): (_, Value)| Setting {
        key,
        compared: if is_typed(key) { given.typed() } else { given.canonical() },
        given,
    };
    settings.into_iter().map(setting).collect()
}
