//! Puts the gates of an expression or of a primitive on nodes.

use super::flat::{ASSIGN, Action, Driver, Flat, Node, Op, SELECT};
use super::values::Values;
use crate::TruthTable;
use crate::bits::Gate;
use gatebench_netlist::Operator;
use hashbrown::HashMap;

/// How finely gates and expressions are cut into tables. Equal values are a proof either way.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    /// Up to six inputs make one table, which equals a cell of that function whatever their order.
    Whole,
    /// Each operator is a table, so it does not matter where a tool puts wires between them.
    Operator,
}

/// The result of a gate, as a table over nodes.
#[derive(Clone, Copy)]
struct Partial {
    rows: u64,
    nodes: [Node; 6],
    arity: usize,
    /// Whether it is its one node as that is, even if it is `z`.
    is_plain: bool,
}

impl Partial {
    fn plain(node: Node) -> Self {
        Self { rows: 0b10, nodes: [node; 6], arity: 1, is_plain: true }
    }

    fn combined(mut self, operator: Operator, other: Self) -> Self {
        let value = |row: usize| {
            let (left, right) =
                (self.rows >> (row % (1 << self.arity)), other.rows >> (row >> self.arity));
            let result = match operator {
                Operator::And => left & right,
                Operator::Or => left | right,
                _ => left ^ right,
            };
            (result & 1) << row
        };
        let arity = self.arity + other.arity;
        let rows = (0..1 << arity).map(value).sum();
        self.nodes[self.arity..arity].copy_from_slice(&other.nodes[..other.arity]);
        Self { rows, arity, is_plain: false, ..self }
    }
}

pub struct Operators {
    grain: Grain,
    /// By rows and arity.
    ops: HashMap<(u64, usize), u32>,
    partials: Vec<Partial>,
}

impl Operators {
    pub fn new(grain: Grain) -> Self {
        Self { grain, ops: HashMap::new(), partials: Vec::new() }
    }
}

/// Places the gates of one origin.
pub struct GatePlacer<'p, 'c, 'a> {
    pub operators: &'p mut Operators,
    pub flat: &'p mut Flat<'c, 'a>,
    pub values: &'p mut Values,
    pub origin: u32,
}

impl GatePlacer<'_, '_, '_> {
    /// The bits of `gates` and the first of each pair of `outputs` are nodes already.
    pub fn add(&mut self, gates: &[Gate], outputs: &[(Node, usize)]) {
        let widest = if self.operators.grain == Grain::Whole { 6 } else { 2 };
        self.operators.partials.clear();
        for &gate in gates {
            let partials = &self.operators.partials;
            let partial = match gate {
                Gate::Bit(node) => Partial::plain(node),
                Gate::Not(of) => {
                    Partial { rows: !partials[of].rows, is_plain: false, ..partials[of] }
                }
                Gate::Select(operands) => {
                    let nodes = operands.map(|operand| self.node(operand));
                    let driver = self.flat.driver(SELECT, nodes, self.origin);
                    Partial::plain(self.flat.add_node(driver))
                }
                Gate::Two(operator, left, right) => {
                    let arity = partials[left].arity + partials[right].arity;
                    if arity > widest {
                        self.node(left);
                        self.node(right);
                    }
                    self.flat.has_merged_gates |= arity > 2;
                    self.operators.partials[left].combined(operator, self.operators.partials[right])
                }
            };
            self.operators.partials.push(partial);
        }
        for &(target, gate) in outputs {
            let driver = self.driver(gate);
            self.flat.drive(target, driver);
        }
    }

    /// Gives the result of a gate a node of its own.
    fn node(&mut self, gate: usize) -> Node {
        if !self.operators.partials[gate].is_plain {
            let driver = self.driver(gate);
            self.operators.partials[gate] = Partial::plain(self.flat.add_node(driver));
        }
        self.operators.partials[gate].nodes[0]
    }

    fn driver(&mut self, gate: usize) -> Driver {
        let Self { operators, flat, values, origin } = self;
        let Partial { rows, nodes, arity, is_plain } = operators.partials[gate];
        let op = *operators.ops.entry((rows, arity)).or_insert_with(|| {
            let table = values.table_id(TruthTable::from_fn(arity, |row| rows >> row & 1 == 1));
            flat.add_op(Op { is_repeater: arity == 1, ..Op::new(Action::Table(table), arity) })
        });
        flat.driver(if is_plain { ASSIGN } else { op }, nodes[..arity].iter().copied(), *origin)
    }
}
