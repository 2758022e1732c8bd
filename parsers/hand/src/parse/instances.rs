//! Instantiations and their connections: most of any netlist.

use super::{Parse, Parser};
use crate::keywords::{self, Keyword};
use gatebench_netlist::backend::{Form, Modifiers, Span, Tree};

impl Parser<'_, '_> {
    #[inline(always)]
    pub(super) fn instantiation(&mut self, attributes: Option<Tree>, primitive: bool) -> Parse {
        let cell = self.take();
        let mut modifiers = Modifiers { attributes, ..Modifiers::default() };
        if self.tokens.kind(0) == b'('
            && keywords::of_kind(self.tokens.kind(1)).is_some_and(Keyword::is_strength)
        {
            modifiers.strength = self.strength()?;
        }
        if self.tokens.kind(0) == b'#' {
            modifiers.parameters = self.overrides()?;
        }
        self.builder.instantiation(cell, primitive, modifiers);
        loop {
            self.instance()?;
            if !self.accept(b',') {
                break;
            }
        }
        let end = self.semicolon("';' or ','")?;
        self.builder.end_instantiation(end);
        Ok(())
    }

    #[inline(never)]
    fn overrides(&mut self) -> Parse<Option<Tree>> {
        self.take();
        if !self.tokens.are(b"(.") && !self.tokens.are(b"()") {
            return self.delay_values().map(Some);
        }
        self.enter(1)?;
        let first =
            (self.tokens.kind(0) == b'.').then(|| self.list(Self::named_override)).transpose()?;
        self.close(b')', "',' or ')'")?;
        Ok(first.map(|first| self.builder.branch(Form::List, first)))
    }

    fn named_override(&mut self) -> Parse<Tree> {
        self.expect(b'.', "'.' and a parameter name")?;
        let name = self.name_leaf("a parameter name")?;
        self.parenthesised(Self::min_typ_max)?;
        Ok(self.builder.branch(Form::Named, name))
    }

    #[inline(always)]
    fn instance(&mut self) -> Parse {
        if self.at_name() {
            let name = self.take();
            let range = self.range()?;
            self.builder.instance(name, range);
            self.open_parenthesis("'('")?;
        } else {
            let at = self.tokens.offset();
            self.open_parenthesis("an instance name or '('")?;
            self.builder.instance(Span::new(at, at), None);
        }
        if self.tokens.kind(0) != b')' {
            let attributes = self.attributes()?;
            if self.tokens.kind(0) == b'.' {
                self.named_connections(attributes)?;
            } else {
                self.positional_connections(attributes)?;
            }
        }
        self.close(b')', "',' or ')'")
    }

    #[inline(always)]
    fn named_connections(&mut self, mut attributes: Option<Tree>) -> Parse {
        loop {
            if attributes.is_none() && self.tokens.are(b".a(a)") {
                self.builder.connect_net(Some(self.tokens.span(1)), self.tokens.span(3));
                self.tokens.advance(5);
            } else {
                self.named_connection(attributes)?;
            }
            if !self.accept(b',') {
                return Ok(());
            }
            attributes = self.attributes()?;
        }
    }

    #[inline(never)]
    fn named_connection(&mut self, attributes: Option<Tree>) -> Parse {
        if attributes.is_none() && self.tokens.are(b".a(a[0])") && self.is_decimal(5) {
            self.builder.connect_bit(
                Some(self.tokens.span(1)),
                self.tokens.span(3),
                self.tokens.span(5),
            );
            self.tokens.advance(8);
        } else if self.spells(b".*") {
            self.tokens.advance(2);
            self.builder.connect_wildcard(attributes);
        } else {
            self.expect(b'.', "'.' and a pin name")?;
            let pin = self.name("a pin name")?;
            let value = match self.tokens.kind(0) {
                b',' | b')' => Some(self.builder.name(pin)),
                _ => self.parenthesised(Self::expression)?,
            };
            self.builder.connect(Some(pin), attributes, value);
        }
        Ok(())
    }

    #[inline(never)]
    fn positional_connections(&mut self, mut attributes: Option<Tree>) -> Parse {
        loop {
            let is_bare = self.tokens.are(b"a,") | self.tokens.are(b"a)");
            if attributes.is_none() && is_bare {
                let net = self.take();
                self.builder.connect_net(None, net);
            } else {
                let is_empty = matches!(self.tokens.kind(0), b',' | b')');
                let value = (!is_empty).then(|| self.expression()).transpose()?;
                self.builder.connect(None, attributes, value);
            }
            if !self.accept(b',') {
                return Ok(());
            }
            attributes = self.attributes()?;
        }
    }

    /// `.name(value)` or `.name()`.
    pub(super) fn named_value(
        &mut self,
        value: fn(&mut Self) -> Parse<Tree>,
    ) -> Parse<(Span, Option<Tree>)> {
        self.expect(b'.', "'.' and a pin name")?;
        Ok((self.name("a pin name")?, self.parenthesised(value)?))
    }

    fn parenthesised(&mut self, value: fn(&mut Self) -> Parse<Tree>) -> Parse<Option<Tree>> {
        self.open_parenthesis("'('")?;
        let value = (self.tokens.kind(0) != b')').then(|| value(self)).transpose()?;
        self.close(b')', "')'")?;
        Ok(value)
    }

    #[inline(always)]
    fn is_decimal(&self, ahead: usize) -> bool {
        self.padded[self.tokens.span(ahead).range()].iter().all(u8::is_ascii_digit)
    }
}
