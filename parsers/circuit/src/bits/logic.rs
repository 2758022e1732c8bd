//! What joins bits and is neither wiring nor an instance: operators, and whatever is not understood.

use super::{Bit, Lowerer, OPEN, Run, Size, ZERO};
use crate::constant::node_fingerprint;
use crate::error::Result;
use crate::fingerprint;
use gatebench_netlist::{Expr, ExprKind, Item, Operator};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicKind {
    /// It loads its inputs and drives its outputs.
    Operators,
    /// The same, but it may let go of its outputs.
    ThreeState,
    /// It may drive or load any of its bits.
    Vague,
    /// Kept text, which may drive or load the nets that it mentions.
    Text,
    /// A type of net that has a value without a driver.
    Pull,
    /// A type of net that resolves several drivers.
    Wired,
}

pub struct Logic<'a> {
    pub kind: LogicKind,
    /// Equal for equal functions of the inputs, whatever their nets are called.
    pub label: u64,
    pub inputs: Vec<Bit>,
    pub outputs: Range<Bit>,
    /// What it stands in.
    pub item: Item<'a>,
}

impl<'a> Lowerer<'_, 'a> {
    /// Makes logic of the bits from `start` on, and puts its `width` results in their place.
    pub fn make_logic(&mut self, kind: LogicKind, label: u64, start: usize, width: usize) -> Run {
        let (inputs, outputs) =
            (self.bits.split_off(start), self.next_bit..self.next_bit + width as Bit);
        self.next_bit = outputs.end;
        self.bits.extend(outputs.clone());
        let (extension, size) = match kind {
            LogicKind::Vague => (outputs.start, Size::Unknown),
            _ => (ZERO, Size::Elastic),
        };
        self.logic.push(Logic { kind, label, inputs, outputs, item: self.item });
        Run { start, len: width, extension, size }
    }

    pub(super) fn unknown_net(&mut self, bit: Bit) -> Run {
        self.bits.push(bit);
        self.make_logic(LogicKind::Vague, 0, self.bits.len() - 1, 1)
    }

    /// Lowers an expression whose outermost node is no wiring. A chain of operators is a deep tree,
    /// so this keeps a stack of its own.
    pub(super) fn operators(&mut self, expr: Expr<'a>, width: Option<usize>) -> Result<Run> {
        enum Step<'a> {
            Enter(Expr<'a>),
            Open(Expr<'a>),
            Leave(Expr<'a>, usize),
        }
        let (start, mut label, mut kind) = (self.bits.len(), 0, LogicKind::Operators);
        let (mut steps, mut widths) = (vec![Step::Open(expr)], Vec::new());
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(node) => match self.wiring(node)? {
                    Some(run) => {
                        if run.size == Size::Unknown {
                            kind = LogicKind::Vague;
                        }
                        label = fingerprint((label, run.len));
                        self.bits.push(run.extension);
                        self.within_limit(self.bits.len() - start)?;
                        widths.push(run.len);
                    }
                    None => steps.push(Step::Open(node)),
                },
                Step::Open(node) => {
                    label = fingerprint((label, node_fingerprint(node)));
                    steps.push(Step::Leave(node, widths.len()));
                    let first = steps.len();
                    steps.extend(node.operands().map(Step::Enter));
                    steps[first..].reverse();
                }
                Step::Leave(node, first) => {
                    let own = result_width(node, &widths[first..]);
                    if own.is_none() {
                        kind = LogicKind::Vague;
                    }
                    widths.truncate(first);
                    widths.push(own.unwrap_or(1));
                }
            }
        }
        if kind == LogicKind::Operators && self.bits[start..].contains(&OPEN) {
            kind = LogicKind::ThreeState;
        }
        let width = self.within_limit(width.unwrap_or(widths[0]).max(1))?;
        Ok(self.make_logic(kind, label, start, width))
    }
}

/// The width that an operator has by itself. Other nodes have none that is known.
fn result_width(node: Expr<'_>, operands: &[usize]) -> Option<usize> {
    use Operator::*;
    match node.kind() {
        ExprKind::Unary(Plus | Minus | Not)
        | ExprKind::Binary(
            Power | ShiftLeft | ShiftRight | ArithmeticShiftLeft | ArithmeticShiftRight,
        ) => operands.first().copied(),
        ExprKind::Binary(Plus | Minus | Multiply | Divide | Modulo | And | Or | Xor | Xnor) => {
            operands.iter().copied().max()
        }
        ExprKind::Unary(_) | ExprKind::Binary(_) => Some(1),
        ExprKind::Conditional | ExprKind::MinTypMax => operands[1..].iter().copied().max(),
        ExprKind::SystemName(name) if name == "$signed" || name == "$unsigned" => Some(0),
        ExprKind::Call if operands[0] == 0 => operands.get(1).copied(),
        _ => None,
    }
}
