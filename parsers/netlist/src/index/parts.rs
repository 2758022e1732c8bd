//! Where the parts of wide concatenations lie, so that finding one costs no walk over them all.

use crate::model::Stored;
use crate::model::indexes::Parts;
use crate::{Expr, Module, Net};
use std::sync::{Arc, PoisonError};

/// A tree of fewer nodes is quicker to measure again than to look up.
const FEW_NODES: usize = 48;

#[doc(hidden)]
impl<'a> Expr<'a> {
    /// What `measure` gives for this whole connection or side. `variant` stands for the values of the
    /// module's parameters. No edit changes the width of a net or of a part, so the answer keeps.
    pub fn parts(self, variant: u64, measure: impl FnOnce() -> Parts) -> Arc<Parts> {
        let (segment, place) = (self.context.segment, self.place());
        let is_wide = matches!(self.stored, Stored::Tree(tree)
            if tree.index() - tree.start(&segment.nodes) >= FEW_NODES);
        if !is_wide {
            return Arc::new(measure());
        }
        let key = (self.context.scope.module, segment.number, place, variant);
        let all =
            || self.context.netlist.indexes.parts.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let parts = Arc::new(measure());
            all().insert(key, parts.clone());
            parts
        })
    }

    /// A whole net of `module`, as a `.*` connects it.
    pub fn of_net(module: Module<'a>, net: Net<'a>) -> Self {
        Self { context: module.header().0, stored: Stored::Scoped(net.id) }
    }
}
