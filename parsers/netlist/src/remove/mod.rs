//! Removes instances, with their `defparam`s and the wires that only they used.
//!
//! First everything is decided, on the untouched netlist. Then the segments are compacted in place.

mod compact;
mod defparams;
mod pattern;
mod wires;

use crate::model::segment::{RunKind, Segment};
use crate::model::{Context, Scope};
use crate::{Instance, Module, Netlist};
use bstr::BString;

/// Which instances [`Netlist::remove`] takes out: those that match any of the patterns.
///
/// A pattern matches a whole name, without the backslash of an escaped one. `*` stands for any
/// text and `?` for one character; all else, such as `[3]` and `/`, stands for itself.
#[derive(Clone, Debug, Default)]
pub struct Removal {
    cells: Vec<BString>,
    instances: Vec<BString>,
}

impl Removal {
    /// Adds a pattern for the name of the cell or module, or the keyword of the gate.
    #[must_use]
    pub fn cell(mut self, pattern: impl AsRef<[u8]>) -> Self {
        self.cells.push(pattern.as_ref().into());
        self
    }

    /// Adds a pattern for the name that an instance has in its module.
    #[must_use]
    pub fn instance(mut self, pattern: impl AsRef<[u8]>) -> Self {
        self.instances.push(pattern.as_ref().into());
        self
    }
}

/// What [`Netlist::remove`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removed {
    /// Instances that went.
    pub instances: u64,
    /// `defparam` entries that went with them.
    pub defparams: u64,
    /// Nets that went, because only those instances used them.
    pub nets: u64,
    /// Nets that remain, but lost a pin.
    pub nets_that_lost_a_pin: u64,
    /// The cell patterns that matched nothing.
    pub unmatched_cells: Vec<BString>,
    /// The instance patterns that matched nothing.
    pub unmatched_instances: Vec<BString>,
}

/// For each segment, whether each entry of one of its arrays goes.
struct Marks(Vec<Vec<bool>>);

impl Marks {
    fn none(netlist: &Netlist, entries: impl Fn(&Segment) -> usize) -> Self {
        Self(netlist.segments.iter().map(|segment| vec![false; entries(segment)]).collect())
    }

    fn count(&self) -> u64 {
        self.0.iter().flatten().filter(|&&goes| goes).count() as u64
    }
}

impl Netlist {
    /// Removes the matching instances from all modules, with their `defparam`s and the wires that
    /// only they used. Ports stay, and so do nets that kept text mentions.
    pub fn remove(&mut self, removal: &Removal) -> Removed {
        let (mut cells, mut names) =
            (Patterns::new(&removal.cells), Patterns::new(&removal.instances));
        let marks = self.segments.iter().map(|segment| mark(segment, &mut cells, &mut names));
        let instances = Marks(marks.collect());
        let mut removed = Removed {
            instances: instances.count(),
            unmatched_cells: cells.unmatched(),
            unmatched_instances: names.unmatched(),
            ..Removed::default()
        };
        if removed.instances > 0 {
            let defparams = defparams::mark(self, &instances);
            let wires = wires::decide(self, &instances);
            removed.defparams = defparams.count();
            removed.nets = wires.modules.iter().map(|module| module.gone.len() as u64).sum();
            removed.nets_that_lost_a_pin = wires.lost_a_pin;
            compact::apply(self, &instances, &defparams, wires);
        }
        removed
    }
}

/// Whether each instance of a segment matches.
fn mark(segment: &Segment, cells: &mut Patterns<'_>, names: &mut Patterns<'_>) -> Vec<bool> {
    let context = Context { segment, scope: Scope::empty() };
    let mut verdicts = vec![None; segment.symbols.len()];
    let instances = (0..segment.instances.len() as u32).map(|index| Instance::new(context, index));
    let matches = |instance: Instance<'_>| {
        let verdict = &mut verdicts[instance.detail().cell as usize];
        *verdict.get_or_insert_with(|| cells.try_on(instance.cell()))
            | names.try_on(instance.name())
    };
    instances.map(matches).collect()
}

/// Patterns, and whether each has matched yet.
struct Patterns<'a>(Vec<(&'a BString, bool)>);

impl<'a> Patterns<'a> {
    fn new(patterns: &'a [BString]) -> Self {
        Self(patterns.iter().map(|pattern| (pattern, false)).collect())
    }

    fn try_on(&mut self, name: &[u8]) -> bool {
        let mut any = false;
        for (pattern, has_matched) in &mut self.0 {
            if !(any && *has_matched) && pattern::matches(pattern, name) {
                (any, *has_matched) = (true, true);
            }
        }
        any
    }

    fn unmatched(self) -> Vec<BString> {
        self.0
            .into_iter()
            .filter(|(_, matched)| !matched)
            .map(|(pattern, _)| pattern.clone())
            .collect()
    }
}

/// A module's entries of one kind: the index of the segment, and the index in its array.
fn entries(module: Module<'_>, kind: RunKind) -> impl Iterator<Item = (usize, Context<'_>, u32)> {
    module.runs().filter(move |(_, run)| run.kind == kind).flat_map(move |(context, run)| {
        let segment = module.netlist.index_of(context.segment);
        run.entries.clone().map(move |index| (segment, context, index))
    })
}
