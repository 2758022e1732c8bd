//! Instances, nets and assignments that belong to no segment, while they are made or changed.

use super::editor::Editor;
use super::key::PinKey;
use super::value::{Rewrite, Value};
use crate::index::{Change, User};
use crate::model::changes::NewInstance;
use crate::model::link::WideLink;
use crate::model::segment::{
    AssignmentEntry, DeclarationDetail, Form, InstanceDetail, Modifiers, RunKind, Segment, Tree,
};
use crate::model::shapes::ShapeKey;
use crate::model::{Context, EntryId};
use crate::{
    Assignment, DataType, Declaration, DeclarationKind, Instance, InstanceId, Module, ModuleId,
    NetId, Netlist,
};

/// An instance.
#[derive(Default)]
pub struct InstanceSketch {
    pub(super) name: Vec<u8>,
    pub(super) cell: Vec<u8>,
    is_primitive: bool,
    pub(super) pins: Vec<ListEntry>,
    pub(super) modifiers: ModifierValues,
    range: Option<Value>,
}

/// A connection, a parameter or an attribute.
#[derive(Default)]
pub(super) struct ListEntry {
    pub name: Option<Box<[u8]>>,
    pub value: Option<Value>,
    pub attributes: Option<Value>,
}

#[derive(Default)]
pub(super) struct ModifierValues {
    pub attributes: Option<Value>,
    strength: Option<Value>,
    pub parameters: Option<Value>,
}

/// An `assign` or a `defparam`.
pub struct AssignmentSketch {
    kind: RunKind,
    modifiers: ModifierValues,
    pub(super) sides: [Value; 2],
}

/// The declaration of a net that is no port, with its trees apart.
pub struct NetSketch {
    detail: DeclarationDetail,
    trees: [Option<Value>; 6],
}

fn copied<'a>(context: Context<'a>, tree: Option<Tree>, rewrite: Rewrite<'_, 'a>) -> Option<Value> {
    tree.map(|tree| Value::rewritten_tree(context, tree, rewrite))
}

fn stored(value: &Option<Value>, side: &mut Segment) -> Option<Tree> {
    value.as_ref().map(|value| value.store(side))
}

impl ListEntry {
    pub fn new(key: PinKey<'_>, value: Option<Value>) -> Self {
        let name = if let PinKey::Name(name) = key { Some(name.into()) } else { None };
        Self { name, value, attributes: None }
    }
}

impl ModifierValues {
    fn of<'a>(context: Context<'a>, modifiers: Modifiers, rewrite: Rewrite<'_, 'a>) -> Self {
        Self {
            attributes: copied(context, modifiers.attributes, rewrite),
            strength: copied(context, modifiers.strength, &mut |_| None),
            parameters: copied(context, modifiers.parameters, rewrite),
        }
    }

    fn store(&self, side: &mut Segment) -> Modifiers {
        let [attributes, strength, parameters] =
            [&self.attributes, &self.strength, &self.parameters].map(|value| stored(value, side));
        Modifiers { attributes, strength, parameters }
    }
}

