//! The parser: one function for each production of the grammar in `docs/language.md`.
//!
//! The commonest shapes, such as `.A(n1)`, are first tried as a whole against the kinds of the next
//! tokens. Each such short cut does exactly what the general code after it would do.

mod declarations;
mod expressions;
mod instances;
mod operators;

use crate::keywords::{self, Keyword};
use crate::scan::{Scanner, Tokens, kind};
use gatebench_netlist::backend::{Builder, Form, Modifiers, NESTING, Span, SyntaxError, Tree};

type Parse<T = ()> = Result<T, SyntaxError>;

struct Parser<'a, 'b> {
    builder: &'b mut Builder<'a>,
    padded: &'a [u8],
    /// The brackets that are open.
    depth: usize,
    /// The operators whose last operand is still being read.
    pending: Vec<expressions::Pending>,
    tokens: Tokens<'a>,
}

/// Parses the builder's text to its end.
#[inline(never)]
pub(crate) fn items(builder: &mut Builder<'_>, scanner: Scanner) -> Parse {
    let padded = builder.padded_text();
    let mut parser = Parser {
        builder,
        padded,
        depth: 0,
        pending: Vec::new(),
        tokens: Tokens::new(padded, scanner),
    };
    loop {
        match parser.tokens.kind(0) {
            kind::END => return Ok(()),
            b';' => {
                let end = parser.semicolon("';'")?;
                parser.builder.empty_item(end);
            }
            _ => parser.item()?,
        }
    }
}

impl Parser<'_, '_> {
    #[inline(always)]
    fn item(&mut self) -> Parse {
        const EXPECTED: &str = "a declaration, an instance, 'assign' or 'endmodule'";
        let attributes = self.attributes()?;
        if self.at_name() {
            return self.instantiation(attributes, false);
        }
        let keyword = self.keyword().unwrap_or(Keyword::Other);
        match keyword {
            Keyword::NetType(_) | Keyword::Direction(_) => self.declaration(attributes, keyword),
            Keyword::Gate => self.instantiation(attributes, true),
            Keyword::Assign => self.assign(attributes),
            Keyword::Defparam => self.defparam(attributes),
            Keyword::Parameter(kind) => self.parameter_declaration(attributes, kind),
            Keyword::Module => self.header(attributes),
            Keyword::EndModule if attributes.is_none() => {
                let keyword = self.take();
                self.builder.end_module(keyword.end as usize);
                Ok(())
            }
            Keyword::Kept | Keyword::VariableType(_) => {
                let end = self.builder.opaque(self.tokens.offset(), attributes)?;
                self.tokens.advance_to(end);
                Ok(())
            }
            Keyword::EndModule => Err(self.expected("an item after the attributes")),
            _ => Err(self.expected(EXPECTED)),
        }
    }

    #[inline(never)]
    fn assign(&mut self, attributes: Option<Tree>) -> Parse {
        self.take();
        let (strength, parameters) = (self.strength()?, self.delay()?);
        self.builder.assignments(Modifiers { attributes, strength, parameters });
        let end = self.assignments(Self::target, Self::expression)?;
        self.builder.end_assign(end);
        Ok(())
    }

    #[inline(never)]
    fn defparam(&mut self, attributes: Option<Tree>) -> Parse {
        self.take();
        self.builder.assignments(Modifiers { attributes, ..Modifiers::default() });
        let end = self.assignments(Self::reference, Self::min_typ_max)?;
        self.builder.end_defparam(end);
        Ok(())
    }

    fn assignments(
        &mut self,
        target: fn(&mut Self) -> Parse<Tree>,
        value: fn(&mut Self) -> Parse<Tree>,
    ) -> Parse<usize> {
        loop {
            let target = target(self)?;
            if !self.accept_equals() {
                return Err(self.expected("'='"));
            }
            let value = value(self)?;
            self.builder.assignment(target, value);
            if !self.accept(b',') {
                return self.semicolon("an operator, ',' or ';'");
            }
        }
    }

