//! Compares two instances of one name.

use super::modules::Side;
use super::nets::Contact;
use super::pairing::Element;
use super::{DifferenceKind, NEW, Notes, OLD};
use crate::bits::{Lowered, OPEN, PinBits, Pins};
use crate::constant::Value;
use crate::error::{Place, Result};
use crate::link::Key;
use gatebench_netlist::{ExprKind, Instance, Item, NamedValue};
use std::cmp::Ordering;

pub struct Match<'s, 'a> {
    sides: &'s [Side<'s, 'a>; 2],
    pub pins: [Pins<'s, 'a>; 2],
    /// The last array, so that it is not lowered again for each of its elements.
    arrays: [Option<Lowered<'s, 'a>>; 2],
    has_defparams: bool,
}

impl<'s, 'a> Match<'s, 'a> {
    pub fn new(sides: &'s [Side<'s, 'a>; 2]) -> Self {
        let has_defparams = sides
            .iter()
            .any(|side| !side.circuit.definitions[side.unit.definition].defparams.is_empty());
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
        notes: &mut Notes<'_>,
        visit: &mut impl FnMut(Contact<'_, 'a>),
    ) -> Result<()> {
        let ([old, new], [old_pins, new_pins]) =
            ([pair[OLD].instance, pair[NEW].instance], &mut self.pins);
        if !(self.has_defparams || pair[OLD].is_in_array || pair[NEW].is_in_array)
            && let Some((old_binding, old_bits)) = old_pins.scalars(old)
            && let Some((new_binding, new_bits)) = new_pins.scalars(new)
            && old_binding.signature == new_binding.signature
            && are_spelled_alike(old, new)
        {
            for (&old_slot, &new_slot) in old_binding.sorted.iter().zip(&new_binding.sorted) {
                let origin = || {
                    (
                        old_binding.slots[old_slot].path(old.name(), 0),
                        [old, new].map(Item::Instance),
                    )
                };
                visit(Contact { bits: [old_bits[old_slot], new_bits[new_slot]], origin: &origin });
            }
            return Ok(());
        }
        self.compare_in_full(pair, notes, visit)
    }

    #[inline(never)]
    fn compare_in_full(
        &mut self,
        pair: [Element<'a>; 2],
        notes: &mut Notes<'_>,
        visit: &mut impl FnMut(Contact<'_, 'a>),
    ) -> Result<()> {
        let (instances, offsets) =
            (pair.map(|element| element.instance), pair.map(|element| element.offset as usize));
        let lowered = [self.lower(OLD, instances[OLD])?, self.lower(NEW, instances[NEW])?];
        let name = || lowered[OLD].name(offsets[OLD]);
        let places = || instances.map(|instance| Some(Place::of_instance(instance)));
        let [old, new] = instances;
        if old.cell() != new.cell() || old.is_primitive() != new.is_primitive() {
            notes.add(
                DifferenceKind::Cell,
                &name(),
                places(),
                format!("was {} and is now {}", old.cell(), new.cell()),
            );
        }
        if self.has_defparams || !are_spelled_alike(old, new) {
            let settings = [OLD, NEW].map(|side| settings(&self.sides[side], instances[side]));
            for (key, values) in merged(&settings[OLD], &settings[NEW], |setting| setting.0) {
                if values[OLD].map(|old| old.1.canonical())
                    != values[NEW].map(|new| new.1.canonical())
                {
                    let [old, new] = values.map(|setting| {
                        setting.map_or("not set".to_owned(), |setting| setting.1.to_string())
                    });
                    let name = [&name()[..], b".", &key.text()].concat();
                    notes.add(
                        DifferenceKind::Parameter,
                        &name,
                        places(),
                        format!("was {old} and is now {new}"),
                    );
                }
            }
        }
        let [old, new] = lowered.map(|lowered| lowered.binding);
        if old.has_blind_wildcard != new.has_blind_wildcard {
            notes.add(
                DifferenceKind::Connection,
                &name(),
                places(),
                "has .* on one side only, and its cell is unknown",
            );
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
            let known =
                pins.iter().flatten().filter_map(|pin| pin.slot.width.map(|_| pin.width())).max();
            let Some(widest) = pins.iter().flatten().max_by_key(|pin| pin.width()) else {
                continue;
            };
            for offset in 0..known.unwrap_or(widest.width()) {
                let bit = |pin: &Option<PinBits<'_, 'a>>| {
                    pin.as_ref().map_or(OPEN, |pin| pin.bit(offset))
                };
                let origin = || (widest.path(&name(), offset), instances.map(Item::Instance));
                visit(Contact { bits: [bit(&pins[OLD]), bit(&pins[NEW])], origin: &origin });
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

/// The parameters, delays and strength of an instance, sorted by key.
pub fn settings<'a>(side: &Side<'_, 'a>, instance: Instance<'a>) -> Vec<(Key<'a>, Value)> {
    let mut settings = side.circuit.overrides(side.index, instance);
    let mut strength: Vec<_> = instance.strength().collect();
    if !strength.is_empty() {
        strength.sort();
        let words = [&b"("[..], &bstr::join(", ", strength), b")"].concat();
        settings.push((Key::Name("(strength)".into()), Value::String(words.into())));
        settings.sort_by_key(|setting| setting.0);
    }
    settings
}

/// The entries of two lists, side by side for each key.
fn merged<'l, T, K: Ord + Copy>(
    old: &'l [T],
    new: &'l [T],
    key: impl Fn(&T) -> K,
) -> Vec<(K, [Option<&'l T>; 2])> {
    let mut rows = std::collections::BTreeMap::<K, [Option<&T>; 2]>::new();
    for (side, list) in [old, new].into_iter().enumerate() {
        list.iter().for_each(|entry| rows.entry(key(entry)).or_default()[side] = Some(entry));
    }
    rows.into_iter().collect()
}
