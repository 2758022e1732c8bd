//! The `defparam`s whose path leads through each instance.

use crate::model::EntryId;
use crate::model::indexes::NameMap;
use crate::model::segment::RunKind;
use crate::{Assignment, BStr, Expr, ExprKind, Instance, Module, Netlist};

/// A `defparam`, and one name on its path.
#[derive(Clone, Copy)]
pub(crate) struct Defparam<'a> {
    pub assignment: Assignment<'a>,
    /// The place of that name, from 0.
    pub step: usize,
}

impl<'a> Assignment<'a> {
    /// `a`, `b` and `WIDTH` of `a[i].b.WIDTH`.
    pub(crate) fn path(self) -> Vec<&'a BStr> {
        let (mut names, mut base) = (Vec::new(), Some(self.target()));
        while let Some(expr) = base {
            let name =
                if expr.kind() == ExprKind::Member { expr.operands().last() } else { Some(expr) };
            if let Some(ExprKind::Name(name)) = name.map(Expr::kind) {
                names.push(name);
            }
            base = expr.operands().next();
        }
        names.reverse();
        names
    }

    /// For `defparam instance.name`, that instance.
    pub(crate) fn instance_beside(self) -> Option<Instance<'a>> {
        let [instance, _] = self.path()[..] else { return None };
        let is_whole = self.target().operands().next()?.kind() == ExprKind::Name(instance);
        self.context.module().find_instance(instance).filter(|_| is_whole)
    }
}

impl<'a> Module<'a> {
    pub(crate) fn defparams(self) -> impl Iterator<Item = Assignment<'a>> {
        self.runs().filter(|(_, run)| run.kind == RunKind::Defparams).flat_map(|(context, run)| {
            run.entries.clone().filter_map(move |index| Assignment::live(context, index))
        })
    }

    /// Whether it has a `defparam` that reaches further than an instance beside it.
    pub fn has_far_defparams(self) -> bool {
        self.summary().has_far_defparams
            && self.defparams().any(|it| it.instance_beside().is_none())
    }
}

/// Notes a `defparam` in whichever of the two maps it belongs to.
pub(super) fn note(
    defparam: Assignment<'_>,
    near: Option<&mut NameMap<Vec<EntryId>>>,
    far: Option<&mut NameMap<Vec<EntryId>>>,
) {
    let Some(map) = (if defparam.instance_beside().is_some() { near } else { far }) else { return };
    for name in defparam.path().into_iter().rev().skip(1) {
        map.entry_ref(&**name).or_default().push(defparam.id());
    }
}

impl Netlist {
    /// Each far `defparam` with each place where `name` stands on its path, but for the last.
    pub(crate) fn far_defparams(&self, name: &[u8]) -> Vec<Defparam<'_>> {
        let all = self.indexes.far_defparams.get_or_init(|| {
            let mut all = NameMap::new();
            self.modules()
                .flat_map(Module::defparams)
                .for_each(|it| note(it, None, Some(&mut all)));
            all
        });
        self.with_step(all, name)
    }

    /// The maps keep what has been renamed or removed, so this looks again.
    fn with_step(&self, map: &NameMap<Vec<EntryId>>, name: &[u8]) -> Vec<Defparam<'_>> {
        let (mut ids, mut found) = (map.get(name).cloned().unwrap_or_default(), Vec::new());
        ids.sort_unstable();
        ids.dedup();
        for assignment in ids.into_iter().filter_map(|id| self.assignment(id)) {
            let path = assignment.path();
            let steps = (0..path.len() - 1).filter(|&step| path[step] == name);
            found.extend(steps.map(|step| Defparam { assignment, step }));
        }
        found
    }
}

impl<'a> Defparam<'a> {
    /// The instance that its step stands for. A path may start with the name of a module.
    pub fn instance(self) -> Option<Instance<'a>> {
        let (mut module, path) = (self.assignment.context.module(), self.assignment.path());
        for (step, name) in path[..self.step].iter().enumerate() {
            let cell = module.find_instance(name).map(Instance::cell);
            module = module.netlist.find_module(cell.or((step == 0).then_some(name))?)?;
        }
        module.find_instance(path[self.step])
    }
}

impl<'a> Instance<'a> {
    pub(crate) fn near_defparams(self) -> Vec<Defparam<'a>> {
        let module = self.module();
        let all = module.indexes().defparams.get_or_init(|| {
            let mut all = NameMap::new();
            module.defparams().for_each(|it| note(it, Some(&mut all), None));
            Box::new(all)
        });
        module.netlist.with_step(all, self.name())
    }

    pub(crate) fn far_defparams(self) -> Vec<Defparam<'a>> {
        let mut all = self.context.netlist.far_defparams(self.name());
        all.retain(|it| it.instance().map(Instance::id) == Some(self.id()));
        all
    }

    /// The names and values that the `defparam`s of its module give to its parameters.
    pub fn defparams(self) -> impl Iterator<Item = (&'a BStr, Expr<'a>)> {
        let near = self.near_defparams().into_iter();
        near.map(|Defparam { assignment, .. }| (assignment.path()[1], assignment.value()))
    }

    /// Whether a `defparam` with a longer path leads through it.
    pub fn has_far_defparams(self) -> bool {
        !self.far_defparams().is_empty()
    }
}
