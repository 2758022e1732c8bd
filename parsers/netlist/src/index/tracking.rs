//! Tells the indexes of a change. Each part hears of it only if it has been gathered.

use super::defparams;
use super::mentions::hierarchical;
use super::nets::READ;
use super::users::{Change, User, for_each_use};
use crate::model::EntryId;
use crate::model::indexes::{Hierarchy, ModuleIndexes};
use crate::model::user_table::UserEntry;
use crate::{Expr, InstanceId, Item, ModuleId, Netlist};

impl ModuleIndexes {
    pub fn count_use(&mut self, entry: UserEntry, change: Change) {
        if let Some(nets) = self.nets.get_mut() {
            nets.grow(entry.net as usize + 1);
            change.count(&mut nets.counts[entry.net as usize]);
        }
        if let Some(users) = self.users.get_mut() {
            change.apply(users.edit(entry.net), entry);
        }
    }

    pub fn note_name(&mut self, name: &[u8]) {
        if let Some(longest) = self.longest_name.get_mut() {
            *longest = name.len().max(*longest);
        }
    }
}

impl Netlist {
    /// `update` may read the netlist, but not through the indexes of this module.
    pub(crate) fn update(&mut self, id: ModuleId, update: impl FnOnce(&Self, &mut ModuleIndexes)) {
        if let Some(mut indexes) = self.modules[id.index()].indexes.take() {
            update(self, &mut indexes);
            self.modules[id.index()].indexes = indexes.into();
        }
    }

    fn update_hierarchy(&mut self, update: impl FnOnce(&Self, &mut Hierarchy)) {
        if let Some(mut hierarchy) = self.indexes.hierarchy.take() {
            update(self, &mut hierarchy);
            self.indexes.hierarchy = hierarchy.into();
        }
    }

    /// Call this when `user` has come, and before it goes.
    pub(crate) fn track(&mut self, user: User, change: Change) {
        let mut may_turn_leaf = false;
        self.update(user.module(), |netlist, indexes| {
            netlist.for_each_use_by(user, &mut |entry| indexes.count_use(entry, change));
            if let (User::Instance(_) | User::Assign(_), Some(summary)) =
                (user, indexes.summary.get_mut())
            {
                change.count(&mut summary.statements);
                may_turn_leaf = summary.statements <= 1;
            }
            match user {
                User::Instance(id) => {
                    indexes.instances.get_mut().into_iter().for_each(|all| change.apply(all, id));
                    indexes.note_name(netlist.instance_name(id));
                }
                User::Assign(id) => {
                    let both = indexes.nets.get_mut().zip(netlist.assignment(id));
                    both.into_iter().for_each(|(nets, assign)| nets.note_all(assign.value(), READ));
                }
                User::Port(module, serial) => {
                    let name_of = |serial| netlist.any_module(module).name_of_port(serial);
                    match change {
                        Change::Comes => indexes.ports.insert(serial, name_of),
                        Change::Goes => indexes.ports.remove(serial, name_of),
                    }
                }
                User::Initialiser(_) => {}
            }
        });
        if let User::Instance(id) = user {
            self.update_hierarchy(|netlist, hierarchy| {
                netlist.instance(id).into_iter().for_each(|it| hierarchy.count(netlist, it, change))
            });
        }
        if may_turn_leaf {
            self.review_root(user.module());
        }
        self.forget_references(user.module(), |netlist| {
            let item = match user {
                User::Instance(id) => netlist.instance(id).map(Item::Instance),
                User::Assign(id) => netlist.assignment(id).map(Item::Assign),
                _ => None,
            };
            item.is_some_and(|item| !hierarchical(item).is_empty())
        });
    }

    /// A hierarchical name that goes stands in no later edit's way.
    pub(crate) fn forget_references(&mut self, id: ModuleId, goes: impl FnOnce(&Self) -> bool) {
        let (original, all) = (self.any_module(id).original(), self.indexes.references.get());
        if all.is_some_and(|all| all.holders.contains(&original)) && goes(self) {
            self.indexes.references.take();
        }
    }

    /// Only one connection of an instance.
    pub(crate) fn track_pin(&mut self, id: InstanceId, position: usize, change: Change) {
        self.update(id.module, |netlist, indexes| {
            let Some(instance) = netlist.instance(id) else { return };
            let (pin, serial) = (instance.connection(position), instance.shape().serial(position));
            let blank = User::Instance(id).entry(serial);
            for_each_use(pin.context, pin.wide.target, blank, &mut |it| {
                indexes.count_use(it, change)
            });
        });
        self.forget_references(id.module, |netlist| {
            let expr = netlist.instance(id).and_then(|it| it.connection(position).expr());
            expr.is_some_and(Expr::is_hierarchical)
        });
    }

    pub(crate) fn track_declaration(&mut self, id: EntryId) {
        let mut has_value = false;
        self.update(id.module, |netlist, indexes| {
            let Some(declaration) = netlist.declaration(id) else { return };
            indexes.nets.get_mut().into_iter().for_each(|nets| nets.declare(declaration));
            indexes.note_name(declaration.name());
            has_value = declaration.value().is_some();
            indexes.summary.get_mut().into_iter().for_each(|it| it.has_other_logic |= has_value);
        });
        if has_value {
            self.track(User::Initialiser(id), Change::Comes);
            self.review_root(id.module);
        }
    }

    /// Call this when a `defparam` has come or has a new path.
    pub(crate) fn track_defparam(&mut self, id: EntryId) {
        let mut far = self.indexes.far_defparams.take();
        self.update(id.module, |netlist, indexes| {
            if let Some(defparam) = netlist.assignment(id) {
                defparams::note(defparam, indexes.defparams.get_mut().map(Box::as_mut), None);
            }
        });
        self.assignment(id).into_iter().for_each(|it| defparams::note(it, None, far.as_mut()));
        far.into_iter().for_each(|far| self.indexes.far_defparams = far.into());
    }

    /// Call this when a module has come or gone, or has another name.
    pub(crate) fn review_root(&mut self, id: ModuleId) {
        self.update_hierarchy(|netlist, hierarchy| hierarchy.review(netlist, id));
    }

    /// All that the hierarchy knows of a module's contents.
    pub(crate) fn track_contents(&mut self, id: ModuleId, change: Change) {
        self.update_hierarchy(|netlist, hierarchy| {
            netlist.any_module(id).instances().for_each(|it| hierarchy.count(netlist, it, change))
        });
    }
}
