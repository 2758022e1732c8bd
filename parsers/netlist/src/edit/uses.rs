//! What uses each net of a module, and which cells the module uses.

use super::index::ModuleIndex;
use crate::model::segment::DeclarationHead;
use crate::{
    Assignment, DataType, Declaration, DeclarationKind, Expr, Instance, InstanceId, Item, Module,
    ModuleId, Netlist,
};
use hashbrown::HashMap;

/// What is known of a net, as bits.
pub(super) type Facts = u8;
pub(super) const DECLARED: Facts = 1;
/// It has stood where a name makes no implicit net.
pub(super) const READ: Facts = 2;
pub(super) const PORT: Facts = 4;
/// It has an initialiser or stands in one.
pub(super) const INITIALISED: Facts = 8;
/// It has a range or dimensions.
pub(super) const BUS: Facts = 16;
/// Its type, strength or delay makes it more than a wire.
pub(super) const SPECIAL: Facts = 32;

/// By the ids of a module's scope.
#[derive(Default)]
pub(super) struct Uses {
    /// How often pins and `assign`s name it.
    counts: Vec<u32>,
    facts: Vec<Facts>,
}

impl Uses {
    pub fn of(module: Module<'_>) -> Self {
        let mut uses = Self::default();
        uses.grow(module.net_bound());
        module.header_declarations().for_each(|declaration| uses.declare(declaration));
        module.items().for_each(|item| match item {
            Item::Instance(instance) => {
                for_each_net(instance, |net| uses.counts[net as usize] += 1)
            }
            Item::Declaration(declaration) => uses.declare(declaration),
            Item::Assign(assign) => uses.count_assign(assign, 1),
            _ => {}
        });
        for port in module.ports().filter_map(|port| port.expr()) {
            uses.note_all(port, DECLARED | PORT);
        }
        uses
    }

    pub fn is_used(&self, net: u32) -> bool {
        self.counts[net as usize] > 0 || self.knows(net, PORT | INITIALISED)
    }

    /// Whether any of `facts` holds.
    pub fn knows(&self, net: u32, facts: Facts) -> bool {
        self.facts[net as usize] & facts != 0
    }

    pub fn note(&mut self, net: u32, facts: Facts) {
        self.grow(net as usize + 1);
        self.facts[net as usize] |= facts;
    }

    pub fn forget(&mut self, net: u32, facts: Facts) {
        self.facts[net as usize] &= !facts;
    }

    fn grow(&mut self, bound: usize) {
        self.counts.resize(bound.max(self.counts.len()), 0);
        self.facts.resize(self.counts.len(), 0);
    }

    fn note_all(&mut self, expr: Expr<'_>, facts: Facts) {
        expr.nets().for_each(|net| self.facts[net.index()] |= facts);
    }

    fn declare(&mut self, declaration: Declaration<'_>) {
        let detail = declaration.detail();
        let DeclarationHead { kind, data_type, strength, range, delay, .. } = detail.head;
        let is_wire =
            matches!(data_type, None | Some(DataType::Wire | DataType::Tri | DataType::Logic));
        let when = |holds: bool, fact: Facts| if holds { fact } else { 0 };
        self.facts[declaration.name_id as usize] |= DECLARED
            | when(kind != DeclarationKind::Net, PORT)
            | when(detail.value.is_some(), INITIALISED)
            | when(range.or(detail.dimensions).is_some(), BUS)
            | when(!is_wire || strength.or(delay).is_some(), SPECIAL);
        declaration.value().into_iter().for_each(|value| self.note_all(value, READ | INITIALISED));
    }

    fn count_assign(&mut self, assign: Assignment<'_>, change: i32) {
        for net in assign.target().nets().chain(assign.value().nets()) {
            self.count(net.id, change);
        }
        self.note_all(assign.value(), READ);
    }

    fn count(&mut self, net: u32, change: i32) {
        self.counts[net as usize] = self.counts[net as usize].wrapping_add_signed(change);
    }
}

#[inline]
pub(super) fn for_each_net(instance: Instance<'_>, mut visit: impl FnMut(u32)) {
    for connection in instance.connections() {
        match connection.wide.target.net() {
            Some(net) => visit(net),
            None => connection.nets().for_each(|net| visit(net.id)),
        }
    }
}

/// An instance, or the segment and the index of an `assign`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum User {
    Instance(InstanceId),
    Assign(u32, u32),
}

