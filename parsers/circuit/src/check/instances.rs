//! Instances that share a name, and connections that do not fit their pins.

use super::FindingKind::{Duplicate, UnknownPin, Width};
use super::Notes;
use crate::bits::{Lowered, PinBits, Size};
use crate::error::several;
use crate::fingerprint;
use crate::link::Key;
use gatebench_netlist::Item;
use hashbrown::{HashMap, HashSet};

pub fn check_names(notes: &mut Notes<'_, '_>) {
    let definition = &notes.circuit.definitions[notes.circuit.units[notes.unit].definition];
    let named = || definition.module.instances().filter(|instance| !instance.name().is_empty());
    // A table of all names would take more memory than the netlist. Two bits for each name, in one
    // word of a filter, leave few enough suspects.
    let count: u64 = definition.uses.iter().map(|used| used.count).sum();
    let mut filter = vec![0u64; (count as usize / 2).next_power_of_two()];
    let mut suspects = HashSet::new();
    named().for_each(|instance| {
        let hash = fingerprint(instance.name());
        let (place, marks) =
            (hash as usize & (filter.len() - 1), 1 << (hash >> 58) | 1 << (hash >> 52 & 63));
        if filter[place] & marks == marks {
            suspects.insert(hash);
        }
        filter[place] |= marks;
    });
    if suspects.is_empty() {
        return;
    }
    let mut firsts = HashMap::new();
    named().filter(|instance| suspects.contains(&fingerprint(instance.name()))).for_each(
        |instance| {
            if let Err(taken) = firsts.try_insert(instance.name(), instance.line()) {
                let message =
                    format!("is already the name of the instance at line {}", taken.entry.get());
                notes.add(Duplicate, instance.name(), Item::Instance(instance), message);
            }
        },
    );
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
    [&**crate::path::element_name(lowered.instance, None), b"/", &key.text()].concat()
}
