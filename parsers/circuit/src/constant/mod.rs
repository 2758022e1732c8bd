//! The values of constant expressions and of parameters.

mod number;

pub use number::{Number, ONE, OPEN, UNKNOWN, ZERO};

use crate::{fingerprint, limits};
use bstr::{BStr, BString};
use gatebench_netlist::{Expr, ExprKind, Operator, Range};
use hashbrown::HashMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(Number),
    /// The bits of an `f64`.
    Real(u64),
    /// As it was spelled, with its quotes.
    String(BString),
    /// The fingerprint of an expression that could not be worked out.
    Other(u64),
}

impl Value {
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(number.clone()),
            Self::String(text) => Some(Number::of_bytes(&text[1..text.len() - 1])),
            _ => None,
        }
    }

    fn real(&self) -> Option<f64> {
        match self {
            Self::Real(bits) => Some(f64::from_bits(*bits)),
            _ => Some(self.number()?.integer()? as f64),
        }
    }

    /// One form for all spellings of the same value.
    pub fn canonical(&self) -> Self {
        match (self, self.number(), self.real()) {
            (_, Some(number), _) => Self::Number(number.shortest()),
            (_, _, Some(real)) if real == (real as i64) as f64 => {
                Self::Number(Number::of_integer(real as i64).shortest())
            }
            (other, ..) => other.clone(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Real(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::String(text) => text.fmt(f),
            Self::Other(_) => f.write_str("an expression"),
        }
    }
}

/// The bounds of a range, worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub left: i64,
    pub right: i64,
}

impl Span {
    pub fn len(self) -> u64 {
        self.left.abs_diff(self.right).saturating_add(1)
    }

    /// How far `index` lies from the right end, if it lies within.
    #[inline]
    pub fn offset(self, index: i64) -> Option<u64> {
        let within = self.left.min(self.right)..=self.left.max(self.right);
        within.contains(&index).then(|| index.abs_diff(self.right))
    }

    pub fn index(self, offset: u64) -> i64 {
        match self.left >= self.right {
            true => self.right.wrapping_add_unsigned(offset),
            false => self.right.wrapping_sub_unsigned(offset),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}:{}]", self.left, self.right)
    }
}

/// The parameters of a module, with the values that one of its instances gives them.
#[derive(Default)]
pub struct Parameters<'a>(pub HashMap<&'a BStr, Value>);

impl Parameters<'_> {
    pub fn value(&self, expr: Expr<'_>) -> Value {
        self.known(expr).unwrap_or_else(|| {
            let of_node = |node: Expr<'_>| match node.kind() {
                ExprKind::Name(name) => fingerprint((name, self.0.get(name))),
                _ => node_fingerprint(node),
            };
            Value::Other(nodes(expr).fold(0, |sum, node| fingerprint((sum, of_node(node)))))
        })
    }

    pub fn known(&self, expr: Expr<'_>) -> Option<Value> {
        self.evaluate(expr, limits::CONSTANT_DEPTH)
    }

    #[inline]
    pub fn integer(&self, expr: Expr<'_>) -> Option<i64> {
        match expr.kind() {
            ExprKind::Number(text) if text.len() < 18 && text.iter().all(u8::is_ascii_digit) => {
                Some(text.iter().fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0')))
            }
            _ => self.known(expr)?.number()?.integer(),
        }
    }

    pub fn span(&self, range: Range<'_>) -> Option<Span> {
        Some(Span { left: self.integer(range.left)?, right: self.integer(range.right)? })
    }

    fn evaluate(&self, expr: Expr<'_>, depth: usize) -> Option<Value> {
        let depth = depth.checked_sub(1)?;
        let operand = |index| self.evaluate(expr.operands().nth(index)?, depth);
        let integer = |index| operand(index)?.number()?.integer();
        let number = match expr.kind() {
            ExprKind::Number(text) => match Number::parse(text) {
                Some(number) => number,
                None => {
                    let real: f64 = text.to_string().replace('_', "").parse().ok()?;
                    return real.is_finite().then_some(Value::Real(real.to_bits()));
                }
            },
            ExprKind::String(text) => return Some(Value::String(text.to_owned())),
            ExprKind::Name(name) => {
                return self.0.get(name).filter(|value| !matches!(value, Value::Other(_))).cloned();
            }
            ExprKind::Unary(operator) => return unary(operator, operand(0)?),
            ExprKind::Binary(operator) => return binary(operator, &operand(0)?, &operand(1)?),
            ExprKind::Conditional => return operand(if integer(0)? != 0 { 1 } else { 2 }),
            ExprKind::Concatenation => {
                Number::joined(expr.operands().map(|part| self.evaluate(part, depth)?.number()))?
            }
            ExprKind::Replication => {
                operand(1)?.number()?.repeated(integer(0)?.try_into().ok()?)?
            }
            ExprKind::Call
                if expr.operands().next()?.kind() == ExprKind::SystemName("$clog2".into()) =>
            {
                let count = u64::try_from(integer(1)?).ok()?;
                Number::of_integer(count.checked_next_power_of_two()?.ilog2().into())
            }
            _ => return None,
        };
        Some(Value::Number(number))
    }
}

