//! Removes the instances that match patterns.

mod pattern;

use pattern::Patterns;

use crate::{Instance, InstanceId, Module, Netlist, Removed, Wires};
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

impl Netlist {
    /// Removes the matching instances from all modules, with their `defparam`s and the wires that
    /// only they used. Ports stay, and so do nets that kept text mentions.
    pub fn remove(&mut self, removal: &Removal) -> Removed {
        let (instances, [cells, names]) = self.search(removal);
        let removed = self.take_out(&instances, Wires::Remove);
        Removed {
            unmatched_cells: cells.unmatched(),
            unmatched_instances: names.unmatched(),
            ..removed
        }
    }

    /// The instances that [`Self::remove`] would take out.
    pub fn matching(&self, removal: &Removal) -> Vec<InstanceId> {
        self.search(removal).0
    }

    fn search<'a>(&self, removal: &'a Removal) -> (Vec<InstanceId>, [Patterns<'a>; 2]) {
        let [mut cells, mut names] =
            [&removal.cells, &removal.instances].map(|all| Patterns::new(all));
        let mut verdicts = vec![None; self.shapes().len()];
        let mut found = Vec::new();
        self.modules().flat_map(Module::instances).for_each(|instance: Instance<'_>| {
            let verdict = &mut verdicts[instance.shape().index()];
            if *verdict.get_or_insert_with(|| cells.try_on(instance.cell()))
                | (!removal.instances.is_empty() && names.try_on(instance.name()))
            {
                found.push(instance.id());
            }
        });
        (found, [cells, names])
    }
}
