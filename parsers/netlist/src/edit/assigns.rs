//! Adds and removes `assign`s.

use super::editor::Editor;
use super::error::{Edit, EditError};
use super::removal::{Removed, Wires};
use super::sketch::AssignmentSketch;
use super::text::Nameable;
use super::value::{Value, ValueNode};
use crate::diagnostic::quoted;
use crate::index::{Change, User};
use crate::model::segment::Form;
use crate::{DataType, EntryId, Item, Module, ModuleId, NetId, Site};

impl Editor<'_> {
    /// Adds `assign target = value;` at the end of a module. With `1'b0` that ties a bit off.
    pub fn add_assign(
        &mut self,
        module: ModuleId,
        target: impl AsRef<[u8]>,
        value: impl AsRef<[u8]>,
    ) -> Edit {
        let read = |text| self.value(module, text, Nameable::NetsAndParameters);
        let (left, right) = (read(target.as_ref())?, read(value.as_ref())?);
        let home = self.module(module)?;
        if !is_assignable(home, &left) {
            let cause = format!("{} cannot be assigned to", quoted(target.as_ref()));
            return Err(EditError::in_module(home, cause));
        }
        AssignmentSketch::assign(left, right).append_to(self.netlist, module);
        Ok(())
    }

    /// Refuses a net that [`Self::add_assign`] could not drive, and changes nothing.
    pub fn check_assignable(&self, net: NetId) -> Edit {
        let (module, name) = (self.module(net.module)?, self.net(net)?.name());
        let refusal =
            || EditError::in_module(module, format!("{} cannot be assigned to", quoted(name)));
        is_assignable(module, &Value::net(net)).then_some(()).ok_or_else(refusal)
    }

    /// Each `assign` whose target is spelled like this.
    pub fn assigns_to(&self, module: ModuleId, target: &[u8]) -> Edit<Vec<EntryId>> {
        let (home, wanted) =
            (self.module(module)?, self.value(module, target, Nameable::NetsAndParameters)?);
        let (net, bit) =
            (wanted.nets().find_map(|id| home.entry.scope.net(id)), wanted.first_index());
        let mut found: Vec<_> = (net.into_iter().flat_map(|net| home.uses_of(net, bit)))
            .filter_map(|used| match used.site {
                Site::Assignment { item: Item::Assign(it), is_target: true, .. } => Some(it),
                _ => None,
            })
            .filter(|it| Value::of_tree(it.context, it.entry.target) == wanted)
            .map(|it| it.id())
            .collect();
        found.dedup();
        let missing =
            || EditError::in_module(home, format!("there is no assign to {}", quoted(target)));
        Some(found).filter(|found| !found.is_empty()).ok_or_else(missing)
    }

    /// Removes `assign`s.
    pub fn remove_assigns(&mut self, ids: &[EntryId], wires: Wires) -> Edit<Removed> {
        ids.iter().try_for_each(|id| self.module(id.module).map(drop))?;
        let mut removed = Removed::default();
        for ids in ids.chunk_by(|first, second| first.module == second.module) {
            let mut nets = Vec::new();
            for &id in ids {
                if self.netlist.assignment(id).is_some() {
                    self.netlist.for_each_use_by(User::Assign(id), &mut |it| nets.push(it.net));
                    self.netlist.track(User::Assign(id), Change::Goes);
                    self.netlist.bury_assignment(id);
                }
            }
            self.netlist.release(ids[0].module, nets, wires, &mut removed);
        }
        Ok(removed)
    }
}

impl Value {
    /// The plain number that selects from the net that it starts with.
    fn first_index(&self) -> Option<i64> {
        let [
            ValueNode::Scoped(_),
            ValueNode::Word(_, digits),
            ValueNode::Branch(Form::Index, _),
            ..,
        ] = &self.0[..]
        else {
            return None;
        };
        str::from_utf8(digits).ok()?.parse().ok()
    }
}

/// Whether it is a net, a select of one, or a concatenation of those.
pub(super) fn is_assignable(module: Module<'_>, target: &Value) -> bool {
    use Form::{Index, PartSelect, PartSelectDown, PartSelectUp};
    match target.0[..] {
        [.., ValueNode::Branch(Form::Concatenation, _)] => {
            target.children().iter().all(|part| is_assignable(module, part))
        }
        [ValueNode::Scoped(net)]
        | [
            ValueNode::Scoped(net),
            ..,
            ValueNode::Branch(Index | PartSelect | PartSelectUp | PartSelectDown, _),
        ] => module.entry.scope.net(net).is_some_and(|net| {
            module.declarations_of(net).all(|it| it.data_type() != Some(DataType::Reg))
        }),
        _ => false,
    }
}
