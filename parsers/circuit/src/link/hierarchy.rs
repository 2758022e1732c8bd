//! The top modules, an order of the rest, and cycles.

use super::Circuit;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

impl<'a> Circuit<'a> {
    /// The modules of the design that nothing instantiates. Stubs count only if there is no other.
    pub(super) fn natural_tops(&self) -> Vec<usize> {
        let mut is_used = vec![false; self.definitions.len()];
        for (index, definition) in self.definitions.iter().enumerate() {
            let children = definition.children().chain(self.generated_by(index));
            children.filter(|&child| child != index).for_each(|child| is_used[child] = true);
        }
        let of_design = || {
            self.definitions.iter().enumerate().filter(|&(index, definition)| {
                let is_first = self.definition_named(definition.module.name()) == Some(index);
                is_first && !definition.module.is_library() && !definition.is_library_cell
            })
        };
        let only_stubs = of_design().all(|(_, definition)| definition.is_leaf);
        let tops = of_design()
            .filter(|&(index, definition)| !is_used[index] && (only_stubs || !definition.is_leaf));
        tops.map(|(index, _)| index).collect()
    }

    /// Fills `bottom_up` and `cycles`. A cycle may lie below no top, so all modules are visited
    /// unless a top was chosen.
    pub(super) fn sort_definitions(&mut self) {
        let mut visits = vec![Visit::Waiting; self.definitions.len()];
        let is_root = |&index: &usize| {
            let definition = &self.definitions[index];
            !self.is_top_chosen && !definition.module.is_library() && !definition.is_leaf
        };
        let roots: Vec<usize> =
            self.tops.iter().copied().chain((0..visits.len()).filter(is_root)).collect();
        let mut stack = Vec::new();
        for root in roots {
            if visits[root] == Visit::Waiting {
                stack.push((root, 0));
            }
            while let Some((parent, next)) = stack.pop() {
                visits[parent] = Visit::Open;
                let Some(used) = self.definitions[parent].uses.get(next) else {
                    visits[parent] = Visit::Done;
                    self.bottom_up.push(parent);
                    continue;
                };
                stack.push((parent, next + 1));
                match self.inside(used.callee).map(|child| (child, visits[child])) {
                    Some((child, Visit::Waiting)) => stack.push((child, 0)),
                    Some((_, Visit::Open)) => self.cycles.push(used.first),
                    _ => {}
                }
            }
        }
    }

    /// For questions about the flattened design, which a cycle makes endless.
    pub(crate) fn refuse_cycles(&self) -> Result<()> {
        self.cycles.first().map_or(Ok(()), |&instance| Err(Error::endless(instance)))
    }
}