/// For each net, a list of all that has named it. Some of those may name it no longer.
#[derive(Default)]
pub(super) struct Users {
    /// One more than the index of a net's last entry.
    lasts: Vec<u32>,
    /// Each with the same for the entry before it.
    entries: Vec<(User, u32)>,
}

impl Users {
    pub fn of(module: Module<'_>) -> Self {
        let mut users = Self::default();
        module.items().for_each(|item| users.add_item(item));
        users
    }

    pub fn on(&self, net: u32) -> Vec<User> {
        let entry = |link: u32| link.checked_sub(1).map(|index| self.entries[index as usize]);
        let last = self.lasts.get(net as usize).and_then(|&last| entry(last));
        let entries = std::iter::successors(last, |&(_, before)| entry(before));
        let mut users: Vec<User> = entries.map(|(user, _)| user).collect();
        users.sort_unstable();
        users.dedup();
        users
    }

    fn add_item(&mut self, item: Item<'_>) {
        match item {
            Item::Instance(instance) => {
                for_each_net(instance, |net| self.add(net, User::Instance(instance.id())));
            }
            Item::Assign(assign) => {
                let user = User::Assign(assign.context.segment.number, assign.index);
                let nets = assign.target().nets().chain(assign.value().nets());
                nets.for_each(|net| self.add(net.id, user));
            }
            _ => {}
        }
    }

    fn add(&mut self, net: u32, user: User) {
        self.lasts.resize(self.lasts.len().max(net as usize + 1), 0);
        self.entries.push((user, self.lasts[net as usize]));
        self.lasts[net as usize] = self.entries.len() as u32;
    }
}

/// How many instances a module has of each cell.
#[derive(Default)]
pub(super) struct Cells(HashMap<Vec<u8>, u32>);

impl Cells {
    pub fn of(module: Module<'_>) -> Self {
        let mut cells = Self::default();
        module.instances().for_each(|instance| cells.count(instance, 1));
        cells
    }

    pub fn contains(&self, cell: &[u8]) -> bool {
        self.0.get(cell).is_some_and(|&count| count > 0)
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().filter(|(_, count)| **count > 0).map(|(cell, _)| &**cell)
    }

    fn count(&mut self, instance: Instance<'_>, change: i32) {
        if !instance.is_primitive() {
            let count = self.0.entry_ref(&**instance.cell()).or_default();
            *count = count.wrapping_add_signed(change);
        }
    }
}

impl Netlist {
    /// Tells the index that `user` has come, with 1, or is about to go, with -1.
    pub(super) fn count_user(&mut self, module: ModuleId, user: User, change: i32) {
        self.update_index(module, |netlist, ModuleIndex { uses, users, cells, .. }| {
            let item = match user {
                User::Instance(id) => netlist.instance(id).map(Item::Instance),
                User::Assign(segment, index) => {
                    netlist.assignment(module, segment, index).map(Item::Assign)
                }
            };
            match (item, uses.get_mut()) {
                (Some(Item::Instance(instance)), Some(uses)) => {
                    for_each_net(instance, |net| uses.count(net, change));
                }
                (Some(Item::Assign(assign)), Some(uses)) => uses.count_assign(assign, change),
                _ => {}
            }
            if let (Some(Item::Instance(instance)), Some(cells)) = (item, cells.get_mut()) {
                cells.count(instance, change);
            }
            if let (Some(item), Some(users), 1) = (item, users.get_mut(), change) {
                users.add_item(item);
            }
        });
    }

    /// Tells the index that one pin of an instance has left some nets for others.
    pub(super) fn count_move(&mut self, id: InstanceId, from: &[u32], to: &[u32]) {
        self.update_index(id.module, |_, ModuleIndex { uses, users, .. }| {
            if let Some(uses) = uses.get_mut() {
                from.iter().for_each(|&net| uses.count(net, -1));
                to.iter().for_each(|&net| uses.count(net, 1));
            }
            if let Some(users) = users.get_mut() {
                to.iter().for_each(|&net| users.add(net, User::Instance(id)));
            }
        });
    }

    pub(super) fn update_uses(&mut self, module: ModuleId, update: impl FnOnce(&mut Uses)) {
        if let Some(uses) = self.edit_index.module_mut(module).and_then(|part| part.uses.get_mut())
        {
            update(uses);
        }
    }

    fn update_index(&mut self, module: ModuleId, update: impl FnOnce(&Self, &mut ModuleIndex)) {
        let Some(mut part) = self.edit_index.module_mut(module).map(std::mem::take) else { return };
        update(self, &mut part);
        *self.edit_index.module_mut(module).expect("it was there") = part;
    }
}
