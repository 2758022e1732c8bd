//! The parameters of a module, and the constant expressions that read them.

use super::number::Number;
use super::span::Span;
use super::term::Term;
use super::value::Value;
use crate::{fingerprint, limits};
use bstr::BStr;
use gatebench_netlist::{DataType, Declaration, Expr, ExprKind, Operator, Range};
use hashbrown::HashMap;

struct Parameter {
    value: Value,
    /// Of its typed value, and of the range that a select of it goes by.
    fingerprint: u64,
}

/// The parameters of a module, with the values that one of its instances gives them.
#[derive(Default)]
pub struct Parameters<'a> {
    by_name: HashMap<&'a BStr, Parameter>,
    /// Whether a value reads something other than an earlier parameter.
    pub reads_unknown_name: bool,
}

impl<'a> Parameters<'a> {
    /// Adds a parameter with the value that it is `given`, or else its own, in the type that it states.
    pub fn declare(&mut self, declaration: Declaration<'a>, given: Option<&Value>) {
        let own = declaration.value().filter(|_| given.is_none());
        let bounds = declaration.range().into_iter().flat_map(|range| [range.left, range.right]);
        self.reads_unknown_name |= bounds.clone().chain(own).flat_map(nodes).any(
            |node| matches!(node.kind(), ExprKind::Name(name) if !self.by_name.contains_key(name)),
        );
        let bounds: Vec<Value> = bounds.map(|bound| self.value(bound).canonical()).collect();
        let value = self.converted(declaration, given).unwrap_or_else(|| {
            let value = (given, own.map(|own| self.written(own)));
            let kind = (declaration.data_type(), declaration.is_signed());
            Value::Other(fingerprint((value, kind, &bounds)))
        });
        let fingerprint = fingerprint((value.typed(), bounds));
        self.by_name.insert(declaration.name(), Parameter { value, fingerprint });
    }

    /// Adds a name whose value is not known, but depends only on what `label` sums up.
    pub fn declare_unknown(&mut self, name: &'a BStr, label: u64) {
        let parameter = Parameter { value: Value::Other(label), fingerprint: label };
        self.by_name.entry(name).or_insert(parameter);
    }

    fn converted(&self, declaration: Declaration<'a>, given: Option<&Value>) -> Option<Value> {
        let (width, is_signed) = match (declaration.data_type(), declaration.range()) {
            (Some(DataType::Integer), _) => (Some(32), true),
            (Some(DataType::Time), _) => (Some(64), false),
            (_, Some(range)) => (Some(self.span(range)?.len()), declaration.is_signed()),
            _ => (None, declaration.is_signed()),
        };
        let width = width.map(|width| width as usize);
        if width > Some(limits::WIDTH) {
            return None;
        }
        let own = || self.known(declaration.value()?, Some(width.unwrap_or(0)));
        let value = given.cloned().or_else(own)?;
        if matches!(declaration.data_type(), Some(DataType::Real | DataType::Realtime)) {
            return Some(Value::Real(value.real()?.to_bits()));
        }
        Some(match (value, width) {
            (value @ (Value::Real(_) | Value::String(_)), None) if !is_signed => value,
            (value, Some(width)) => Value::Number(value.number()?.resized(width, is_signed)),
            (value, None) => {
                let number = value.number()?;
                let (width, is_sized) = (number.digits.len(), number.is_sized);
                let is_signed = is_signed || number.is_signed;
                Value::Number(Number { is_sized, ..number.resized(width, is_signed) })
            }
        })
    }

    pub fn get(&self, name: &BStr) -> Option<&Value> {
        self.by_name.get(name).map(|parameter| &parameter.value)
    }

    /// Equal for two parameters if no expression can tell them apart.
    pub fn fingerprint_of(&self, name: &BStr) -> Option<u64> {
        self.by_name.get(name).map(|parameter| parameter.fingerprint)
    }

    pub fn fingerprint_of_all(&self) -> u64 {
        let each = self.by_name.iter().map(|(name, it)| fingerprint((name, it.fingerprint)));
        each.fold(0, u64::wrapping_add)
    }

    /// The fingerprint of `expr` as it is written, with the parameters that it reads.
    pub fn written(&self, expr: Expr<'_>) -> u64 {
        nodes(expr).fold(0, |sum, node| fingerprint((sum, self.of_node(node))))
    }

    /// As [`node_fingerprint`], with the value of a parameter.
    pub fn of_node(&self, node: Expr<'_>) -> u64 {
        match node.kind() {
            ExprKind::Name(name) => fingerprint((name, self.fingerprint_of(name))),
            _ => node_fingerprint(node),
        }
    }