impl InstanceSketch {
    /// A copy of `instance` under another name, with its expressions as [`Value::rewritten`] gives them.
    pub fn rewritten<'a>(instance: Instance<'a>, name: &[u8], rewrite: Rewrite<'_, 'a>) -> Self {
        let (InstanceDetail { modifiers, range }, context) = (instance.detail(), instance.context);
        let pins = instance.connections().map(|connection| ListEntry {
            name: connection.pin().map(|pin| pin.to_vec().into()),
            value: connection.expr().map(|expr| Value::rewritten(expr, rewrite)),
            attributes: copied(context, connection.wide.attributes, rewrite),
        });
        Self {
            is_primitive: instance.is_primitive(),
            pins: pins.collect(),
            modifiers: ModifierValues::of(context, modifiers, rewrite),
            range: copied(context, range, rewrite),
            ..Self::new(instance.cell(), name)
        }
    }

    /// Its name.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    pub(super) fn new(cell: &[u8], name: &[u8]) -> Self {
        Self { name: name.into(), cell: cell.into(), ..Self::default() }
    }

    pub(super) fn of(instance: Instance<'_>) -> Self {
        Self::rewritten(instance, instance.name(), &mut |_| None)
    }

    fn store<T>(
        &self,
        netlist: &mut Netlist,
        module: ModuleId,
        put: impl FnOnce(&mut Netlist, NewInstance<'_>) -> T,
    ) -> T {
        let mut key = ShapeKey::default();
        key.begin(&self.cell, self.is_primitive);
        // `()` has no connection, so one open one by position cannot be written.
        let pins = match &self.pins[..] {
            [ListEntry { name: None, value: None, attributes: None }] => &[],
            pins => pins,
        };
        pins.iter().for_each(|pin| key.push_pin(pin.name.as_deref()));
        let shape = netlist.shapes.intern(&key);
        let side = netlist.side_segment(module);
        let link = |pin: &ListEntry| WideLink {
            target: Value::store_target(pin.value.as_ref(), side),
            attributes: stored(&pin.attributes, side),
            port_name: None,
        };
        let links: Vec<WideLink> = pins.iter().map(link).collect();
        let detail = InstanceDetail {
            modifiers: self.modifiers.store(side),
            range: stored(&self.range, side),
        };
        put(netlist, NewInstance { name: &self.name, shape, links: &links, detail })
    }

    pub(super) fn append_to(&self, netlist: &mut Netlist, module: ModuleId) -> InstanceId {
        let id = self.store(netlist, module, |netlist, new| netlist.append_instance(module, new));
        netlist.track(User::Instance(id), Change::Comes);
        id
    }

    pub(super) fn replace(&self, netlist: &mut Netlist, id: InstanceId) {
        netlist.track(User::Instance(id), Change::Goes);
        self.store(netlist, id.module, |netlist, new| netlist.replace_instance(id, new));
        netlist.track(User::Instance(id), Change::Comes);
    }
}

impl AssignmentSketch {
    /// `assign target = value;`
    pub fn assign(target: Value, value: Value) -> Self {
        Self { kind: RunKind::Assigns, modifiers: Default::default(), sides: [target, value] }
    }

    /// `defparam instance.name = value;`
    pub fn defparam(instance: &[u8], name: &[u8], value: Value) -> Self {
        let path = Value::branch(Form::Member, [instance, name].map(Value::name));
        Self { kind: RunKind::Defparams, ..Self::assign(path, value) }
    }

    /// A copy of an `assign`, with its expressions as [`Value::rewritten`] gives them.
    pub fn rewritten<'a>(assign: Assignment<'a>, rewrite: Rewrite<'_, 'a>) -> Self {
        let [target, value] =
            [assign.target(), assign.value()].map(|it| Value::rewritten(it, rewrite));
        let modifiers = ModifierValues::of(assign.context, assign.entry.modifiers, rewrite);
        Self { modifiers, ..Self::assign(target, value) }
    }

    pub(super) fn of(assign: Assignment<'_>) -> Self {
        Self::rewritten(assign, &mut |_| None)
    }

    pub(super) fn of_defparam(defparam: Assignment<'_>) -> Self {
        Self { kind: RunKind::Defparams, ..Self::of(defparam) }
    }

    fn store(&self, side: &mut Segment) -> AssignmentEntry {
        let [target, value] = self.sides.each_ref().map(|value| value.store(side));
        AssignmentEntry { modifiers: self.modifiers.store(side), target, value }
    }

    fn track(&self, netlist: &mut Netlist, id: EntryId) {
        match self.kind {
            RunKind::Assigns => netlist.track(User::Assign(id), Change::Comes),
            _ => netlist.track_defparam(id),
        }
    }

    pub(super) fn append_to(&self, netlist: &mut Netlist, module: ModuleId) {
        let entry = self.store(netlist.side_segment(module));
        let id = netlist.append_assignment(module, self.kind, entry);
        self.track(netlist, id);
    }

    pub(super) fn replace(&self, netlist: &mut Netlist, id: EntryId) {
        if self.kind == RunKind::Assigns {
            netlist.track(User::Assign(id), Change::Goes);
        }
        let entry = self.store(netlist.side_segment(id.module));
        netlist.replace_assignment(id, entry);
        self.track(netlist, id);
    }
}

