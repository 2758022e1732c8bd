//! The spelling and the precedence of operators.

use gatebench_netlist::Operator::{self, *};
use gatebench_netlist::backend::{Form, Tree};

/// The longest operator that `text` starts with. `*)`, `+:` and `-:` are other tokens.
#[inline(always)]
pub(crate) fn at_start(text: &[u8]) -> Option<Operator> {
    /// For each byte, the operator that it is alone, and whether it can be the second of a token.
    static BYTES: [(Option<Operator>, bool); 256] = {
        let (mut all, mut index) = ([(None, false); 256], 0);
        while index < all.len() {
            let byte = index as u8;
            let goes_on =
                matches!(byte, b')' | b':' | b'<'..=b'>' | b'&' | b'|' | b'*' | b'^' | b'~');
            all[index] = (longest(&[byte]), goes_on);
            index += 1;
        }
        all
    };
    match *text {
        [first, second, ..] if !BYTES[usize::from(second)].1 => BYTES[usize::from(first)].0,
        _ => longest(text),
    }
}

const fn longest(text: &[u8]) -> Option<Operator> {
    Some(match text {
        [b'*', b')', ..] | [b'+' | b'-', b':', ..] => return None,
        [b'<', b'<', b'<', ..] => ArithmeticShiftLeft,
        [b'>', b'>', b'>', ..] => ArithmeticShiftRight,
        [b'=', b'=', b'=', ..] => CaseEqual,
        [b'!', b'=', b'=', ..] => CaseNotEqual,
        [b'<', b'<', ..] => ShiftLeft,
        [b'>', b'>', ..] => ShiftRight,
        [b'<', b'=', ..] => LessOrEqual,
        [b'>', b'=', ..] => GreaterOrEqual,
        [b'=', b'=', ..] => Equal,
        [b'!', b'=', ..] => NotEqual,
        [b'&', b'&', ..] => LogicalAnd,
        [b'|', b'|', ..] => LogicalOr,
        [b'*', b'*', ..] => Power,
        [b'~', b'&', ..] => Nand,
        [b'~', b'|', ..] => Nor,
        [b'~', b'^', ..] | [b'^', b'~', ..] => Xnor,
        [b'+', ..] => Plus,
        [b'-', ..] => Minus,
        [b'*', ..] => Multiply,
        [b'/', b'*', ..] => return None,
        [b'/', ..] => Divide,
        [b'%', ..] => Modulo,
        [b'~', ..] => Not,
        [b'!', ..] => LogicalNot,
        [b'&', ..] => And,
        [b'|', ..] => Or,
        [b'^', ..] => Xor,
        [b'<', ..] => Less,
        [b'>', ..] => Greater,
        _ => return None,
    })
}

#[inline]
pub(crate) fn is_unary(operator: Operator) -> bool {
    matches!(operator, Plus | Minus | LogicalNot | Not | And | Nand | Or | Nor | Xor | Xnor)
}

/// Below that of every binary operator.
pub(crate) const CONDITIONAL: u8 = 0;
/// Above that of every binary operator.
pub(crate) const UNARY: u8 = u8::MAX;

/// How tightly the operator binds, if it takes two operands.
#[inline]
pub(crate) fn binary_precedence(operator: Operator) -> Option<u8> {
    Some(match operator {
        Power => 11,
        Multiply | Divide | Modulo => 10,
        Plus | Minus => 9,
        ShiftLeft | ShiftRight | ArithmeticShiftLeft | ArithmeticShiftRight => 8,
        Less | LessOrEqual | Greater | GreaterOrEqual => 7,
        Equal | NotEqual | CaseEqual | CaseNotEqual => 6,
        And => 5,
        Xor | Xnor => 4,
        Or => 3,
        LogicalAnd => 2,
        LogicalOr => 1,
        _ => return None,
    })
}

/// An operator that waits for an operand.
pub(crate) enum Pending {
    /// `first` is its first child, unless that will be the operand itself.
    Last { form: Form, precedence: u8, first: Option<Tree> },
    /// A `?` whose `:` is still to come.
    Question { condition: Tree },
}