    /// The value of `expr` in a place of unknown type.
    pub fn value(&self, expr: Expr<'_>) -> Value {
        self.known(expr, None).unwrap_or_else(|| Value::Other(self.written(expr)))
    }

    /// The value of `expr`, if it is a constant that can be worked out. See [`Term::number`] for `width`.
    pub fn known(&self, expr: Expr<'_>, width: Option<usize>) -> Option<Value> {
        self.literal(expr).or_else(|| match self.term(expr, limits::CONSTANT_DEPTH) {
            Some(term) => term.number(width).map(Value::Number),
            None => Some(Value::Real(self.real(expr, limits::CONSTANT_DEPTH)?.to_bits())),
        })
    }

    /// The value of an index, a bound or a count.
    #[inline]
    pub fn integer(&self, expr: Expr<'_>) -> Option<i64> {
        match expr.kind() {
            ExprKind::Number(text) if text.len() < 18 && text.iter().all(u8::is_ascii_digit) => {
                Some(text.iter().fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0')))
            }
            _ => self.known(expr, Some(0))?.number()?.integer(),
        }
    }

    pub fn span(&self, range: Range<'_>) -> Option<Span> {
        Some(Span { left: self.integer(range.left)?, right: self.integer(range.right)? })
    }

    fn literal(&self, expr: Expr<'_>) -> Option<Value> {
        match expr.kind() {
            ExprKind::Number(text) => Number::parse(text).map(Value::Number).or_else(|| {
                let is_real = text.iter().any(|byte| b".eE".contains(byte));
                let real: f64 = text.to_string().replace('_', "").parse().ok()?;
                (is_real && real.is_finite()).then_some(Value::Real(real.to_bits()))
            }),
            ExprKind::String(text) => Some(Value::String(text.to_owned())),
            ExprKind::Name(name) => {
                self.get(name).filter(|value| !matches!(value, Value::Other(_))).cloned()
            }
            _ => None,
        }
    }

    fn term(&self, expr: Expr<'_>, depth: usize) -> Option<Term> {
        let depth = depth.checked_sub(1)?;
        let operand = |index| self.term(expr.operands().nth(index)?, depth);
        let part = |part| self.term(part, depth)?.number(Some(0));
        Some(Term::leaf(match expr.kind() {
            ExprKind::Unary(operator) => return Term::unary(operator, operand(0)?),
            ExprKind::Binary(operator) => return Term::binary(operator, operand(0)?, operand(1)?),
            ExprKind::Conditional => {
                let taken = if operand(0)?.integer()? != 0 { 1 } else { 2 };
                return Some(operand(taken)?.chosen(&operand(3 - taken)?));
            }
            ExprKind::Concatenation => Number::joined(expr.operands().map(part))?,
            ExprKind::Replication => {
                let count = operand(0)?.integer()?.try_into().ok()?;
                operand(1)?.number(Some(0))?.repeated(count)?
            }
            ExprKind::Call
                if expr.operands().next()?.kind() == ExprKind::SystemName("$clog2".into()) =>
            {
                let count = u64::try_from(operand(1)?.integer()?).ok()?;
                Number::of_integer(count.checked_next_power_of_two()?.ilog2() as i32)
            }
            _ => self.literal(expr)?.number()?,
        }))
    }

    /// Gives nothing where integers meet under an operator, since tools convert those at different times.
    fn real(&self, expr: Expr<'_>, depth: usize) -> Option<f64> {
        let depth = depth.checked_sub(1)?;
        let operand = |index| expr.operands().nth(index);
        let operator = match expr.kind() {
            ExprKind::Unary(Operator::Minus) => return Some(-self.real(operand(0)?, depth)?),
            ExprKind::Binary(operator) => operator,
            _ => return self.literal(expr).filter(|value| value.number().is_none())?.real(),
        };
        let operands = [operand(0)?, operand(1)?];
        let reals = operands.map(|operand| self.real(operand, depth));
        reals[0].or(reals[1])?;
        let [left, right] =
            [0, 1].map(|at| reals[at].or_else(|| self.literal(operands[at])?.real()));
        match operator {
            Operator::Plus => Some(left? + right?),
            Operator::Minus => Some(left? - right?),
            Operator::Multiply => Some(left? * right?),
            Operator::Divide => Some(left? / right?),
            _ => None,
        }
    }
}

pub fn is_select(expr: Expr<'_>) -> bool {
    use ExprKind::{Index, PartSelect, PartSelectDown, PartSelectUp};
    matches!(expr.kind(), Index | PartSelect | PartSelectUp | PartSelectDown)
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
fn node_fingerprint(node: Expr<'_>) -> u64 {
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