    /// All the `(* *)` that stand here, as one list.
    #[inline(always)]
    fn attributes(&mut self) -> Parse<Option<Tree>> {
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
    fn strength(&mut self) -> Parse<Option<Tree>> {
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
    fn delay(&mut self) -> Parse<Option<Tree>> {
        if self.accept(b'#') { self.delay_values().map(Some) } else { Ok(None) }
    }

    /// What follows the `#` of a delay.
    fn delay_values(&mut self) -> Parse<Tree> {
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

    /// Reads entries with commas between them, and gives the first.
    #[inline(always)]
    fn list<T>(&mut self, entry: impl Fn(&mut Self) -> Parse<T>) -> Parse<T> {
        let first = entry(self)?;
        while self.accept(b',') {
            entry(self)?;
        }
        Ok(first)
    }
}

/// Steps over single tokens.
impl Parser<'_, '_> {
    #[inline(always)]
    fn take(&mut self) -> Span {
        let span = self.tokens.span(0);
        self.tokens.advance(1);
        span
    }

    #[inline(always)]
    fn accept(&mut self, kind: u8) -> bool {
        let found = self.tokens.kind(0) == kind;
        if found {
            self.tokens.advance(1);
        }
        found
    }

    fn accept_equals(&mut self) -> bool {
        !self.spells(b"==") && self.accept(b'=')
    }

    fn accept_keyword(&mut self, wanted: Keyword) -> bool {
        self.keyword() == Some(wanted) && self.accept(self.tokens.kind(0))
    }

    #[inline(always)]
    fn expect(&mut self, kind: u8, expected: &'static str) -> Parse {
        if self.accept(kind) { Ok(()) } else { Err(self.expected(expected)) }
    }

    /// Gives the offset after the `;`.
    #[inline(always)]
    fn semicolon(&mut self, expected: &'static str) -> Parse<usize> {
        let end = self.tokens.offset() + 1;
        self.expect(b';', expected).map(|()| end)
    }

    #[inline(always)]
    fn name(&mut self, expected: &'static str) -> Parse<Span> {
        if self.at_name() { Ok(self.take()) } else { Err(self.expected(expected)) }
    }

    #[inline]
    fn name_leaf(&mut self, expected: &'static str) -> Parse<Tree> {
        self.name(expected).map(|name| self.builder.name(name))
    }

    /// Steps over an opening bracket that is `width` bytes long.
    #[inline(always)]
    fn enter(&mut self, width: usize) -> Parse {
        if self.depth == NESTING {
            return Err(SyntaxError::too_deep(self.tokens.offset()));
        }
        self.depth += 1;
        self.tokens.advance(width);
        Ok(())
    }

    #[inline(always)]
    fn open_parenthesis(&mut self, expected: &'static str) -> Parse {
        if self.at_parenthesis() { self.enter(1) } else { Err(self.expected(expected)) }
    }

    #[inline(always)]
    fn close(&mut self, bracket: u8, expected: &'static str) -> Parse {
        self.depth -= 1;
        self.expect(bracket, expected)
    }

    #[inline(always)]
    fn at_name(&self) -> bool {
        self.tokens.kind(0) == kind::NAME
    }

    #[inline(always)]
    fn at_attribute(&self) -> bool {
        self.tokens.are(b"(*") && self.spells(b"(*")
    }

    #[inline(always)]
    fn at_parenthesis(&self) -> bool {
        self.tokens.kind(0) == b'(' && !self.at_attribute()
    }

    /// Whether the text at the current token starts with two bytes that have nothing between them.
    #[inline(always)]
    fn spells(&self, pair: &[u8; 2]) -> bool {
        self.padded[self.tokens.offset()..].starts_with(pair)
    }

    #[inline(always)]
    fn keyword(&self) -> Option<Keyword> {
        keywords::of_kind(self.tokens.kind(0))
    }

    #[cold]
    fn expected(&self, what: &'static str) -> SyntaxError {
        SyntaxError::expected(self.tokens.offset(), what)
    }
}
