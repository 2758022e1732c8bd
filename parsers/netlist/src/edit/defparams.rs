//! The `defparam`s whose path leads through each instance.

use super::value::{Part, Value};
use super::{Edit, EditError, Editor};
use crate::diagnostic::quoted;
use crate::model::segment::{Form, RunKind};
use crate::{Assignment, InstanceId, Module, ModuleId, Netlist};
use hashbrown::HashMap;

pub(super) struct Defparams(HashMap<InstanceId, Vec<Defparam>>);

#[derive(Clone, Copy)]
pub(super) struct Defparam {
    module: ModuleId,
    segment: u32,
    index: u32,
    /// The name of its path that stands for the instance, from 0.
    step: usize,
}

impl Defparams {
    pub fn of(netlist: &Netlist) -> Self {
        let mut all = Self(HashMap::new());
        for module in netlist.modules() {
            for (context, run) in module.runs().filter(|(_, run)| run.kind == RunKind::Defparams) {
                let live = run.entries.clone().filter_map(|index| Assignment::live(context, index));
                live.for_each(|assignment| all.follow(module, assignment));
            }
        }
        all
    }

    /// A path may start with the name of a module.
    fn follow(&mut self, home: Module<'_>, assignment: Assignment<'_>) {
        let (segment, index) = (assignment.context.segment.number, assignment.index);
        let mut path = path_of(assignment);
        let mut names: Vec<&mut Box<[u8]>> = names_in(&mut path).collect();
        names.pop();
        let mut module = home;
        for (step, name) in names.into_iter().enumerate() {
            let cell = match module.find_instance(&name) {
                Some(child) => {
                    let defparam = Defparam { module: home.id(), segment, index, step };
                    self.0.entry(child.id()).or_default().push(defparam);
                    &**child.cell()
                }
                None if step == 0 => &**name,
                None => return,
            };
            let Some(next) = home.netlist.find_module(cell) else { return };
            module = next;
        }
    }
}

fn path_of(defparam: Assignment<'_>) -> Value {
    Value::of_tree(defparam.context, defparam.entry.target)
}

/// `a`, `b` and `WIDTH` of `a[i].b.WIDTH`.
fn names_in(path: &mut Value) -> impl Iterator<Item = &mut Box<[u8]>> {
    let is_step = |at: usize| {
        at == 0
            || matches!(path.0.get(at + 1), Some(Part::Branch(Form::Member, size)) if *size == at + 1)
    };
    let steps: Vec<bool> = (0..path.0.len()).map(is_step).collect();
    path.0.iter_mut().zip(steps).filter_map(|part| match part {
        (Part::Word(_, name), true) => Some(name),
        _ => None,
    })
}

impl Netlist {
    /// Those that are still there, each with its path.
    fn defparams_through(&self, id: InstanceId) -> Vec<(Defparam, Value)> {
        let with_path =
            |&at: &Defparam| Some((at, path_of(self.assignment(at.module, at.segment, at.index)?)));
        self.defparams().0.get(&id).into_iter().flatten().filter_map(with_path).collect()
    }

    /// Call this when paths may lead elsewhere.
    pub(super) fn forget_defparams(&mut self) {
        if self.edit_index.defparams.get().is_some_and(|all| !all.0.is_empty()) {
            self.edit_index.defparams.take();
        }
    }

    /// Gives their number.
    pub(super) fn remove_defparams_through(&mut self, id: InstanceId) -> u64 {
        let gone = self.defparams_through(id);
        gone.iter().for_each(|(defparam, _)| self.remove_defparam(*defparam));
        gone.len() as u64
    }

    pub(super) fn remove_defparam(&mut self, at: Defparam) {
        self.changes(at.segment).removed_assignments.insert(at.index);
    }

    pub(super) fn set_defparam(&mut self, at: Defparam, value: &Value) {
        self.change_assignment(at.segment, at.index, |entry, segment| {
            entry.value = value.store(segment)
        });
    }

    pub(super) fn rename_in_defparams(&mut self, id: InstanceId, name: &[u8]) {
        for (at, mut path) in self.defparams_through(id) {
            names_in(&mut path).nth(at.step).into_iter().for_each(|step| *step = name.into());
            self.change_assignment(at.segment, at.index, |entry, segment| {
                entry.target = path.store(segment)
            });
        }
    }
}

impl Editor<'_> {
    /// Those that set this parameter of the instance. One from afar would undo an edit here.
    pub(super) fn defparams_of(&self, id: InstanceId, parameter: &[u8]) -> Edit<Vec<Defparam>> {
        let mut found = Vec::new();
        for (at, mut path) in self.netlist.defparams_through(id) {
            let rest: Vec<_> = names_in(&mut path).skip(at.step + 1).collect();
            if !matches!(&rest[..], [last] if ***last == *parameter) {
                continue;
            }
            if at.module != id.module || self.instance(id)?.range().is_some() {
                let (parameter, module) =
                    (quoted(parameter), quoted(self.module(at.module)?.name()));
                let cause =
                    format!("a defparam in {module} sets {parameter} for only a part of it");
                return Err(EditError::of_instance(self.instance(id)?, cause));
            }
            found.push(at);
        }
        Ok(found)
    }
}
