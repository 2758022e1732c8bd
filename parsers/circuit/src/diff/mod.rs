//! Whether two netlists are the same circuit.
//!
//! Modules, ports and instances are paired by name. The pins of those pairs then pair the nets, and
//! the nets pair whatever has no name.

mod instances;
mod matching;
mod modules;
mod nets;
mod pairing;
mod unnamed;

use crate::error::{Place, Result};
use crate::link::{Circuit, Gap};
use crate::{fingerprint, kept_text};
use bstr::{BStr, BString};
use gatebench_netlist::Module;
use hashbrown::{HashMap, HashSet};
use std::fmt;

/// The index of the old side in pairs, and of the new.
const OLD: usize = 0;
const NEW: usize = 1;

/// The kinds of difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// A module or primitive is on one side only, or a primitive changed.
    Module,
    /// A port is on one side only, or its direction or range changed.
    Port,
    /// An instance is on one side only.
    Instance,
    /// An instance has another cell.
    Cell,
    /// A parameter or delay has another value.
    Parameter,
    /// A pin or port is joined to other pins.
    Connection,
    /// Something without a name differs: a gate, an expression, a type of net or kept text.
    Logic,
}

impl DifferenceKind {
    /// The word for it in reports, such as `connection`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Port => "port",
            Self::Instance => "instance",
            Self::Cell => "cell",
            Self::Parameter => "parameter",
            Self::Connection => "connection",
            Self::Logic => "logic",
        }
    }
}

/// One way in which two netlists differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Difference {
    /// Its kind.
    pub kind: DifferenceKind,
    /// The module that it stands in.
    pub module: BString,
    /// What differs, by its name in that module: `U7`, `U7/A` or `data[3]`.
    pub name: BString,
    /// How it differs, as words that go on from the name.
    pub message: String,
    /// Where it stands in the old netlist, if it does.
    pub old: Option<Place>,
    /// Where it stands in the new netlist, if it does.
    pub new: Option<Place>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.new.iter().chain(&self.old).take(1).try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "{}: {}", self.kind.name(), self.name)?;
        if self.kind != DifferenceKind::Module {
            write!(f, " in {}", self.module)?;
        }
        write!(f, " {}", self.message)
    }
}

/// What [`diff`] found, and what it could only compare as text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Compared {
    /// The differences, by kind. There are none if the netlists are the same circuit.
    pub differences: Vec<Difference>,
    /// What was compared as text, and not as a circuit.
    pub gaps: Vec<Gap>,
}

/// Takes the differences of one module.
struct Notes<'n> {
    module: &'n BStr,
    differences: &'n mut Vec<Difference>,
}

impl Notes<'_> {
    fn add(
        &mut self,
        kind: DifferenceKind,
        name: &[u8],
        [old, new]: [Option<Place>; 2],
        message: impl Into<String>,
    ) {
        let (module, message) = (self.module.to_owned(), message.into());
        self.differences.push(Difference { kind, module, name: name.into(), message, old, new });
    }

    /// Something that only `side` has. `detail` follows the message.
    fn add_lone(
        &mut self,
        kind: DifferenceKind,
        name: &[u8],
        side: usize,
        place: Place,
        detail: &str,
    ) {
        let (places, verb) = if side == OLD {
            ([Some(place), None], "removed")
        } else {
            ([None, Some(place)], "added")
        };
        self.add(kind, name, places, format!("was {verb}{detail}"));
    }
}

