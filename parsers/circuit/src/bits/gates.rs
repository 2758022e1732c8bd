//! Operators and Verilog's logic gates, broken down into gates of one bit.

use super::{Bit, Logic, LogicKind, OPEN, Postfix, ZERO};
use crate::constant::ONE;
use crate::limits;
use gatebench_netlist::ExprKind::{Binary, Conditional, Unary};
use gatebench_netlist::Operator::{self, *};

/// Its operands are the places of earlier gates.
#[derive(Clone, Copy)]
pub enum Gate {
    Bit(Bit),
    Not(usize),
    /// `And`, `Or` or `Xor`.
    Two(Operator, usize, usize),
    /// `?:`, which alone passes on a `z`.
    Select([usize; 3]),
}

#[derive(Default)]
pub struct Gates {
    pub gates: Vec<Gate>,
    /// The bits that are driven, each with the place of its gate.
    pub outputs: Vec<(Bit, usize)>,
}

/// The width and the sign with which a term is worked out.
type WidthAndSign = (usize, bool);

impl Gates {
    /// Gives nothing for a switch, a pull or a user-defined primitive.
    pub fn of_primitive(keyword: &[u8], terminals: &[Bit]) -> Option<Self> {
        let mut this = Self::default();
        let driven = if let b"buf" | b"not" = keyword { terminals.len().max(2) - 1 } else { 1 };
        let (outputs, inputs) = terminals.split_at_checked(driven)?;
        let inputs: Vec<usize> = inputs.iter().map(|&bit| this.add(Gate::Bit(bit))).collect();
        let data = match (keyword, &inputs[..]) {
            (_, []) => return None,
            (b"and" | b"nand" | b"buf" | b"not", _) => this.reduce(And, &inputs),
            (b"or" | b"nor", _) => this.reduce(Or, &inputs),
            (b"xor" | b"xnor", _) => this.reduce(Xor, &inputs),
            (b"bufif0" | b"bufif1" | b"notif0" | b"notif1", &[data, _]) => data,
            _ => return None,
        };
        // Unlike a wire, a gate turns a `z` into an `x`, and so do two inverters.
        let mut result = this.add(Gate::Not(data));
        if !keyword.starts_with(b"n") && keyword != b"xnor" {
            result = this.add(Gate::Not(result));
        }
        if let [.., level @ (b'0' | b'1')] = *keyword {
            let off = this.add(Gate::Bit(OPEN));
            let [high, low] = if level == b'1' { [result, off] } else { [off, result] };
            result = this.add(Gate::Select([inputs[1], high, low]));
        }
        this.outputs.extend(outputs.iter().map(|&bit| (bit, result)));
        Some(this)
    }

    /// Gives nothing unless all operators are bitwise, logical, `==`, `!=`, `?:`, `+` or `-`.
    pub fn of_operators(logic: &Logic<'_>) -> Option<Self> {
        let types = types(logic).filter(|_| logic.kind != LogicKind::Vague)?;
        let (mut this, mut inputs, mut stack) = (Self::default(), &logic.inputs[..], Vec::new());
        for (&term, (width, is_signed)) in logic.postfix.iter().zip(types) {
            let mut bits = match term {
                Postfix::Operand { len, is_signed: extends_sign } => {
                    let own = inputs.split_off(..=len)?;
                    let extension = if extends_sign && !is_signed { ZERO } else { own[len] };
                    let bit = |offset| if offset < len { own[offset] } else { extension };
                    (0..width).map(|offset| this.add(Gate::Bit(bit(offset)))).collect()
                }
                Postfix::Operator(kind, count) => {
                    let operands: Vec<Vec<usize>> = stack.split_off(stack.len() - count);
                    match (kind, &operands[..]) {
                        (Unary(operator), [only]) => this.unary(operator, only),
                        (Binary(operator), [left, right]) => this.binary(operator, left, right),
                        (_, [condition, high, low]) => {
                            let condition = this.reduce(Or, condition);
                            let select = |(&high, &low)| Gate::Select([condition, high, low]);
                            high.iter().zip(low).map(|pair| this.add(select(pair))).collect()
                        }
                        _ => return None,
                    }
                }
            };
            bits.resize_with(width, || this.add(Gate::Bit(ZERO)));
            stack.push(bits);
        }
        this.outputs.extend(logic.outputs.clone().zip(stack.pop()?));
        Some(this)
    }

