//! Attributes, strengths and delays, which several kinds of item share.

use super::{Parse, Parser};
use crate::scan::kind;
use gatebench_netlist::backend::{Form, Tree};

impl Parser<'_, '_> {
    /// All the `(* *)` that stand here, as one list.
    #[inline(always)]
    pub(super) fn attributes(&mut self) -> Parse<Option<Tree>> {
        if self.at_attribute() { self.attribute_list().map(Some) } else { Ok(None) }
    }

    #[inline(never)]
    fn attribute_list(&mut self) -> Parse<Tree> {
        let first = self.attribute_group()?;
        while self.at_attribute() {
            self.attribute_group()?;
        }
        Ok(self.builder.branch(Form::Attributes, first))
    }

    fn attribute_group(&mut self) -> Parse<Tree> {
        self.enter(2)?;
        let first = self.list(|parser| {
            let name = parser.name_leaf("an attribute's name")?;
            if parser.accept_equals() {
                parser.expression()?;
            }
            Ok(parser.builder.branch(Form::Named, name))
        })?;
        if !self.spells(b"*)") {
            return Err(self.expected("',' or '*)'"));
        }
        self.depth -= 1;
        self.tokens.advance(2);
        Ok(first)
    }

    #[inline(always)]
    pub(super) fn strength(&mut self) -> Parse<Option<Tree>> {
        if self.at_parenthesis() { self.strength_list().map(Some) } else { Ok(None) }
    }

    #[cold]
    fn strength_list(&mut self) -> Parse<Tree> {
        let word = |parser: &mut Self| match parser.keyword() {
            Some(keyword) if keyword.is_strength() => {
                let word = parser.take();
                Ok(parser.builder.name(word))
            }
            _ => Err(parser.expected("a strength, such as 'strong1'")),
        };
        self.enter(1)?;
        let first = word(self)?;
        if self.accept(b',') {
            word(self)?;
        }
        self.close(b')', "')'")?;
        Ok(self.builder.branch(Form::List, first))
    }

    #[inline(always)]
    pub(super) fn delay(&mut self) -> Parse<Option<Tree>> {
        if self.accept(b'#') { self.delay_values().map(Some) } else { Ok(None) }
    }

    /// What follows the `#` of a delay.
    pub(super) fn delay_values(&mut self) -> Parse<Tree> {
        let first = match self.tokens.kind(0) {
            kind::DIGITS | b'\'' => self.number()?,
            _ if self.at_parenthesis() => {
                self.enter(1)?;
                let first = self.list(Self::min_typ_max)?;
                self.close(b')', "an operator, ',' or ')'")?;
                first
            }
            _ => self.name_leaf("a number, a name or '('")?,
        };
        Ok(self.builder.branch(Form::List, first))
    }
}
