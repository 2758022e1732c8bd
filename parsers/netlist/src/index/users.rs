//! The ports, pins and assignments on each net of a module.

use crate::model::link::Target;
use crate::model::segment::{Form, Leaf, Node, Tree};
use crate::model::user_table::{UserEntry, UserTable};
use crate::model::{Context, EntryId, Stored};
use crate::{Expr, Instance, InstanceId, Item, Module, ModuleId, Net, Netlist};
use std::collections::BTreeSet;

/// What names nets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum User {
    Instance(InstanceId),
    /// A port, by its serial number.
    Port(ModuleId, u32),
    Assign(EntryId),
    /// A declaration with an initialiser.
    Initialiser(EntryId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Comes,
    Goes,
}

impl Change {
    pub fn count(self, count: &mut u32) {
        *count = if self == Self::Comes { *count + 1 } else { *count - 1 };
    }

    pub fn apply<T: Ord>(self, set: &mut BTreeSet<T>, entry: T) {
        match self {
            Self::Comes => set.insert(entry),
            Self::Goes => set.remove(&entry),
        };
    }
}

/// A place where a net may stand.
#[derive(Clone, Copy, Debug)]
pub enum Site<'a> {
    /// A connection, by its position.
    Pin(Instance<'a>, usize),
    /// A port, by its position.
    Port(usize),
    /// One side of an `assign`, or of a declaration with an initialiser.
    Assignment {
        /// The statement.
        item: Item<'a>,
        /// Its target and its value.
        sides: [Expr<'a>; 2],
        /// Whether the net stands in the target.
        is_target: bool,
    },
}

/// One place that names a net, as [`Module::uses_of`] gives it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NetUse<'a> {
    /// Where it stands.
    pub site: Site<'a>,
    /// The whole connection, port or side.
    pub expr: Expr<'a>,
    /// The [`Expr::place`] of the net in that expression.
    pub place: u32,
}

const KIND_SHIFT: u32 = 30;

impl User {
    pub fn module(self) -> ModuleId {
        match self {
            Self::Instance(id) => id.module,
            Self::Port(module, _) => module,
            Self::Assign(id) | Self::Initialiser(id) => id.module,
        }
    }

    /// An entry that still lacks its net.
    pub fn entry(self, serial: u32) -> UserEntry {
        let (kind, segment, index) = match self {
            Self::Instance(id) => (0, id.segment, id.index),
            Self::Port(_, serial) => (1, 0, serial),
            Self::Assign(id) => (2, id.segment, id.index),
            Self::Initialiser(id) => (3, id.segment, id.index),
        };
        let segment = kind << KIND_SHIFT | segment;
        UserEntry { net: 0, select: 0, segment, index, serial, node: 0 }
    }

    pub fn of(module: ModuleId, entry: &UserEntry) -> Self {
        let (segment, index) = (entry.segment % (1 << KIND_SHIFT), entry.index);
        match entry.segment >> KIND_SHIFT {
            0 => Self::Instance(InstanceId { module, segment, index }),
            1 => Self::Port(module, index),
            2 => Self::Assign(EntryId { module, segment, index }),
            _ => Self::Initialiser(EntryId { module, segment, index }),
        }
    }
}

/// Visits `blank` once for each net that `target` names.
#[inline]
pub(crate) fn for_each_use(
    context: Context<'_>,
    target: Target,
    blank: UserEntry,
    visit: &mut impl FnMut(UserEntry),
) {
    match target {
        Target::Open => {}
        Target::Net(net) => visit(UserEntry { net, ..blank }),
        Target::Bit(net, bit) => visit(UserEntry { net, select: u32::from(bit) + 1, ..blank }),
        Target::Expression(tree) => in_tree(context, tree, blank, visit),
    }
}

fn in_tree(context: Context<'_>, tree: Tree, blank: UserEntry, visit: &mut dyn FnMut(UserEntry)) {
    let (nodes, symbols) = (&context.segment.nodes[..=tree.index()], &context.segment.symbols);
    for at in tree.start(nodes)..nodes.len() {
        let blank =
            UserEntry { node: if blank.node == 0 { at as u32 } else { blank.node }, ..blank };
        let (net, number) = match nodes[at..] {
            [Node::Leaf(Leaf::Moved, root), ..] => {
                in_tree(context, Tree::at(root as usize), blank, visit);
                continue;
            }
            [
                Node::Leaf(Leaf::Scoped, net),
                Node::Leaf(Leaf::Number, digits),
                Node::Branch(Form::Index, _),
                ..,
            ] => (net, str::from_utf8(symbols.get(digits)).ok().and_then(|n| n.parse().ok())),
            [Node::Leaf(Leaf::Scoped, net), ..] => (net, None),
            _ => continue,
        };
        visit(UserEntry { net, select: select(number), ..blank });
    }
}