fn unary(operator: Operator, operand: Value) -> Option<Value> {
    let number = match (operator, &operand) {
        (Operator::Plus, _) => return Some(operand),
        (Operator::Minus, Value::Real(_)) => {
            return Some(Value::Real((-operand.real()?).to_bits()));
        }
        (Operator::Minus, _) => Number::of_integer(operand.number()?.integer()?.checked_neg()?),
        (Operator::LogicalNot, _) => Number::of_integer((operand.number()?.integer()? == 0).into()),
        (Operator::Not, _) => operand.number()?.inverted(),
        _ => return None,
    };
    Some(Value::Number(number))
}

fn binary(operator: Operator, left: &Value, right: &Value) -> Option<Value> {
    use Operator::*;
    if matches!(left, Value::Real(_)) || matches!(right, Value::Real(_)) {
        let (left, right) = (left.real()?, right.real()?);
        let real = match operator {
            Plus => left + right,
            Minus => left - right,
            Multiply => left * right,
            Divide => left / right,
            _ => return None,
        };
        return Some(Value::Real(real.to_bits()));
    }
    let (left, right) = (left.number()?.integer()?, right.number()?.integer()?);
    let exponent = u32::try_from(right).ok();
    let integer = match operator {
        Plus => left.checked_add(right)?,
        Minus => left.checked_sub(right)?,
        Multiply => left.checked_mul(right)?,
        Divide => left.checked_div(right)?,
        Modulo => left.checked_rem(right)?,
        Power => left.checked_pow(exponent?)?,
        ShiftLeft | ArithmeticShiftLeft => left.checked_mul(2i64.checked_pow(exponent?)?)?,
        ShiftRight | ArithmeticShiftRight if left >= 0 => left.checked_shr(exponent?)?,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        LogicalAnd => (left != 0 && right != 0).into(),
        LogicalOr => (left != 0 || right != 0).into(),
        Less => (left < right).into(),
        LessOrEqual => (left <= right).into(),
        Greater => (left > right).into(),
        GreaterOrEqual => (left >= right).into(),
        Equal | CaseEqual => (left == right).into(),
        NotEqual | CaseNotEqual => (left != right).into(),
        _ => return None,
    };
    Some(Value::Number(Number::of_integer(integer)))
}

/// An expression and all below it, without recursion.
pub fn nodes(expr: Expr<'_>) -> impl Iterator<Item = Expr<'_>> {
    let (mut next, mut waiting) = (Some(expr), Vec::new());
    std::iter::from_fn(move || {
        let node = next.take().or_else(|| waiting.pop())?;
        waiting.extend(node.operands());
        Some(node)
    })
}

/// Tells one node from another, whatever its operands are.
pub fn node_fingerprint(node: Expr<'_>) -> u64 {
    let (text, operator) = match node.kind() {
        ExprKind::Net(net) => (Some(net.name()), None),
        ExprKind::Name(text)
        | ExprKind::SystemName(text)
        | ExprKind::Number(text)
        | ExprKind::String(text) => (Some(text), None),
        ExprKind::Unary(operator) | ExprKind::Binary(operator) => (None, Some(operator)),
        _ => (None, None),
    };
    fingerprint((std::mem::discriminant(&node.kind()), text, operator, node.operands().count()))
}
