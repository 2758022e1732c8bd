//! Instances that share a name, and connections that do not fit their pins.

use super::FindingKind::{Duplicate, UnknownPin, Width};
use super::Notes;
use crate::bits::{Lowered, PinBits, Size};
use crate::error::several;
use crate::fingerprint;
use crate::link::Key;
use gatebench_netlist::Item;
use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashSet, HashTable};

pub fn check_names(notes: &mut Notes<'_, '_>) {
    let definition = &notes.circuit.definitions[notes.circuit.units[notes.unit].definition];
    // A table of whole names would be larger than the netlist, so a part of each hash finds suspects.
    let count: u64 = definition.uses.iter().map(|used| used.count).sum();
    let (mut tags, mut suspects) = (HashTable::with_capacity(count as usize + 1), HashSet::new());
    definition.module.instances().for_each(|instance| {
        let name = instance.name();
        let hash = fingerprint(name);
        let tag = (hash >> 25) as u32;
        if name.is_empty() {
            return;
        }
        match tags.entry(hash, |&other| other == tag, |_| unreachable!("there is room for all")) {
            Entry::Occupied(_) => _ = suspects.insert(name),
            Entry::Vacant(free) => _ = free.insert(tag),
        }
    });
    if suspects.is_empty() {
        return;
    }
    let mut firsts = HashMap::new();
    for instance in
        definition.module.instances().filter(|instance| suspects.contains(instance.name()))
    {
        if let Err(taken) = firsts.try_insert(instance.name(), instance.line()) {
            let message =
                format!("is already the name of the instance at line {}", taken.entry.get());
            notes.add(Duplicate, instance.name(), Item::Instance(instance), message);
        }
    }
}

#[cold]
pub fn report_pins<'a>(notes: &mut Notes<'_, 'a>, lowered: &Lowered<'_, 'a>) {
    let (Lowered { instance, binding, .. }, mut last) = (lowered, None);
    for slot in binding.sorted.iter().map(|&slot| binding.slots[slot]) {
        let (kind, message) = match slot.key {
            key if last.replace(key) == Some(key) => (Duplicate, "is connected twice".to_owned()),
            Key::Name(_) if slot.is_missing => {
                (UnknownPin, format!("is no pin of {}", instance.cell()))
            }
            Key::Position(_) if slot.is_missing => {
                (UnknownPin, format!("is past the last pin of {}", instance.cell()))
            }
            _ => continue,
        };
        notes.add(kind, &pin_name(lowered, slot.key), Item::Instance(*instance), message);
    }
}

#[inline]
pub fn is_misfit(pin: &PinBits<'_, '_>) -> bool {
    pin.size == Size::Exact && pin.slot.width.is_some_and(|width| width != pin.bits.len())
}

#[cold]
pub fn report_misfit<'a>(
    notes: &mut Notes<'_, 'a>,
    lowered: &Lowered<'_, 'a>,
    pin: &PinBits<'_, 'a>,
) {
    let each = if lowered.elements > 1 {
        format!(" in each of {} instances", lowered.elements)
    } else {
        String::new()
    };
    let message = format!(
        "has {}{each}, but is connected to {}",
        several(pin.width(), "bit"),
        pin.bits.len()
    );
    notes.add(Width, &pin_name(lowered, pin.slot.key), Item::Instance(lowered.instance), message);
}

fn pin_name(lowered: &Lowered<'_, '_>, key: Key<'_>) -> Vec<u8> {
    [&**crate::link::element_name(lowered.instance, None), b"/", &key.text()].concat()
}
