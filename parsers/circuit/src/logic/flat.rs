//! A design without its hierarchy: a node for each bit, with the one thing that drives it.

use super::values::{Flags, Value};
use crate::bits::{Bit, Classes, FIRST_NET_BIT, Wiring};
use crate::constant::{ONE, OPEN, ZERO};
use crate::link::{Circuit, Gap, Key};
use bstr::BString;
use gatebench_netlist::{InstanceId, Item};
use hashbrown::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// The nodes below [`FIRST_NET_BIT`] are the constants, with the numbers that they have as bits.
pub type Node = u32;
/// No node, origin or scope.
pub const NONE: u32 = u32::MAX;
const FIRST_OTHER: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Driver {
    /// An index of [`Flat::ops`].
    pub op: u32,
    /// Where its inputs start. A source has its value here, and a floating node its bit.
    pub first: u32,
    /// As [`Flat::origin`] takes it. A floating node has its scope here.
    pub origin: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Floating,
    /// A constant or a variable.
    Source,
    Assign,
    /// With the id of a table.
    Table(u32),
    Select,
    /// A function of which only a label is known.
    Apply(u64, Flags),
    /// Its inputs are the drivers of one net.
    Resolve,
}

/// What many drivers have in common.
pub struct Op {
    pub action: Action,
    pub arity: usize,
    /// Whether it is an `assign`, a buffer or an inverter.
    pub is_repeater: bool,
    /// The names of its pins, as far as they have any.
    pub output: BString,
    pub inputs: Vec<BString>,
}

impl Op {
    pub fn new(action: Action, arity: usize) -> Self {
        let is_repeater = action == Action::Assign;
        Self { action, arity, is_repeater, output: BString::default(), inputs: Vec::new() }
    }
}

/// The first entries of [`Flat::ops`].
pub const FLOATING: u32 = 0;
pub const SOURCE: u32 = 1;
pub const ASSIGN: u32 = 2;
pub const SELECT: u32 = 3;

/// One instance of a module.
pub struct Block {
    pub unit: usize,
    /// The instance, unless it is a top.
    pub origin: u32,
    /// The hashes of its path, for each [`Spelling`](super::names::Spelling).
    pub keys: [u64; 2],
}

/// What a node or a part comes from.
#[derive(Clone, Copy)]
pub struct NodeOrigin {
    pub scope: u32,
    /// The element of an array. For what has no name, a bit to call it by.
    pub detail: u32,
    pub statement: Statement,
}

#[derive(Clone, Copy)]
pub enum Statement {
    Instance(InstanceId),
    /// An index of [`Flat::items`].
    Item(u32),
    /// The place of a port of a top.
    Port(u32),
}

