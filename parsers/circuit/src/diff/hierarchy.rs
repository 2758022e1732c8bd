//! Pairs the modules of two netlists, and goes down their hierarchies together.

use super::design::DiffInput;
use super::drivers::Drivers;
use super::notes::DiffNotes;
use super::{Compared, Detail, DifferenceKind, NEW, OLD, Subject, modules};
use crate::error::{Place, Result};
use crate::link::Circuit;
use bstr::BStr;
use gatebench_netlist::Module;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;

/// Compares two netlists as circuits: the same modules with the same ports, the same named instances
/// with the same cells and parameters, and the same pin and port bits joined together.
///
/// If a top was chosen for linking, only the modules below it are compared. The cells of libraries
/// are never compared.
///
/// # Errors
/// Fails if a net or an expression is wider than the limit.
pub fn diff<'a>(old: &Circuit<'a>, new: &Circuit<'a>) -> Result<Compared> {
    diff_ignoring(old, new, &[])
}

/// As [`diff`], for a netlist that a tool wrote which cannot keep some details.
///
/// # Errors
/// As [`diff`].
pub fn diff_ignoring<'a>(
    old: &Circuit<'a>,
    new: &Circuit<'a>,
    ignored: &[Detail],
) -> Result<Compared> {
    let (designs, mut notes) =
        ([old, new].map(|it| DiffInput::new(it, ignored)), DiffNotes::default());
    let mut drivers = [Drivers::new(&designs[OLD])?, Drivers::new(&designs[NEW])?];
    let mut namesakes = pair_modules(&designs, &mut notes);
    // The instances in the tops tell which sets of parameter values are to be compared with which.
    namesakes.sort_by_key(|&[it, _]| old.units[it].count == 0 || old.units[it].parent.is_some());
    // A top that was renamed has no namesake.
    if let ([old_top], [new_top]) = (&old.tops[..], &new.tops[..])
        && !namesakes.iter().any(|pair| pair[OLD] == *old_top || pair[NEW] == *new_top)
    {
        namesakes.insert(0, [*old_top, *new_top]);
    }
    let (mut next, mut compared) = (0, HashSet::new());
    for definitions in namesakes {
        if !compared.contains(&definitions) {
            notes.compare_later([OLD, NEW].map(|side| {
                let units = designs[side].circuit.units_of(definitions[side]);
                units.first().copied().unwrap_or(definitions[side])
            }));
        }
        while let Some(&units) = notes.units.get(next) {
            let [old_unit, new_unit] = [&old.units[units[OLD]], &new.units[units[NEW]]];
            notes.modules = [old_unit.module.name(), new_unit.module.name()];
            modules::compare(&designs, &mut drivers, units, &mut notes)?;
            if compared.insert([old_unit.definition, new_unit.definition]) {
                notes.gaps.extend(new.definitions[new_unit.definition].gaps(true));
            }
            next += 1;
        }
    }
    compare_top_level_text([old, new], &mut notes);
    Ok(notes.finish())
}

/// Reports the modules that only one side has, and gives the definitions of the others.
fn pair_modules<'a>(
    designs: &[DiffInput<'_, 'a>; 2],
    notes: &mut DiffNotes<'a>,
) -> Vec<[usize; 2]> {
    let (lists, mut pairs) = (designs.each_ref().map(designed), Vec::new());
    for side in [OLD, NEW] {
        let partners: HashMap<_, _> = lists[1 - side].iter().copied().collect();
        let (circuit, other) = (designs[side].circuit, designs[1 - side].circuit);
        for &(key @ (name, _), definition) in &lists[side] {
            let is_in_library = |namesake: usize| other.definitions[namesake].is_library_cell;
            if let Some(&partner) = partners.get(&key) {
                pairs.extend((side == OLD).then_some([definition, partner]));
            } else if !other.definition_named(name).is_some_and(is_in_library) {
                notes.modules = [name; 2];
                let place = Place::of_module(circuit.definitions[definition].module);
                notes.add_lone(DifferenceKind::Module, name, side, place);
            }
        }
    }
    pairs
}

/// The definitions that make up the design, each by its name and by how many had that name before.
fn designed<'a>(design: &DiffInput<'_, 'a>) -> Vec<((&'a BStr, usize), usize)> {
    let (circuit, mut repeats) = (design.circuit, HashMap::new());
    let counts = |&(index, module): &(usize, Module<'a>)| {
        let is_wanted = !circuit.is_top_chosen && !module.is_library()
            || !circuit.units_of(index).is_empty()
            || design.is_used_unseen[index];
        is_wanted && (!circuit.definitions[index].is_library_cell || circuit.tops.contains(&index))
    };
    let key = |(index, module): (usize, Module<'a>)| {
        let before = repeats.entry(module.name()).and_modify(|count| *count += 1).or_insert(0);
        ((module.name(), *before), index)
    };
    circuit.netlist.modules().enumerate().filter(counts).map(key).collect()
}

/// User-defined primitives, and encrypted regions between the modules.
fn compare_top_level_text<'a>(circuits: [&Circuit<'a>; 2], notes: &mut DiffNotes<'a>) {
    let names: BTreeSet<&BStr> =
        circuits.iter().flat_map(|circuit| circuit.primitives.keys().copied()).collect();
    for name in names {
        notes.modules = [name; 2];
        let texts = circuits.map(|circuit| circuit.primitives.get(name).map(|it| it.canonical()));
        let message = match &texts {
            [old, new] if old == new => continue,
            [Some(_), Some(_)] => "is a primitive whose text changed",
            [Some(_), None] => "is a primitive that was removed",
            [None, _] => "is a primitive that was added",
        };
        notes.add(DifferenceKind::Module, name, [None, None], message).is_shown =
            texts.contains(&None);
    }
    let [old, new] = circuits.map(|circuit| circuit.encrypted.iter().map(|text| text.canonical()));
    if !old.eq(new) {
        notes.modules = Default::default();
        let name = b"the encrypted text between the modules";
        notes.add_doubt(Subject::Module, name, [None, None], "it changed");
    }
}
