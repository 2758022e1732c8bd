//! From expressions that are more than wiring to logic.

use super::{Bit, Logic, LogicKind, Lowerer, OPEN, Postfix, Run, Size, ZERO};
use crate::constant::is_select;
use crate::error::Result;
use crate::fingerprint;
use gatebench_netlist::{Expr, ExprKind, Operator};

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
        let (postfix, item) = (Vec::new(), self.item);
        self.logic.push(Logic { kind, label, inputs, outputs, postfix, item });
        Run { start, len: width, extension, size, is_signed: false }
    }

    /// Puts one bit in place of those from `start` on, whose number is not known.
    pub(super) fn vague(&mut self, start: usize, label: u64) -> Run {
        self.make_logic(LogicKind::Vague, label, start, 1)
    }

    /// What a node depends on beside its operands' bits. A select goes by the ranges of its base.
    fn label_of(&self, node: Expr<'a>) -> u64 {
        let bases = std::iter::successors(Some(node).filter(|&it| is_select(it)), |&select| {
            select.operands().next().filter(|_| is_select(select))
        });
        let (parameters, own) = (&self.unit.parameters, self.unit.parameters.of_node(node));
        match bases.take(crate::limits::CONSTANT_DEPTH).last().map(Expr::kind) {
            Some(ExprKind::Net(net)) => fingerprint((own, self.layout.of(net).1)),
            Some(ExprKind::Name(name)) => fingerprint((own, parameters.fingerprint_of(name))),
            _ => own,
        }
    }

    /// Lowers an expression whose outermost node is no wiring. A chain of operators is a deep tree,
    /// so this keeps a stack of its own.
    pub(super) fn operators(&mut self, expr: Expr<'a>, width: usize) -> Result<Run> {
        enum LoweringStep<'a> {
            Enter(Expr<'a>),
            Open(Expr<'a>),
            Leave(Expr<'a>, usize),
        }
        let (start, mut label, mut kind) = (self.bits.len(), 0, LogicKind::Operators);
        let (mut steps, mut widths, mut postfix) =
            (vec![LoweringStep::Open(expr)], Vec::new(), Vec::new());
        while let Some(step) = steps.pop() {
            match step {
                LoweringStep::Enter(node) => match self.wiring(node)? {
                    Some(run) => {
                        if run.size == Size::Unknown {
                            kind = LogicKind::Vague;
                        }
                        label = fingerprint((label, run.len, run.is_signed));
                        self.bits.push(run.extension);
                        self.within_limit(self.bits.len() - start)?;
                        widths.push(run.len);
                        postfix.push(Postfix::Operand { len: run.len, is_signed: run.is_signed });
                    }
                    None => steps.push(LoweringStep::Open(node)),
                },
                LoweringStep::Open(node) if node.kind() == ExprKind::Member => {
                    label = fingerprint((label, self.unit.parameters.written(node)));
                    steps.push(LoweringStep::Leave(node, widths.len()));
                }
                LoweringStep::Open(node) => {
                    label = fingerprint((label, self.label_of(node)));
                    steps.push(LoweringStep::Leave(node, widths.len()));
                    let first = steps.len();
                    steps.extend(node.operands().map(LoweringStep::Enter));
                    steps[first..].reverse();
                }
                LoweringStep::Leave(node, first) => {
                    let own = result_width(node, &widths[first..]);
                    if own.is_none() {
                        kind = LogicKind::Vague;
                    }
                    postfix.push(Postfix::Operator(node.kind(), widths.len() - first));
                    widths.truncate(first);
                    widths.push(own.unwrap_or(1));
                }
            }
        }
        if kind == LogicKind::Operators && self.bits[start..].contains(&OPEN) {
            kind = LogicKind::ThreeState;
        }
        let width = self.within_limit(if width == 0 { widths[0].max(1) } else { width })?;
        let run = self.make_logic(kind, label, start, width);
        self.logic.last_mut().expect("one was made").postfix = postfix;
        Ok(run)
    }
}

/// The width that an operator has by itself. Other nodes have none that is known.
pub fn result_width(node: Expr<'_>, operands: &[usize]) -> Option<usize> {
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
