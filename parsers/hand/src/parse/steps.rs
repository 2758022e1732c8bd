//! Looking at single tokens, and stepping over them.

use super::{Parse, Parser};
use crate::keywords::{self, Keyword};
use crate::scan::kind;
use gatebench_netlist::backend::{NESTING, SoftKeyword, Span, SyntaxError, Tree, soft_keyword};

impl Parser<'_, '_> {
    #[inline(always)]
    pub(super) fn take(&mut self) -> Span {
        let span = self.tokens.span(0);
        self.tokens.advance(1);
        span
    }

    #[inline(always)]
    pub(super) fn accept(&mut self, kind: u8) -> bool {
        let found = self.tokens.kind(0) == kind;
        if found {
            self.tokens.advance(1);
        }
        found
    }

    pub(super) fn accept_equals(&mut self) -> bool {
        !self.spells(b"==") && self.accept(b'=')
    }

    pub(super) fn accept_keyword(&mut self, wanted: Keyword) -> bool {
        self.keyword() == Some(wanted) && self.accept(self.tokens.kind(0))
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, kind: u8, expected: &'static str) -> Parse {
        if self.accept(kind) { Ok(()) } else { Err(self.expected(expected)) }
    }

    /// Gives the offset after the `;`.
    #[inline(always)]
    pub(super) fn semicolon(&mut self, expected: &'static str) -> Parse<usize> {
        let end = self.tokens.offset() + 1;
        self.expect(b';', expected).map(|()| end)
    }

    #[inline(always)]
    pub(super) fn name(&mut self, expected: &'static str) -> Parse<Span> {
        if self.at_name() { Ok(self.take()) } else { Err(self.expected(expected)) }
    }

    #[inline]
    pub(super) fn name_leaf(&mut self, expected: &'static str) -> Parse<Tree> {
        self.name(expected).map(|name| self.builder.name(name))
    }

    /// Steps over an opening bracket that is `width` bytes long.
    #[inline(always)]
    pub(super) fn enter(&mut self, width: usize) -> Parse {
        if self.depth == NESTING {
            return Err(SyntaxError::too_deep(self.tokens.offset()));
        }
        self.depth += 1;
        self.tokens.advance(width);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn open_parenthesis(&mut self, expected: &'static str) -> Parse {
        if self.at_parenthesis() { self.enter(1) } else { Err(self.expected(expected)) }
    }

    #[inline(always)]
    pub(super) fn close(&mut self, bracket: u8, expected: &'static str) -> Parse {
        self.depth -= 1;
        self.expect(bracket, expected)
    }

    #[inline(always)]
    pub(super) fn at_name(&self) -> bool {
        self.tokens.kind(0) == kind::NAME
    }

    #[inline(always)]
    pub(super) fn at_attribute(&self) -> bool {
        self.tokens.are(b"(*") && self.spells(b"(*")
    }

    #[inline(always)]
    pub(super) fn at_parenthesis(&self) -> bool {
        self.tokens.kind(0) == b'(' && !self.at_attribute()
    }

    /// Whether the text at the current token starts with two bytes that have nothing between them.
    #[inline(always)]
    pub(super) fn spells(&self, pair: &[u8; 2]) -> bool {
        self.padded[self.tokens.offset()..].starts_with(pair)
    }

    #[inline(always)]
    pub(super) fn keyword(&self) -> Option<Keyword> {
        keywords::of_kind(self.tokens.kind(0))
    }

    /// What the current token means, if it is a word of SystemVerilog and no name here.
    #[inline(always)]
    pub(super) fn soft_keyword(&self) -> Option<SoftKeyword> {
        soft_keyword(self.builder.text(), self.tokens.span(0))
    }

    /// Reads entries with commas between them, and gives the first.
    #[inline(always)]
    pub(super) fn list<T>(&mut self, entry: impl Fn(&mut Self) -> Parse<T>) -> Parse<T> {
        let first = entry(self)?;
        while self.accept(b',') {
            entry(self)?;
        }
        Ok(first)
    }

    #[cold]
    pub(super) fn expected(&self, what: &'static str) -> SyntaxError {
        SyntaxError::expected(self.tokens.offset(), what)
    }
}
