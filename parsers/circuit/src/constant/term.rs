//! Operators on integers, as IEEE 1364-2005 sections 5.4 and 5.5 define them.
//!
//! The width and sign of an expression come from all its operands and from its place, and are then
//! handed down to each operator. So a term is first built, and then worked out in a type.

use super::number::Number;
use gatebench_netlist::Operator::{self, *};

/// The widest type in which operators are worked out: both its signs fit in an `i128`.
const WIDEST: usize = 126;

#[derive(Clone, Copy)]
struct Type {
    width: usize,
    is_signed: bool,
}

impl Type {
    fn common(self, other: Self) -> Self {
        Self { width: self.width.max(other.width), is_signed: self.is_signed && other.is_signed }
    }

    fn wrap(self, value: i128) -> i128 {
        let unused = i128::BITS as usize - self.width;
        let top = value << unused;
        if self.is_signed { top >> unused } else { (top as u128 >> unused) as i128 }
    }
}

pub struct Term {
    /// The type that it has by itself.
    own: Type,
    node: Operation,
}

enum Operation {
    /// A number, or anything else whose type does not depend on its place.
    Leaf(Number),
    Unary(Operator, Box<Term>),
    Binary(Operator, Box<[Term; 2]>),
    /// A shift or a power, with its amount.
    Scaled(Operator, Box<Term>, u32),
}

impl Term {
    pub fn leaf(number: Number) -> Self {
        let own = Type { width: number.digits.len(), is_signed: number.is_signed };
        Self { own, node: Operation::Leaf(number) }
    }

    fn truth(is_true: bool) -> Self {
        Self::leaf(Number::of_value(is_true.into(), 1, false))
    }

    pub fn unary(operator: Operator, operand: Self) -> Option<Self> {
        Some(match operator {
            Plus | Minus | Not => {
                Self { own: operand.own, node: Operation::Unary(operator, Box::new(operand)) }
            }
            LogicalNot => Self::truth(operand.integer()? == 0),
            _ => return None,
        })
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Option<Self> {
        let common = left.own.common(right.own);
        let order = || Some(left.at(common, &mut false)?.cmp(&right.at(common, &mut false)?));
        Some(match operator {
            Plus | Minus | Multiply | Divide | Modulo | And | Or | Xor | Xnor => {
                Self { own: common, node: Operation::Binary(operator, Box::new([left, right])) }
            }
            Power | ShiftLeft | ShiftRight | ArithmeticShiftLeft | ArithmeticShiftRight => {
                let amount = right.integer()?.try_into().ok()?;
                Self { own: left.own, node: Operation::Scaled(operator, Box::new(left), amount) }
            }
            LogicalAnd => Self::truth(left.integer()? != 0 && right.integer()? != 0),
            LogicalOr => Self::truth(left.integer()? != 0 || right.integer()? != 0),
            Less => Self::truth(order()?.is_lt()),
            LessOrEqual => Self::truth(order()?.is_le()),
            Greater => Self::truth(order()?.is_gt()),
            GreaterOrEqual => Self::truth(order()?.is_ge()),
            Equal | CaseEqual => Self::truth(order()?.is_eq()),
            NotEqual | CaseNotEqual => Self::truth(order()?.is_ne()),
            _ => return None,
        })
    }

    /// The branch of a `?:` that is taken. The other still has a say in the type.
    pub fn chosen(self, other: &Self) -> Self {
        Self { own: self.own.common(other.own), node: Operation::Unary(Plus, Box::new(self)) }
    }

    pub fn integer(&self) -> Option<i128> {
        self.at(self.own, &mut false)
    }

    /// Its value in a place of `width` bits; 0 stands for a place where it keeps its own width.
    /// If the width is not known, there is a value only if every place gives the same.
    pub fn number(self, width: Option<usize>) -> Option<Number> {
        if let Operation::Leaf(number) = self.node {
            return Some(number);
        }
        let known = width.filter(|&width| width <= WIDEST);
        let place = Type { width: self.own.width.max(known.unwrap_or(0)), ..self.own };
        let mut depends_on_width = false;
        let value = self.at(place, &mut depends_on_width)?;
        let number = Number::of_value(value, place.width, place.is_signed);
        (known.is_some() || !depends_on_width).then_some(number)
    }

    fn at(&self, place: Type, depends_on_width: &mut bool) -> Option<i128> {
        if !(1..=WIDEST).contains(&place.width) {
            return None;
        }
        let exact = match &self.node {
            Operation::Leaf(number) if number.is_signed && !place.is_signed => {
                Type { is_signed: false, ..self.own }.wrap(number.wide_integer()?)
            }
            Operation::Leaf(number) => number.wide_integer()?,
            Operation::Unary(operator, operand) => {
                match (operator, operand.at(place, depends_on_width)?) {
                    (Minus, value) => -value,
                    (Not, value) => !value,
                    (_, value) => value,
                }
            }
            Operation::Binary(operator, operands) => {
                let left = operands[0].at(place, depends_on_width)?;
                let right = operands[1].at(place, depends_on_width)?;
                match operator {
                    Plus => left + right,
                    Minus => left - right,
                    Multiply => left.checked_mul(right)?,
                    Divide => left.checked_div(right)?,
                    Modulo => left.checked_rem(right)?,
                    And => left & right,
                    Or => left | right,
                    Xor => left ^ right,
                    _ => !(left ^ right),
                }
            }
            Operation::Scaled(operator, operand, amount) => {
                let value = operand.at(place, depends_on_width)?;
                match operator {
                    Power => value.checked_pow(*amount)?,
                    ArithmeticShiftRight => value.checked_shr(*amount)?,
                    ShiftRight => {
                        *depends_on_width |= value < 0;
                        Type { is_signed: false, ..place }.wrap(value).checked_shr(*amount)?
                    }
                    _ => value.checked_mul(2i128.checked_pow(*amount)?)?,
                }
            }
        };
        let wrapped = place.wrap(exact);
        *depends_on_width |= wrapped != exact;
        Some(wrapped)
    }
}