/// Something that is not worked out, and is paired with its namesake.
pub struct Part {
    pub kind: PartKind,
    pub origin: u32,
    /// Tells the parts of one origin apart.
    pub index: u32,
    /// Equal for parts that respond alike to equal inputs.
    pub signature: u64,
    /// In [`Flat::points`], sorted by pin.
    pub points: Range<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PartKind {
    Port,
    /// One bit of a flip-flop, a latch or a state table.
    Storage,
    /// A cell of unknown function, or the pins that a known one lacks.
    Cell,
    /// The kept text of a module, or an expression whose width is not known.
    Code,
    /// A place at which a loop is opened.
    Cut,
}

/// One bit of a pin of a part.
#[derive(Clone, Copy)]
pub struct PartPin {
    pub node: Node,
    /// An index of [`PinNames::names`].
    pub pin: u32,
    pub role: Role,
    /// Whether it counts as a power pin if its net is a rail.
    pub may_be_power: bool,
}

impl PartPin {
    pub fn new(node: Node, pin: u32, role: Role) -> Self {
        Self { node, pin, role, may_be_power: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The input of a cell, to which `z` is `x`.
    Reads,
    /// It takes the value of its net as it is.
    Watches,
    Drives,
    /// It drives at times, and watches.
    Shares,
    /// It is taken to drive, and watches.
    Unknown,
    /// It is taken to read, on the evidence of one design.
    Presumed,
}

/// Numbers for the bits of pins, which both designs share.
#[derive(Default)]
pub struct PinNames<'a> {
    ids: HashMap<(Key<'a>, usize), u32>,
    pub names: Vec<BString>,
}

impl<'a> PinNames<'a> {
    pub fn id(&mut self, key: Key<'a>, offset: usize, name: impl FnOnce() -> BString) -> u32 {
        *self.ids.entry((key, offset)).or_insert_with(|| {
            self.names.push(name());
            self.names.len() as u32 - 1
        })
    }

    /// A number for what the user knows by no name.
    pub fn nameless(&mut self, index: usize) -> u32 {
        self.id(Key::Position(usize::MAX), index, BString::default)
    }
}

/// Why a node is a rail: a set of the flags below.
pub type Rail = u8;
pub const SUPPLY: Rail = 1;
pub const FEEDS_POWER: Rail = 2;

/// The cells that compute nothing, by kind.
#[derive(Clone, Copy, Default)]
pub struct IdleCells {
    pub buffers: u64,
    pub inverters: u64,
    pub ties: u64,
    pub fillers: u64,
    pub power_ports: u64,
}

pub struct Flat<'c, 'a> {
    pub circuit: &'c Circuit<'a>,
    /// By unit.
    pub wirings: Vec<Option<Rc<Wiring<'a>>>>,
    pub scopes: Vec<Block>,
    /// The origins that are plain instances, each with its scope. Nearly all are, so they are kept small.
    instances: Vec<(u32, InstanceId)>,
    /// The others, which are numbered from [`FIRST_OTHER`].
    others: Vec<NodeOrigin>,
    pub items: Vec<Item<'a>>,
    pub ops: Vec<Op>,
    /// By node.
    pub drivers: Vec<Driver>,
    pub rails: Vec<Rail>,
    pub inputs: Vec<Node>,
    /// Each further driver of a node, as a node of its own, until [`Flat::resolve`].
    further: Vec<(Node, Node)>,
    pub parts: Vec<Part>,
    pub points: Vec<PartPin>,
    pub counts: IdleCells,
    /// What the nodes do not tell. With any of it, equal values prove nothing.
    pub doubts: Vec<Gap>,
    /// Whether one table stands for several operators, or for a gate of three inputs or more.
    pub has_merged_gates: bool,
}

impl<'c, 'a> Flat<'c, 'a> {
    pub fn new(circuit: &'c Circuit<'a>) -> Self {
        let constant = |bit: Bit| {
            let value = match bit as u8 {
                OPEN => Value::Z,
                ZERO => Value::FALSE,
                ONE => Value::TRUE,
                _ => Value::X,
            };
            Driver { op: SOURCE, first: value.0, origin: NONE }
        };
        let ops =
            [(Action::Floating, 0), (Action::Source, 0), (Action::Assign, 1), (Action::Select, 3)];
        Self {
            circuit,
            wirings: vec![None; circuit.units.len()],
            scopes: Vec::new(),
            instances: Vec::new(),
            others: Vec::new(),
            items: Vec::new(),
            ops: ops.map(|(action, arity)| Op::new(action, arity)).into(),
            drivers: (0..FIRST_NET_BIT).map(constant).collect(),
            rails: vec![0; FIRST_NET_BIT as usize],
            inputs: Vec::new(),
            further: Vec::new(),
            parts: Vec::new(),
            points: Vec::new(),
            counts: IdleCells::default(),
            doubts: Vec::new(),
            has_merged_gates: false,
        }
    }

    #[inline]
    pub fn op(&self, node: Node) -> &Op {
        &self.ops[self.drivers[node as usize].op as usize]
    }

    #[inline]
    pub fn inputs_of(&self, node: Node) -> &[Node] {
        match self.op(node).arity {
            0 => &[],
            arity => &self.inputs[self.drivers[node as usize].first as usize..][..arity],
        }
    }

    pub fn origin_of(&self, node: Node) -> Option<u32> {
        let Driver { op, origin, .. } = self.drivers[node as usize];
        (op != FLOATING && origin != NONE).then_some(origin)
    }

    pub fn points_of(&self, part: &Part) -> &[PartPin] {
        &self.points[part.points.start as usize..part.points.end as usize]
    }

    pub fn nodes(&self) -> Range<Node> {
        FIRST_NET_BIT..self.drivers.len() as Node
    }

    pub fn add_op(&mut self, op: Op) -> u32 {
        self.ops.push(op);
        self.ops.len() as u32 - 1
    }

    pub fn add_origin(&mut self, scope: u32, detail: u32, statement: Statement) -> u32 {
        if let (Statement::Instance(id), NONE) = (statement, detail) {
            self.instances.push((scope, id));
            return self.instances.len() as u32 - 1;
        }
        self.others.push(NodeOrigin { scope, detail, statement });
        FIRST_OTHER + self.others.len() as u32 - 1
    }

    #[inline]
    pub fn origin(&self, origin: u32) -> NodeOrigin {
        match self.instances.get(origin as usize) {
            Some(&(scope, id)) => {
                NodeOrigin { scope, detail: NONE, statement: Statement::Instance(id) }
            }
            None => self.others[(origin - FIRST_OTHER) as usize],
        }
    }

    pub fn origins(&self) -> impl Iterator<Item = u32> {
        (0..self.instances.len() as u32).chain((FIRST_OTHER..).take(self.others.len()))
    }

    pub fn add_node(&mut self, driver: Driver) -> Node {
        self.drivers.push(driver);
        self.rails.push(0);
        self.drivers.len() as Node - 1
    }

    /// The part has the points from `first` on.
    pub fn add_part(
        &mut self,
        kind: PartKind,
        origin: u32,
        index: u32,
        signature: u64,
        first: usize,
    ) {
        self.points[first..].sort_by_key(|point| point.pin);
        let points = first as u32..self.points.len() as u32;
        self.parts.push(Part { kind, origin, index, signature, points });
    }

    pub fn driver(
        &mut self,
        op: u32,
        inputs: impl IntoIterator<Item = Node>,
        origin: u32,
    ) -> Driver {
        let first = self.inputs.len() as u32;
        self.inputs.extend(inputs);
        Driver { op, first, origin }
    }

    /// Nothing drives a constant.
    #[inline]
    pub fn drive(&mut self, target: Node, driver: Driver) {
        if self.drivers[target as usize].op == FLOATING {
            self.drivers[target as usize] = driver;
        } else if target >= FIRST_NET_BIT {
            let further = self.add_node(driver);
            self.further.push((target, further));
        }
    }

    /// Makes one node of each class.
    pub fn merge(&mut self, classes: &Classes) {
        let points = self.points.iter_mut().map(|point| &mut point.node);
        let targets = self.further.iter_mut().map(|(target, _)| target);
        for node in self.inputs.iter_mut().chain(points).chain(targets) {
            *node = classes.root(*node);
        }
        for (node, root) in classes.joined() {
            self.rails[root as usize] |= std::mem::take(&mut self.rails[node as usize]);
            let driver = self.drivers[node as usize];
            if std::mem::replace(&mut self.drivers[node as usize].op, FLOATING) != FLOATING {
                self.drive(root, driver);
            }
        }
    }

    /// Gives each node with several drivers one that resolves them.
    pub fn resolve(&mut self) {
        let (mut further, mut ops) = (std::mem::take(&mut self.further), HashMap::new());
        further.sort_unstable();
        for group in further.chunk_by(|a, b| a.0 == b.0) {
            let (target, arity) = (group[0].0 as usize, group.len() + 1);
            let op =
                *ops.entry(arity).or_insert_with(|| self.add_op(Op::new(Action::Resolve, arity)));
            let first = self.add_node(self.drivers[target]);
            let inputs = [first].into_iter().chain(group.iter().map(|&(_, node)| node));
            self.drivers[target] = self.driver(op, inputs, NONE);
        }
    }
}
