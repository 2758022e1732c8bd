//! Removes instances, with their `defparam`s and the wires that only they used.
//!
//! First everything is decided, on the untouched netlist. Then what goes gets its tombstone.

mod defparams;
mod pattern;
mod wires;

use crate::model::bits::Bits;
use crate::model::segment::DeclarationDetail;
use crate::{Instance, InstanceId, Module, Netlist};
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

/// The instances that go, by segment.
struct Marks(Vec<Bits>);

impl Marks {
    fn contains(&self, instance: Instance<'_>) -> bool {
        let InstanceId { segment, index, .. } = instance.id();
        self.0[segment as usize].contains(index)
    }
}

impl Netlist {
    /// Removes the matching instances from all modules, with their `defparam`s and the wires that
    /// only they used. Ports stay, and so do nets that kept text mentions.
    pub fn remove(&mut self, removal: &Removal) -> Removed {
        let (mut cells, mut names) =
            (Patterns::new(&removal.cells), Patterns::new(&removal.instances));
        let mut verdicts = vec![None; self.shapes().len()];
        let matches = |instance: &Instance<'_>| {
            let verdict = &mut verdicts[instance.shape().index()];
            *verdict.get_or_insert_with(|| cells.try_on(instance.cell()))
                | names.try_on(instance.name())
        };
        let all = self.modules().flat_map(Module::instances);
        let instances: Vec<_> = all.filter(matches).map(Instance::id).collect();
        let mut removed = Removed {
            instances: instances.len() as u64,
            unmatched_cells: cells.unmatched(),
            unmatched_instances: names.unmatched(),
            ..Removed::default()
        };
        if instances.is_empty() {
            return removed;
        }
        let mut marks = Marks(vec![Bits::default(); self.segments.len()]);
        instances.iter().for_each(|id| marks.0[id.segment as usize].insert(id.index));
        let (defparams, wires) = (defparams::cut_by(self, &marks), wires::decide(self, &marks));
        removed.defparams = defparams.len() as u64;
        removed.nets = wires.gone.len() as u64;
        removed.nets_that_lost_a_pin = wires.lost_a_pin;

        instances.into_iter().for_each(|id| self.remove_instance(id));
        for (segment, index) in defparams {
            self.changes(segment).removed_assignments.insert(index);
        }
        wires.gone.into_iter().for_each(|net| self.bury_net(net));
        for (net, data_type) in wires.to_declare {
            let mut wire = DeclarationDetail::default();
            wire.head.data_type = Some(data_type);
            self.append_declaration(net, wire);
        }
        removed
    }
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
