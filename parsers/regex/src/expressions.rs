//! Nested expressions, which no regular expression can match: a precedence loop over tokens.
//!
//! Only brackets recurse, and their depth has a limit. Operators wait on a stack in the heap.

use crate::patterns::Kind;
use crate::reader::{Parsed, Pending, Reader};
use gatebench_netlist::Operator;
use gatebench_netlist::backend::{Form, Tree};

/// A `?` that has no `:` yet, which nothing but that `:` may end.
const BEFORE_COLON: u8 = 0;
const AFTER_COLON: u8 = 1;
const LOOSEST_BINARY: u8 = 2;
const UNARY: u8 = u8::MAX;

impl Reader<'_, '_> {
    pub fn min_typ_max(&mut self) -> Parsed<Tree> {
        let first = self.expression()?;
        if !self.accept(":") {
            return Ok(first);
        }
        self.expression()?;
        self.expect(":", "':'")?;
        self.expression()?;
        Ok(self.builder.branch(Form::MinTypMax, first))
    }

    #[inline(never)]
    pub fn expression(&mut self) -> Parsed<Tree> {
        let outer = self.pending.len();
        loop {
            while let Some(operator) = self.accept_as(unary_operator) {
                let first = self.attributes()?;
                self.pending.push(Pending {
                    form: Form::Unary(operator),
                    first,
                    precedence: UNARY,
                });
            }
            let operand = self.primary()?;
            let (form, precedence) = match self.accept_as(binary_operator) {
                Some((operator, precedence)) => (Form::Binary(operator), precedence),
                None if self.accept("?") => (Form::Conditional, BEFORE_COLON),
                None => {
                    let value = self.apply_pending(outer, AFTER_COLON, operand);
                    let Some(question) = self.pending[outer..].last_mut() else { return Ok(value) };
                    question.precedence = AFTER_COLON;
                    self.expect(":", "':'")?;
                    continue;
                }
            };
            let first = Some(self.apply_pending(outer, precedence.max(LOOSEST_BINARY), operand));
            self.attributes()?;
            self.pending.push(Pending { form, first, precedence });
        }
    }

    /// Completes the operators above `outer` that bind at least as tightly as `precedence`.
    fn apply_pending(&mut self, outer: usize, precedence: u8, mut operand: Tree) -> Tree {
        while self.pending.len() > outer
            && let Some(top) = self.pending.pop_if(|top| top.precedence >= precedence)
        {
            operand = self.builder.branch(top.form, top.first.unwrap_or(operand));
        }
        operand
    }

    pub fn primary(&mut self) -> Parsed<Tree> {
        let token = self.peek();
        let leaf = match token.kind {
            Kind::Number => self.builder.number(token.span),
            Kind::String => self.builder.string(token.span),
            Kind::SystemName => self.builder.system_name(token.span),
            Kind::Name => {
                let reference = self.reference()?;
                let is_call = self.attributes()?.is_some() || self.sees("(");
                return if is_call { self.call(reference) } else { Ok(reference) };
            }
            _ if self.opens("{")? => return self.rest_of_braces(),
            _ if self.opens("(")? => {
                let inner = self.min_typ_max()?;
                return self.close(")", "')'").map(|()| inner);
            }
            _ => return self.fail("an expression"),
        };
        self.take();
        if token.kind == Kind::SystemName && self.sees("(") { self.call(leaf) } else { Ok(leaf) }
    }

    fn call(&mut self, function: Tree) -> Parsed<Tree> {
        self.open_parenthesis()?;
        self.rest_of_parentheses(Self::expression)?;
        Ok(self.builder.branch(Form::Call, function))
    }

    pub fn target(&mut self) -> Parsed<Tree> {
        if self.opens("{")? { self.rest_of_braces() } else { self.reference() }
    }

    fn rest_of_braces(&mut self) -> Parsed<Tree> {
        let first = self.expression()?;
        if !self.opens("{")? {
            return self.rest_of_concatenation(first);
        }
        let first_part = self.expression()?;
        self.rest_of_concatenation(first_part)?;
        self.close("}", "'}'")?;
        Ok(self.builder.branch(Form::Replication, first))
    }

    fn rest_of_concatenation(&mut self, first: Tree) -> Parsed<Tree> {
        while self.accept(",") {
            self.expression()?;
        }
        self.close("}", "',' or '}'")?;
        Ok(self.builder.branch(Form::Concatenation, first))
    }

    pub fn reference(&mut self) -> Parsed<Tree> {
        let mut base = self.identifier()?;
        loop {
            let form = if self.accept(".") {
                self.identifier().map(|_| Form::Member)?
            } else if self.opens("[")? {
                self.rest_of_select()?
            } else {
                return Ok(base);
            };
            base = self.builder.branch(form, base);
        }
    }

    fn rest_of_select(&mut self) -> Parsed<Form> {
        self.expression()?;
        let part = self.accept_as(|mark| match mark {
            b":" => Some(Form::PartSelect),
            b"+:" => Some(Form::PartSelectUp),
            b"-:" => Some(Form::PartSelectDown),
            _ => None,
        });
        if part.is_some() {
            self.expression()?;
        }
        self.close("]", "']'").map(|()| part.unwrap_or(Form::Index))
    }

    pub fn identifier(&mut self) -> Parsed<Tree> {
        self.name().map(|name| self.builder.name(name))
    }
}

fn unary_operator(mark: &[u8]) -> Option<Operator> {
    match mark {
        b"!" => Some(Operator::LogicalNot),
        b"~" => Some(Operator::Not),
        b"~&" => Some(Operator::Nand),
        b"~|" => Some(Operator::Nor),
        b"+" | b"-" | b"&" | b"|" | b"^" | b"~^" | b"^~" => Some(binary_operator(mark)?.0),
        _ => None,
    }
}

/// The operator and its precedence.
fn binary_operator(mark: &[u8]) -> Option<(Operator, u8)> {
    Some(match mark {
        b"||" => (Operator::LogicalOr, LOOSEST_BINARY),
        b"&&" => (Operator::LogicalAnd, 3),
        b"|" => (Operator::Or, 4),
        b"^" => (Operator::Xor, 5),
        b"~^" | b"^~" => (Operator::Xnor, 5),
        b"&" => (Operator::And, 6),
        b"==" => (Operator::Equal, 7),
        b"!=" => (Operator::NotEqual, 7),
        b"===" => (Operator::CaseEqual, 7),
        b"!==" => (Operator::CaseNotEqual, 7),
        b"<" => (Operator::Less, 8),
        b"<=" => (Operator::LessOrEqual, 8),
        b">" => (Operator::Greater, 8),
        b">=" => (Operator::GreaterOrEqual, 8),
        b"<<" => (Operator::ShiftLeft, 9),
        b">>" => (Operator::ShiftRight, 9),
        b"<<<" => (Operator::ArithmeticShiftLeft, 9),
        b">>>" => (Operator::ArithmeticShiftRight, 9),
        b"+" => (Operator::Plus, 10),
        b"-" => (Operator::Minus, 10),
        b"*" => (Operator::Multiply, 11),
        b"/" => (Operator::Divide, 11),
        b"%" => (Operator::Modulo, 11),
        b"**" => (Operator::Power, 12),
        _ => return None,
    })
}