/// Compares two netlists as circuits: the same modules with the same ports, the same named instances
/// with the same cells and parameters, and the same pin and port bits joined together.
///
/// If a top was chosen for linking, only the modules below it are compared. The cells of libraries
/// are never compared.
///
/// # Errors
/// Fails if a net or an expression is wider than the limit.
pub fn diff<'a>(old: &Circuit<'a>, new: &Circuit<'a>) -> Result<Compared> {
    let (circuits, mut compared) = ([old, new], Compared::default());
    let [old_modules, new_modules] = circuits.map(designed);
    let mut partners: HashMap<_, _> = new_modules.iter().copied().collect();
    let mut lone = Vec::new();
    for (key, definition) in old_modules {
        let Some(partner) = partners.remove(&key) else {
            lone.push((OLD, definition));
            continue;
        };
        let (first, pairs) =
            (compared.differences.len(), unit_pairs(circuits, [definition, partner]));
        for &units in &pairs {
            modules::compare(
                circuits,
                units,
                &mut Notes { module: key.0, differences: &mut compared.differences },
            )?;
        }
        if pairs.len() > 1 {
            let (found, mut seen) = (compared.differences.split_off(first), HashSet::new());
            compared
                .differences
                .extend(found.into_iter().filter(|difference| seen.insert(difference.clone())));
        }
        compared.gaps.extend(new.definitions[partner].gaps(true));
    }
    lone.extend(
        new_modules
            .iter()
            .filter(|(key, _)| partners.contains_key(key))
            .map(|&(_, definition)| (NEW, definition)),
    );
    for (side, definition) in lone {
        let (module, other) = (circuits[side].definitions[definition].module, circuits[1 - side]);
        let is_in_library =
            |other_definition: usize| other.definitions[other_definition].is_library_cell;
        if !other.definition_named(module.name()).is_some_and(is_in_library) {
            let mut notes = Notes { module: module.name(), differences: &mut compared.differences };
            notes.add_lone(
                DifferenceKind::Module,
                module.name(),
                side,
                Place::of_module(module),
                "",
            );
        }
    }
    compare_primitives(circuits, &mut compared.differences);
    compared.differences.sort_by_key(|difference| difference.kind);
    Ok(compared)
}

/// The definitions that make up the design, each by its name and by how many had that name before.
fn designed<'a>(circuit: &Circuit<'a>) -> Vec<((&'a BStr, usize), usize)> {
    let mut repeats = HashMap::new();
    let counts = |&(index, module): &(usize, Module<'a>)| {
        let is_wanted =
            !circuit.is_top_chosen && !module.is_library() || !circuit.units_of(index).is_empty();
        is_wanted && (!circuit.definitions[index].is_library_cell || circuit.tops.contains(&index))
    };
    let key = |(index, module): (usize, Module<'a>)| {
        (
            (
                module.name(),
                *repeats.entry(module.name()).and_modify(|count| *count += 1).or_insert(0),
            ),
            index,
        )
    };
    circuit.netlist.modules().enumerate().filter(counts).map(key).collect()
}

/// A module whose widths follow its parameters is compared for each set of values in use.
fn unit_pairs(circuits: [&Circuit<'_>; 2], definitions: [usize; 2]) -> Vec<[usize; 2]> {
    let [old, new] = [OLD, NEW].map(|side| {
        let units = circuits[side].units_of(definitions[side]);
        if units.is_empty() { vec![definitions[side]] } else { units }
    });
    let values = |side: usize, unit: usize| {
        let parameters = circuits[side].units[unit].parameters.0.iter();
        parameters
            .map(|(name, value)| fingerprint((name, value.canonical())))
            .fold(0, u64::wrapping_add)
    };
    match (&old[..], &new[..]) {
        (&[old], new) => new.iter().map(|&new| [old, new]).collect(),
        (old, &[new]) => old.iter().map(|&old| [old, new]).collect(),
        _ => {
            let by_values: HashMap<u64, usize> =
                new.iter().map(|&unit| (values(NEW, unit), unit)).collect();
            let pairs: Vec<_> = old
                .iter()
                .filter_map(|&old| Some([old, *by_values.get(&values(OLD, old))?]))
                .collect();
            if pairs.is_empty() { vec![[old[0], new[0]]] } else { pairs }
        }
    }
}

fn compare_primitives(circuits: [&Circuit<'_>; 2], differences: &mut Vec<Difference>) {
    let mut names: Vec<&BStr> =
        circuits.iter().flat_map(|circuit| circuit.primitives.keys().copied()).collect();
    names.sort_unstable();
    names.dedup();
    for name in names {
        let message = match circuits
            .map(|circuit| circuit.primitives.get(name).map(|text| kept_text::tokens(text.text())))
        {
            [Some(old), Some(new)] => match old.eq(new) {
                true => continue,
                false => "is a primitive whose text changed",
            },
            [Some(_), None] => "is a primitive that was removed",
            [None, _] => "is a primitive that was added",
        };
        Notes { module: name, differences }.add(
            DifferenceKind::Module,
            name,
            [None, None],
            message,
        );
    }
}