fn select(number: Option<i64>) -> u32 {
    number.and_then(|number| u32::try_from(number).ok()?.checked_add(1)).unwrap_or(0)
}

impl Netlist {
    pub(crate) fn for_each_use_by(&self, user: User, visit: &mut impl FnMut(UserEntry)) {
        let mut in_sides = |context, [target, value]: [Target; 2]| {
            for_each_use(context, target, user.entry(0), visit);
            for_each_use(context, value, user.entry(1), visit);
        };
        match user {
            User::Instance(id) => self.instance(id).into_iter().for_each(|it| on_pins(it, visit)),
            User::Port(module, serial) => {
                let port = self.module(module).and_then(|module| module.port_by_serial(serial));
                if let Some(port) = port {
                    for_each_use(port.context, port.wide.target, user.entry(0), visit);
                }
            }
            User::Assign(id) => {
                if let Some(assign) = self.assignment(id) {
                    let sides = [assign.entry.target, assign.entry.value];
                    in_sides(assign.context, sides.map(Target::Expression));
                }
            }
            User::Initialiser(id) => {
                if let Some(net) = self.declaration(id)
                    && let Some(value) = net.detail().value
                {
                    in_sides(net.context, [Target::Net(net.name_id), Target::Expression(value)]);
                }
            }
        }
    }
}

#[inline]
fn on_pins(instance: Instance<'_>, visit: &mut impl FnMut(UserEntry)) {
    let (user, shape) = (User::Instance(instance.id()), instance.shape());
    for (position, pin) in instance.connections().enumerate() {
        for_each_use(pin.context, pin.wide.target, user.entry(shape.serial(position)), visit);
    }
}

impl<'a> Module<'a> {
    /// Visits every item that is no instance, and every place that names a net.
    pub(super) fn survey(self, mut other: impl FnMut(Item<'a>), mut visit: impl FnMut(UserEntry)) {
        for position in 0..self.ports().len() {
            let port = User::Port(self.id(), self.port_serial(position));
            self.netlist.for_each_use_by(port, &mut visit);
        }
        self.all_items().for_each(|item| {
            match item {
                Item::Instance(instance) => return on_pins(instance, &mut visit),
                Item::Assign(it) => self.netlist.for_each_use_by(User::Assign(it.id()), &mut visit),
                Item::Declaration(it)
                    if it.detail().value.is_some() && !it.kind().is_parameter() =>
                {
                    self.netlist.for_each_use_by(User::Initialiser(it.id()), &mut visit)
                }
                _ => {}
            }
            other(item)
        });
    }

    /// The entries of a net whose `select` is in this range.
    fn entries(self, net: u32, first: u32, last: u32) -> impl Iterator<Item = UserEntry> + 'a {
        let users = self.indexes().users.get_or_init(|| {
            UserTable::new(self.net_bound(), |visit| self.survey(|_| {}, visit)).into()
        });
        users.of(net, first, last)
    }

    pub(crate) fn entries_of(self, net: u32) -> impl Iterator<Item = UserEntry> + 'a {
        self.entries(net, 0, u32::MAX)
    }

    /// Each port, pin and side of an assignment that names `net`. With an `index`, those that select
    /// another one by a plain number are left out.
    ///
    /// The first call indexes the module. Edits keep that index, so later calls cost only what they find.
    pub fn uses_of(self, net: Net<'a>, index: Option<i64>) -> impl Iterator<Item = NetUse<'a>> {
        let (last, select) = (if index.is_some() { 0 } else { u32::MAX }, select(index));
        let selected = (select > 0).then(|| self.entries(net.id, select, select));
        let all = self.entries(net.id, 0, last).chain(selected.into_iter().flatten());
        all.filter_map(move |entry| self.net_use(&entry))
    }

    fn net_use(self, entry: &UserEntry) -> Option<NetUse<'a>> {
        let assignment = |item, sides: [Expr<'a>; 2]| {
            let site = Site::Assignment { item, sides, is_target: entry.serial == 0 };
            (site, sides[entry.serial as usize])
        };
        let (site, expr) = match User::of(self.id(), entry) {
            User::Instance(id) => {
                let instance = self.netlist.instance(id)?;
                let position = instance.shape().position(entry.serial);
                (Site::Pin(instance, position), instance.connection(position).expr()?)
            }
            User::Port(_, serial) => {
                let position = self.port_position(serial)?;
                (Site::Port(position), self.port(position).expr()?)
            }
            User::Assign(id) => {
                let assign = self.netlist.assignment(id)?;
                assignment(Item::Assign(assign), [assign.target(), assign.value()])
            }
            User::Initialiser(id) => {
                let net = self.netlist.declaration(id)?;
                let target = Expr { context: net.context, stored: Stored::Scoped(net.name_id) };
                assignment(Item::Declaration(net), [target, net.value()?])
            }
        };
        Some(NetUse { site, expr, place: entry.node })
    }
}
