//! The parts that several kinds of statement share.

use crate::patterns::Kind;
use crate::reader::{Parsed, Reader};
use gatebench_netlist::backend::{Form, Span, Tree};

impl Reader<'_, '_> {
    #[inline]
    pub fn attributes(&mut self) -> Parsed<Option<Tree>> {
        let mut first = None;
        while self.opens("(*")? {
            first = first.or(Some(self.list(Self::attribute)?));
            self.close("*)", "',' or '*)'")?;
        }
        Ok(first.map(|first| self.builder.branch(Form::Attributes, first)))
    }

    #[inline(never)]
    fn attribute(&mut self) -> Parsed<Tree> {
        let name = self.identifier()?;
        if self.accept("=") {
            self.expression()?;
        }
        Ok(self.builder.branch(Form::Named, name))
    }

    pub fn strength(&mut self) -> Parsed<Option<Tree>> {
        if !self.opens("(")? {
            return Ok(None);
        }
        let first = self.strength_word()?;
        if self.accept(",") {
            self.strength_word()?;
        }
        self.close(")", "')'")?;
        Ok(Some(self.builder.branch(Form::List, first)))
    }

    fn strength_word(&mut self) -> Parsed<Tree> {
        if !is_strength(self.peek().text) {
            return self.fail("a strength");
        }
        let word = self.take().span;
        Ok(self.builder.name(word))
    }

    pub fn delay(&mut self) -> Parsed<Option<Tree>> {
        if !self.accept("#") {
            return Ok(None);
        }
        let is_list = self.opens("(")?;
        let first = if is_list {
            self.rest_of_parentheses(Self::min_typ_max)
        } else {
            self.single_delay()
        }?;
        Ok(Some(self.builder.branch(Form::List, first)))
    }

    pub fn single_delay(&mut self) -> Parsed<Tree> {
        match self.peek().kind {
            Kind::Name => self.identifier(),
            Kind::Number => self.primary(),
            _ => self.fail("a name, a number or '('"),
        }
    }

    pub fn range(&mut self) -> Parsed<Option<Tree>> {
        if !self.sees("[") {
            return Ok(None);
        }
        let left;
        if let Some([Some(first), Some(second)]) = self.piece(|patterns| &mut patterns.range, b"]")
        {
            left = self.builder.number(first);
            self.builder.number(second);
            self.take();
        } else {
            self.opens("[")?;
            left = self.expression()?;
            self.expect(":", "':'")?;
            self.expression()?;
            self.close("]", "']'")?;
        }
        Ok(Some(self.builder.branch(Form::Range, left)))
    }

    /// The tree of what a piece captured as a value: a net and its bit, or a constant.
    pub fn plain_value(&mut self, [net, bit, constant]: [Option<Span>; 3]) -> Option<Tree> {
        let Some(net) = net else { return constant.map(|number| self.builder.number(number)) };
        let net = self.builder.name(net);
        let Some(bit) = bit else { return Some(net) };
        self.builder.number(bit);
        Some(self.builder.branch(Form::Index, net))
    }

    /// Reads `()` or `(content)`.
    pub fn in_parentheses(
        &mut self,
        content: fn(&mut Self) -> Parsed<Tree>,
    ) -> Parsed<Option<Tree>> {
        self.open_parenthesis()?;
        let value = if self.sees(")") { None } else { Some(content(self)?) };
        self.close(")", "')'").map(|()| value)
    }

    /// Reads a list and the `)` after it, and gives the first entry.
    #[inline]
    pub fn rest_of_parentheses<T>(
        &mut self,
        entry: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let first = self.list(entry)?;
        self.close(")", "',' or ')'").map(|()| first)
    }
}

pub(crate) fn is_strength(word: &[u8]) -> bool {
    match word {
        [stem @ .., b'0' | b'1'] => {
            matches!(stem, b"supply" | b"strong" | b"pull" | b"weak" | b"highz")
        }
        _ => matches!(word, b"small" | b"medium" | b"large"),
    }
}
