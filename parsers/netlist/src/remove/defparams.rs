//! Finds the `defparam`s whose path leads through a removed instance.

use super::{Marks, entries};
use crate::model::segment::RunKind;
use crate::{Assignment, BStr, Expr, ExprKind, Instance, Module, Netlist};
use hashbrown::HashMap;

pub(super) fn mark(netlist: &Netlist, instances: &Marks) -> Marks {
    let mut marks = Marks::none(netlist, |segment| segment.assignments.len());
    let by_name = netlist.modules().enumerate().map(|(index, module)| (module.name(), index));
    let mut hierarchy =
        Hierarchy { netlist, instances, modules: by_name.collect(), children: HashMap::new() };
    for (start, module) in netlist.modules().enumerate() {
        for (segment, context, index) in entries(module, RunKind::Defparams) {
            let path = instance_path(Assignment::new(context, index).target());
            marks.0[segment][index as usize] = hierarchy.is_cut(start, &path);
        }
    }
    marks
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

struct Hierarchy<'a> {
    netlist: &'a Netlist,
    instances: &'a Marks,
    modules: HashMap<&'a BStr, usize>,
    /// For the modules that paths have led to: each instance's cell, and whether it goes.
    children: HashMap<usize, HashMap<&'a BStr, (&'a BStr, bool)>>,
}

impl<'a> Hierarchy<'a> {
    /// Whether `path` leads through a removed instance. It may start with the name of a module.
    fn is_cut(&mut self, mut module: usize, path: &[&'a BStr]) -> bool {
        for (depth, &name) in path.iter().enumerate() {
            let cell = match self.child(module, name) {
                Some((_, true)) => return true,
                Some((cell, false)) => cell,
                None if depth == 0 => name,
                None => return false,
            };
            let Some(&next) = self.modules.get(cell) else { return false };
            module = next;
        }
        false
    }

    fn child(&mut self, module: usize, name: &'a BStr) -> Option<(&'a BStr, bool)> {
        let children = self.children.entry(module).or_insert_with(|| {
            let module = Module::new(self.netlist, &self.netlist.modules[module]);
            let child = |(segment, context, index): (usize, _, u32)| {
                let instance = Instance::new(context, index);
                (instance.name(), (instance.cell(), self.instances.0[segment][index as usize]))
            };
            entries(module, RunKind::Instances).map(child).collect()
        });
        children.get(name).copied()
    }
}
