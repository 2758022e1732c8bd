//! Expressions. Only brackets recurse; operators wait on a stack, so a chain may be of any length.

use super::{Parse, Parser};
use crate::number;
use crate::operators::{self, CONDITIONAL, Pending, UNARY};
use crate::scan::kind;
use gatebench_netlist::Operator;
use gatebench_netlist::backend::{Form, Span, Tree};

const EXPRESSION: &str = "an expression";

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn expression(&mut self) -> Parse<Tree> {
        let floor = self.pending.len();
        loop {
            while let Some(operator) =
                self.operator().filter(|&operator| operators::is_unary(operator))
            {
                self.tokens.advance(operator.symbol().len());
                let first = self.attributes()?;
                self.pending.push(Pending::Last {
                    form: Form::Unary(operator),
                    precedence: UNARY,
                    first,
                });
            }
            let operand = self.primary()?;
            if let Some(operator) = self.operator()
                && let Some(precedence) = operators::binary_precedence(operator)
            {
                let first = Some(self.reduce(floor, precedence, operand));
                self.pending.push(Pending::Last {
                    form: Form::Binary(operator),
                    precedence,
                    first,
                });
                self.tokens.advance(operator.symbol().len());
                self.attributes()?;
            } else if self.accept(b'?') {
                let condition = self.reduce(floor, CONDITIONAL + 1, operand);
                self.pending.push(Pending::Question { condition });
                self.attributes()?;
            } else {
                let value = self.reduce(floor, CONDITIONAL, operand);
                let Some(&Pending::Question { condition }) = self.pending[floor..].last() else {
                    return Ok(value);
                };
                self.expect(b':', "an operator or ':'")?;
                self.pending.pop();
                self.pending.push(Pending::Last {
                    form: Form::Conditional,
                    precedence: CONDITIONAL,
                    first: Some(condition),
                });
            }
        }
    }

    /// Completes the waiting operators that bind at least as tightly as `minimum`.
    #[inline]
    fn reduce(&mut self, floor: usize, minimum: u8, mut operand: Tree) -> Tree {
        while let Some(&Pending::Last { form, precedence, first }) = self.pending[floor..].last()
            && precedence >= minimum
        {
            self.pending.pop();
            operand = self.builder.branch(form, first.unwrap_or(operand));
        }
        operand
    }

    #[inline(always)]
    fn operator(&self) -> Option<Operator> {
        operators::at_start(&self.padded[self.tokens.offset()..])
    }

    pub(super) fn min_typ_max(&mut self) -> Parse<Tree> {
        let first = self.expression()?;
        if !self.accept(b':') {
            return Ok(first);
        }
        self.expression()?;
        self.expect(b':', "an operator or ':'")?;
        self.expression()?;
        Ok(self.builder.branch(Form::MinTypMax, first))
    }

    #[inline(always)]
    fn primary(&mut self) -> Parse<Tree> {
        match self.tokens.kind(0) {
            kind::NAME => {
                let reference = self.reference()?;
                if self.tokens.kind(0) != b'(' {
                    return Ok(reference);
                }
                self.attributes()?;
                self.call(reference)
            }
            kind::DIGITS | b'\'' => self.number(),
            b'{' => self.concatenation(),
            b'"' => {
                let string = self.take();
                Ok(self.builder.string(string))
            }
            b'$' if self.tokens.span(0).range().len() > 1 => {
                let name = self.take();
                let function = self.builder.system_name(name);
                if self.at_parenthesis() { self.call(function) } else { Ok(function) }
            }
            _ => {
                self.open_parenthesis(EXPRESSION)?;
                let inner = self.min_typ_max()?;
                self.close(b')', "an operator or ')'")?;
                Ok(inner)
            }
        }
    }

    #[cold]
    fn call(&mut self, function: Tree) -> Parse<Tree> {
        self.open_parenthesis("'('")?;
        self.list(Self::expression)?;
        self.close(b')', "an operator, ',' or ')'")?;
        Ok(self.builder.branch(Form::Call, function))
    }

    pub(super) fn number(&mut self) -> Parse<Tree> {
        let start = self.tokens.offset();
        let end = number::end(self.padded, start).ok_or_else(|| self.expected(EXPRESSION))?;
        self.tokens.advance_to(end);
        Ok(self.builder.number(Span::new(start, end)))
    }

    /// What may stand on the left of an `assign`, or in a port list.
    pub(super) fn target(&mut self) -> Parse<Tree> {
        if self.tokens.kind(0) == b'{' { self.concatenation() } else { self.reference() }
    }

    #[inline]
    pub(super) fn reference(&mut self) -> Parse<Tree> {
        let mut base = self.name_leaf("a name")?;
        loop {
            let form = match self.tokens.kind(0) {
                b'[' => self.select()?,
                b'.' => {
                    self.take();
                    self.name_leaf("a name")?;
                    Form::Member
                }
                _ => return Ok(base),
            };
            base = self.builder.branch(form, base);
        }
    }

    fn select(&mut self) -> Parse<Form> {
        self.enter(1)?;
        self.expression()?;
        let (form, width) = match self.tokens.kind(0) {
            b':' => (Form::PartSelect, 1),
            b'+' if self.spells(b"+:") => (Form::PartSelectUp, 2),
            b'-' if self.spells(b"-:") => (Form::PartSelectDown, 2),
            _ => return self.close(b']', "an operator, ':' or ']'").map(|()| Form::Index),
        };
        self.tokens.advance(width);
        self.expression()?;
        self.close(b']', "an operator or ']'").map(|()| form)
    }

    #[inline(never)]
    fn concatenation(&mut self) -> Parse<Tree> {
        self.enter(1)?;
        let first = self.expression()?;
        if self.tokens.kind(0) == b'{' {
            self.enter(1)?;
            let part = self.expression()?;
            self.remaining_parts(part)?;
            self.close(b'}', "'}'")?;
            return Ok(self.builder.branch(Form::Replication, first));
        }
        self.remaining_parts(first)
    }

    fn remaining_parts(&mut self, first: Tree) -> Parse<Tree> {
        while self.accept(b',') {
            self.expression()?;
        }
        self.close(b'}', "an operator, ',' or '}'")?;
        Ok(self.builder.branch(Form::Concatenation, first))
    }
}
