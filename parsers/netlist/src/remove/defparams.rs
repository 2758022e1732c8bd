//! Finds the `defparam`s whose path leads through a removed instance.

use super::Marks;
use crate::model::segment::RunKind;
use crate::{Assignment, BStr, Expr, ExprKind, Module, Netlist};

/// The segment and the index of each.
pub(super) fn cut_by(netlist: &Netlist, instances: &Marks) -> Vec<(u32, u32)> {
    let mut cut = Vec::new();
    for module in netlist.modules() {
        for (context, run) in module.runs().filter(|(_, run)| run.kind == RunKind::Defparams) {
            let live = run.entries.clone().filter_map(|index| Assignment::live(context, index));
            let gone =
                live.filter(|entry| is_cut(module, &instance_path(entry.target()), instances));
            cut.extend(gone.map(|entry| (context.segment.number, entry.index)));
        }
    }
    cut
}

/// The names before the parameter's own: `a` and `b` of `a[1].b.WIDTH`.
fn instance_path(target: Expr<'_>) -> Vec<&BStr> {
    let bases = std::iter::successors(Some(target), |expr| expr.operands().next());
    let steps = bases.filter_map(|expr| match expr.kind() {
        ExprKind::Member => expr.operands().last(),
        ExprKind::Name(_) => Some(expr),
        _ => None,
    });
    let names = steps.skip(1).filter_map(|step| match step.kind() {
        ExprKind::Name(name) => Some(name),
        _ => None,
    });
    let mut path: Vec<_> = names.collect();
    path.reverse();
    path
}

/// Whether `path` leads through a removed instance. It may start with the name of a module.
fn is_cut(mut module: Module<'_>, path: &[&BStr], instances: &Marks) -> bool {
    for (depth, &name) in path.iter().enumerate() {
        let cell = match module.find_instance(name) {
            Some(child) if instances.contains(child) => return true,
            Some(child) => child.cell(),
            None if depth == 0 => name,
            None => return false,
        };
        let Some(next) = module.netlist.find_module(cell) else { return false };
        module = next;
    }
    false
}