    fn add(&mut self, gate: Gate) -> usize {
        self.gates.push(gate);
        self.gates.len() - 1
    }

    fn reduce(&mut self, operator: Operator, bits: &[usize]) -> usize {
        bits[1..].iter().fold(bits[0], |sum, &bit| self.add(Gate::Two(operator, sum, bit)))
    }

    fn unary(&mut self, operator: Operator, bits: &[usize]) -> Vec<usize> {
        let (reduction, is_inverted) = match operator {
            Not => return bits.iter().map(|&bit| self.add(Gate::Not(bit))).collect(),
            And | Nand => (And, operator == Nand),
            Xor | Xnor => (Xor, operator == Xnor),
            _ => (Or, operator != Or),
        };
        let reduced = self.reduce(reduction, bits);
        let inverse = self.add(Gate::Not(reduced));
        vec![if is_inverted { inverse } else { self.add(Gate::Not(inverse)) }]
    }

    fn binary(&mut self, operator: Operator, left: &[usize], right: &[usize]) -> Vec<usize> {
        let pairs = left.iter().copied().zip(right.iter().copied());
        match operator {
            LogicalAnd | LogicalOr => {
                let [left, right] = [left, right].map(|bits| self.reduce(Or, bits));
                self.binary(if operator == LogicalAnd { And } else { Or }, &[left], &[right])
            }
            Xnor | Equal | NotEqual => {
                let unequal = self.binary(Xor, left, right);
                let last = if operator == Equal { Nor } else { Or };
                self.unary(if operator == Xnor { Not } else { last }, &unequal)
            }
            Plus | Minus => {
                let first = if operator == Minus { ONE.into() } else { ZERO };
                let mut carry = self.add(Gate::Bit(first));
                let add = |(left, right)| {
                    let right = if operator == Minus { self.add(Gate::Not(right)) } else { right };
                    let [half, both] = [Xor, And].map(|it| self.add(Gate::Two(it, left, right)));
                    let [sum, passed] = [Xor, And].map(|it| self.add(Gate::Two(it, half, carry)));
                    carry = self.add(Gate::Two(Or, both, passed));
                    sum
                };
                pairs.map(add).collect()
            }
            _ => pairs.map(|(left, right)| self.add(Gate::Two(operator, left, right))).collect(),
        }
    }
}

/// The type of each term, by the standard's rules. No bit of a result depends on a higher bit of
/// an operand that takes its type, so the outermost has just the width that is asked for.
fn types(logic: &Logic<'_>) -> Option<Vec<WidthAndSign>> {
    // For each term, the term whose type it takes.
    let (mut types, mut leaders, mut stack) = (Vec::<WidthAndSign>::new(), Vec::new(), Vec::new());
    for (place, &term) in logic.postfix.iter().enumerate() {
        leaders.push(place);
        let own = match term {
            Postfix::Operand { len, is_signed } => (len, is_signed),
            Postfix::Operator(kind, count) => {
                let operands: Vec<usize> = stack.split_off(stack.len() - count);
                let followers = match kind {
                    Unary(Not) | Binary(And | Or | Xor | Xnor | Plus | Minus) => &operands[..],
                    Binary(Equal | NotEqual) => &operands[..],
                    Conditional => &operands[1..],
                    Unary(And | Nand | Or | Nor | Xor | Xnor | LogicalNot) => &[],
                    Binary(LogicalAnd | LogicalOr) => &[],
                    _ => return None,
                };
                let widest = followers.iter().map(|&follower| types[follower]);
                let common = widest.reduce(|a, b| (a.0.max(b.0), a.1 && b.1));
                if let Binary(Equal | NotEqual) = kind {
                    followers.iter().for_each(|&it| types[it] = common.unwrap_or_default());
                    (1, false)
                } else {
                    followers.iter().for_each(|&follower| leaders[follower] = place);
                    common.unwrap_or((1, false))
                }
            }
        };
        types.push(own);
        stack.push(place);
    }
    types.last_mut()?.0 = logic.outputs.len();
    (0..types.len()).rev().for_each(|place| types[place] = types[leaders[place]]);
    let bits: usize = types.iter().map(|&(width, _)| width).sum();
    (bits <= limits::WIDTH && types.iter().all(|&(width, _)| width > 0)).then_some(types)
}
