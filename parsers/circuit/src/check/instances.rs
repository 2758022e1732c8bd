//! Instances that share a name, and connections that do not fit their pins or are missing.

use super::FindingKind::{Duplicate, OpenInput, UnknownPin, Width};
use super::notes::CheckNotes;
use super::power::Rails;
use crate::bits::{Bit, Lowered, OPEN, PinBits, Size};
use crate::cells::looks_like_power;
use crate::error::{Result, several};
use crate::link::{Binding, Callee, Circuit, Key, element_name};
use crate::{PinDirection, fingerprint};
use bstr::{BStr, BString};
use gatebench_netlist::DataType::{Supply0, Supply1, Tri0, Tri1};
use gatebench_netlist::{Instance, Item};
use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashSet, HashTable};

pub fn check_names(notes: &mut CheckNotes<'_, '_>) {
    let definition = notes.definition();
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
    for instance in definition.module.instances().filter(|it| suspects.contains(it.name())) {
        if let Err(taken) = firsts.try_insert(instance.name(), instance.line()) {
            let message =
                format!("is already the name of the instance at line {}", taken.entry.get());
            notes.add(Duplicate, instance.name(), Item::Instance(instance), &message);
        }
    }
}

/// Checks the pins of instances against their cells.
pub struct Leaves<'a> {
    rails: Rails,
    /// By shape.
    shapes: Vec<Option<Needs>>,
    /// The undefined cells that touch more than power.
    pub undefined: HashSet<&'a BStr>,
}

#[derive(Clone)]
struct Needs {
    /// The inputs that need a driver, each with its slot if it has one.
    inputs: Vec<(BString, Option<usize>)>,
    /// Whether the cell is undefined, and was so far seen on rails only.
    is_idle: bool,
}

impl<'a> Leaves<'a> {
    pub fn new(circuit: &Circuit<'a>) -> Result<Self> {
        let mut uses = circuit.bottom_up.iter().flat_map(|&index| &circuit.definitions[index].uses);
        let has_unknown_pins = uses.any(|used| {
            matches!(used.callee, Callee::Undefined) || circuit.binding(used.first).is_faulty
        });
        let rails = if has_unknown_pins { Rails::new(circuit)? } else { Rails::default() };
        let shapes = vec![None; circuit.netlist.shapes().len()];
        Ok(Self { rails, shapes, undefined: HashSet::new() })
    }

    /// `bits` gives what is connected to a slot.
    #[inline]
    pub fn check<'b>(
        &mut self,
        notes: &mut CheckNotes<'_, 'a>,
        instance: Instance<'a>,
        binding: &Binding<'a>,
        bits: impl Fn(usize) -> Option<&'b [Bit]>,
    ) {
        let (circuit, unit) = (notes.circuit, notes.unit);
        let needs = self.shapes[instance.shape().index()].get_or_insert_with(|| Needs {
            inputs: inputs(circuit, binding),
            is_idle: matches!(binding.callee, Callee::Undefined),
        });
        let is_rail = |slot| {
            bits(slot).is_some_and(|bits| bits.iter().all(|&bit| self.rails.holds(unit, bit)))
        };
        let is_signal = |slot| bits(slot).is_some_and(|bits| bits != [OPEN]) && !is_rail(slot);
        if needs.is_idle && (binding.has_blind_wildcard || (0..binding.slots.len()).any(is_signal))
        {
            needs.is_idle = false;
            self.undefined.insert(instance.cell());
        }
        let mut add = |kind, pin: &[u8], message: &str| {
            notes.add(kind, &pin_name(instance, pin), Item::Instance(instance), message);
        };
        for (name, _) in needs.inputs.iter().filter(|input| input.1.and_then(&bits).is_none()) {
            let message = format!("is an input of {}, and is not connected", instance.cell());
            add(OpenInput, name, &message);
        }
        let (mut last, is_liberty) = (None, matches!(binding.callee, Callee::Liberty(_)));
        for &at in binding.sorted.iter().take_while(|_| binding.is_faulty) {
            let (slot, cell) = (&binding.slots[at], instance.cell());
            let (kind, message) = match slot.key {
                key if last.replace(key) == Some(key) => (Duplicate, "is connected twice".into()),
                // Libraries often leave out the pins of wells.
                _ if !slot.is_missing || is_liberty && is_rail(at) => continue,
                Key::Name(_) => (UnknownPin, format!("is no pin of {cell}")),
                Key::Position(_) => (UnknownPin, format!("is past the last pin of {cell}")),
            };
            add(kind, &slot.key.text(), &message);
        }
    }
}

/// The inputs of a leaf that are neither power nor pulled to a level, with their slots.
fn inputs<'a>(circuit: &Circuit<'a>, binding: &Binding<'a>) -> Vec<(BString, Option<usize>)> {
    let slots: HashMap<Key<'_>, usize> =
        binding.slots.iter().map(|slot| slot.key).zip(0..).collect();
    let (cell, given) = match binding.callee {
        Callee::Gate => {
            let inputs =
                binding.slots.iter().zip(0..).filter(|it| it.0.direction == PinDirection::Input);
            return inputs.map(|(slot, at)| (slot.key.text().into(), Some(at))).collect();
        }
        _ if slots.keys().any(|key| matches!(key, Key::Position(_))) => return Vec::new(),
        Callee::Liberty(cell) => (cell, HashSet::new()),
        Callee::Module(index) if circuit.definitions[index].is_leaf => {
            let definition = &circuit.definitions[index];
            let has_value = definition.contents().declarations.iter().filter(|it| {
                matches!(it.data_type(), Some(Supply0 | Supply1 | Tri0 | Tri1))
                    || it.value().is_some()
                    || definition.directives.open_inputs.is_some()
            });
            (circuit.interface(index), has_value.map(|it| it.name()).collect())
        }
        _ => return Vec::new(),
    };
    let needed = cell.pins().iter().filter(|pin| {
        let is_input = match pin.bits() {
            [] => pin.direction == PinDirection::Input && !pin.name.is_empty(),
            bits => bits.iter().any(|bit| bit.direction == PinDirection::Input && !bit.is_weak),
        };
        is_input && !given.contains(pin.name()) && !looks_like_power(&pin.name)
    });
    needed.map(|pin| (pin.name.clone(), slots.get(&Key::Name(pin.name())).copied())).collect()
}

#[inline]
pub fn is_misfit(pin: &PinBits<'_, '_>) -> bool {
    pin.size == Size::Exact && pin.slot.width.is_some_and(|width| width != pin.bits.len())
}

#[cold]
pub fn report_misfit<'a>(
    notes: &mut CheckNotes<'_, 'a>,
    lowered: &Lowered<'_, 'a>,
    pin: &PinBits<'_, 'a>,
) {
    let Lowered { instance, elements, .. } = *lowered;
    let each =
        if elements > 1 { format!(" in each of {elements} instances") } else { String::new() };
    let (width, connected) = (several(pin.width(), "bit"), pin.bits.len());
    let message = format!("has {width}{each}, but is connected to {connected}");
    notes.add(Width, &pin_name(instance, &pin.slot.key.text()), Item::Instance(instance), &message);
}

fn pin_name(instance: Instance<'_>, pin: &[u8]) -> Vec<u8> {
    [&**element_name(instance, None), b"/", pin].concat()
}
