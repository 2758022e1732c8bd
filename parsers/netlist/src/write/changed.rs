//! Whether the text of a statement still says what the model does.

use crate::model::Context;
use crate::model::segment::RunKind;
use crate::{Assignment, Declaration, Expr, Instance};
use std::ops::Range;

/// A quick test of a whole run. It may say yes where [`has_changed`] does not.
pub(super) fn may_have_changed(context: Context<'_>, kind: RunKind) -> bool {
    let Some(entry) = context.netlist.modules.get(context.scope.module.index()) else {
        return false;
    };
    entry.edits.is_some()
        || match kind {
            RunKind::Header | RunKind::EndModule => entry.side.is_some(),
            RunKind::Declarations => context.changes().is_some() || entry.scope.has_removed(),
            RunKind::Text => false,
            _ => context.changes().is_some(),
        }
}

pub(super) fn has_changed(context: Context<'_>, kind: RunKind, mut entries: Range<u32>) -> bool {
    let edits = context.module().entry.edits.as_deref();
    let renamed = edits.map(|edits| &edits.first_names).filter(|names| !names.is_empty());
    let is_renamed = |net: u32| renamed.is_some_and(|names| names.contains_key(&net));
    let names_one = |expr: Expr<'_>| renamed.is_some() && expr.nets().any(|net| is_renamed(net.id));
    match kind {
        RunKind::Header => edits.is_some_and(|edits| {
            let ports = context.module().ports().filter_map(|port| port.expr());
            let values = context.module().header_declarations().filter_map(Declaration::value);
            edits.ports.is_some()
                || edits.name.is_some()
                || edits.attributes.is_some()
                || ports.chain(values).any(names_one)
        }),
        RunKind::Instances => entries.any(|index| {
            Instance::live(context, index).is_none_or(|instance| {
                instance.is_replaced()
                    || renamed.is_some()
                        && instance.connections().filter_map(|pin| pin.expr()).any(names_one)
            })
        }),
        RunKind::Declarations => entries.any(|index| {
            Declaration::live(context, index).is_none_or(|entry| {
                is_renamed(entry.name_id) || renamed.and(entry.value()).is_some_and(names_one)
            })
        }),
        RunKind::Assigns | RunKind::Defparams => entries.any(|index| {
            let changes = context.changes();
            Assignment::live(context, index).is_none_or(|entry| {
                changes.is_some_and(|changes| changes.replaced_assignments.contains_key(&index))
                    || names_one(entry.target())
                    || names_one(entry.value())
            })
        }),
        RunKind::EndModule | RunKind::Text => false,
    }
}
