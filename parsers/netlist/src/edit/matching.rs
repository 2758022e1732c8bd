//! Chooses instances by patterns, and removes them.

use super::glob::Patterns;
use super::removal::{Removed, Wires};
use crate::{InstanceId, Module, Netlist};
use bstr::BString;

/// A choice of instances: those that match any of the patterns, each a [`Glob`](crate::Glob).
/// Those in library files are never chosen.
#[derive(Clone, Debug, Default)]
pub struct Removal {
    cells: Vec<BString>,
    instances: Vec<BString>,
}

/// What a [`Removal`] chooses.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Matches {
    /// The instances, in order.
    pub instances: Vec<InstanceId>,
    /// The cell patterns that matched nothing.
    pub unmatched_cells: Vec<BString>,
    /// The instance patterns that matched nothing.
    pub unmatched_instances: Vec<BString>,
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
    /// [`Editor::remove_instances`](crate::Editor::remove_instances) for the matching instances.
    /// If that is refused, nothing is removed, and [`Removed::refusal`] says why.
    pub fn remove(&mut self, removal: &Removal) -> Removed {
        let Matches { instances, unmatched_cells, unmatched_instances } = self.search(removal);
        let refused = |error| Removed { refusal: Some(error), ..Removed::default() };
        let removed = self.remove_instances(&instances, Wires::Remove).unwrap_or_else(refused);
        Removed { unmatched_cells, unmatched_instances, ..removed }
    }

    /// The instances that [`Self::remove`] would take out.
    pub fn matching(&self, removal: &Removal) -> Vec<InstanceId> {
        self.search(removal).instances
    }

    /// The same, with the patterns that matched nothing.
    pub fn search(&self, removal: &Removal) -> Matches {
        let [mut cells, mut names] =
            [&removal.cells, &removal.instances].map(|all| Patterns::new(all));
        let (mut verdicts, mut instances) = (vec![None; self.shapes().len()], Vec::new());
        let has_patterns = removal.cells.len() + removal.instances.len() > 0;
        let modules = self.modules().filter(|module| has_patterns && !module.is_library());
        modules.flat_map(Module::instances).for_each(|it| {
            let by_cell =
                *verdicts[it.shape().index()].get_or_insert_with(|| cells.try_on(it.cell()));
            let by_name = !removal.instances.is_empty() && names.try_on(it.name());
            if by_cell || by_name {
                instances.push(it.id());
            }
        });
        let (unmatched_cells, unmatched_instances) = (cells.unmatched(), names.unmatched());
        Matches { instances, unmatched_cells, unmatched_instances }
    }
}