fn tree_slots(detail: &mut DeclarationDetail) -> [&mut Option<Tree>; 6] {
    let DeclarationDetail { head, dimensions, value } = detail;
    [&mut head.attributes, &mut head.strength, &mut head.range, &mut head.delay, dimensions, value]
}

impl NetSketch {
    /// One declaration that says all that these of one net do. Where they give no type, it is `usual`.
    pub fn rewritten<'a>(
        declarations: &[Declaration<'a>],
        usual: DataType,
        rewrite: Rewrite<'_, 'a>,
    ) -> Self {
        let mut all = Self { detail: DeclarationDetail::default(), trees: Default::default() };
        for declaration in declarations {
            let (mut detail, head) = (*declaration.detail(), &mut all.detail.head);
            head.data_type = head.data_type.or(detail.head.data_type);
            head.vectored = head.vectored.or(detail.head.vectored);
            head.signed |= detail.head.signed;
            let strength = copied(declaration.context, detail.head.strength, &mut |_| None);
            all.trees[1] = all.trees[1].take().or(strength);
            for (tree, slot) in all.trees.iter_mut().zip(tree_slots(&mut detail)) {
                *tree = tree.take().or_else(|| copied(declaration.context, *slot, rewrite));
            }
        }
        all.detail.head.kind = DeclarationKind::Net;
        all.detail.head.data_type.get_or_insert(usual);
        all
    }

    /// Takes its initialiser, with the strength and delay that belong to that, as an `assign` to `net`.
    pub fn take_initialiser(&mut self, net: NetId) -> Option<AssignmentSketch> {
        let [_, strength, _, delay, _, value] = &mut self.trees;
        // That of a variable is only its first value.
        use DataType::{Logic, Reg, Var};
        if matches!(self.detail.head.data_type, Some(Reg | Logic | Var)) {
            return None;
        }
        let mut assign = AssignmentSketch::assign(Value::net(net), value.take()?);
        (assign.modifiers.strength, assign.modifiers.parameters) = (strength.take(), delay.take());
        Some(assign)
    }

    pub(super) fn declare(mut self, netlist: &mut Netlist, net: NetId) {
        let side = netlist.side_segment(net.module);
        for (slot, tree) in tree_slots(&mut self.detail).into_iter().zip(&self.trees) {
            *slot = stored(tree, side);
        }
        let declaration = netlist.append_declaration(net, self.detail);
        netlist.track_declaration(declaration);
    }
}

#[doc(hidden)]
impl Module<'_> {
    /// The id that a net will get if `earlier` others are added before it.
    pub fn future_net(self, earlier: usize) -> NetId {
        NetId { module: self.id(), index: (self.net_bound() + earlier) as u32 }
    }
}

/// These check nothing: the caller has seen to it that names are free and nets exist.
#[doc(hidden)]
impl Editor<'_> {
    pub fn put_net(&mut self, module: ModuleId, name: &[u8], sketch: NetSketch) {
        let net = self.netlist.append_net(module, name);
        sketch.declare(self.netlist, net);
    }

    pub fn put_instance(&mut self, module: ModuleId, sketch: &InstanceSketch) -> InstanceId {
        sketch.append_to(self.netlist, module)
    }

    pub fn put_assignment(&mut self, module: ModuleId, sketch: &AssignmentSketch) {
        sketch.append_to(self.netlist, module);
    }
}
