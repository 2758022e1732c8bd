//! Instances of cells and gates, and their connections.

use crate::clauses::is_strength;
use crate::patterns::Kind;
use crate::reader::{Parsed, Reader};
use gatebench_netlist::backend::{Form, Modifiers, Span, Tree};

impl Reader<'_, '_> {
    #[inline(never)]
    pub fn instances(&mut self, attributes: Option<Tree>, is_gate: bool) -> Parsed<usize> {
        let cell = self.take().span;
        let mut modifiers = Modifiers { attributes, ..Modifiers::default() };
        let mut plain_name = self.plain_instance_name();
        if plain_name.is_none() {
            // Any other `(` opens the connections of an instance without a name.
            if self.sees("(") && is_strength(self.peek_second().text) {
                modifiers.strength = self.strength()?;
            }
            modifiers.parameters = self.overrides()?;
        }
        self.builder.instantiation(cell, is_gate, modifiers);
        self.list(|reader| {
            match plain_name.take().or_else(|| reader.plain_instance_name()) {
                Some(name) => reader.builder.instance(name, None),
                None => reader.other_instance_name()?,
            }
            reader.connections()
        })?;
        self.end_of_list().inspect(|&end| self.builder.end_instantiation(end))
    }

    fn plain_instance_name(&mut self) -> Option<Span> {
        self.piece(|patterns| &mut patterns.instance, b"(")?[0]
    }

    fn other_instance_name(&mut self) -> Parsed {
        let first = self.peek();
        let (name, range) = match first.kind {
            Kind::Name => (self.take().span, self.range()?),
            _ if self.sees("(") => (Span { end: first.span.start, ..first.span }, None),
            _ => return self.fail("a name"),
        };
        self.builder.instance(name, range);
        Ok(())
    }

    fn overrides(&mut self) -> Parsed<Option<Tree>> {
        if !self.accept("#") {
            return Ok(None);
        }
        let first = if !self.opens("(")? {
            Some(self.single_delay()?)
        } else if self.sees(")") {
            self.close(")", "')'").map(|()| None)?
        } else {
            let entry = if self.sees(".") { Self::named_override } else { Self::min_typ_max };
            Some(self.rest_of_parentheses(entry)?)
        };
        Ok(first.map(|first| self.builder.branch(Form::List, first)))
    }

    fn named_override(&mut self) -> Parsed<Tree> {
        self.expect(".", "'.'")?;
        let name = self.identifier()?;
        self.in_parentheses(Self::min_typ_max)?;
        Ok(self.builder.branch(Form::Named, name))
    }

    #[inline(never)]
    fn connections(&mut self) -> Parsed {
        self.open_parenthesis()?;
        // The first connection decides whether they all go by name.
        let mut by_name = None;
        self.rest_of_parentheses(|reader| {
            if by_name != Some(false)
                && let Some([pin, value @ ..]) = reader.piece(|patterns| &mut patterns.pin, b",)")
            {
                by_name = Some(true);
                reader.connect_plain(pin, value);
            } else if by_name != Some(true)
                && let Some(value) = reader.piece(|patterns| &mut patterns.terminal, b",)")
            {
                by_name = Some(false);
                reader.connect_plain(None, value);
            } else if by_name.is_some() || !reader.sees(")") {
                by_name = Some(reader.other_connection(by_name)?);
            }
            Ok(())
        })
    }

    #[inline]
    fn connect_plain(&mut self, pin: Option<Span>, value: [Option<Span>; 3]) {
        match value {
            [Some(net), None, _] => self.builder.connect_net(pin, net),
            [Some(net), Some(bit), _] => self.builder.connect_bit(pin, net, bit),
            _ => {
                let constant = self.plain_value(value);
                self.builder.connect(pin, None, constant);
            }
        }
    }

    /// Reads any connection, and says whether it goes by name.
    #[inline(never)]
    fn other_connection(&mut self, by_name: Option<bool>) -> Parsed<bool> {
        let attributes = self.attributes()?;
        let (pin, value) = if by_name.unwrap_or_else(|| self.sees(".")) {
            self.expect(".", "'.'")?;
            if self.accept_wildcard() {
                self.builder.connect_wildcard(attributes);
                return Ok(true);
            }
            let pin = self.name()?;
            if self.sees(",") || self.sees(")") {
                (Some(pin), Some(self.builder.name(pin)))
            } else {
                (Some(pin), self.in_parentheses(Self::expression)?)
            }
        } else if self.sees(",") || self.sees(")") {
            (None, None)
        } else {
            (None, Some(self.expression()?))
        };
        self.builder.connect(pin, attributes, value);
        Ok(pin.is_some())
    }
}
