//! The general parser: one function for each production of the grammar in `docs/reference/language.md`.
//!
//! The commonest shapes, such as `.A(n1)`, are first tried as a whole against the kinds of the next
//! tokens. Each such short cut does exactly what the general code after it would do.

mod clauses;
mod declarations;
mod expressions;
mod instances;
mod steps;

use crate::keywords::Keyword;
use crate::operators;
use crate::scan::{Tokens, kind};
use gatebench_netlist::DataType;
use gatebench_netlist::backend::{Builder, Modifiers, SoftKeyword, SyntaxError, Tree};
use gatebench_netlist::cpu::Cpu;

type Parse<T = ()> = Result<T, SyntaxError>;

struct Parser<'a, 'b> {
    builder: &'b mut Builder<'a>,
    padded: &'a [u8],
    /// The brackets that are open.
    depth: usize,
    /// The operators whose last operand is still being read.
    pending: Vec<operators::Pending>,
    tokens: Tokens<'a>,
}

/// The most items in a row that the short cut is not offered, where it keeps declining.
const LONGEST_PAUSE: u32 = 15;

/// Parses the builder's text to its end. Between items, `short_cut` may read on from an offset; it
/// gives the offset that it came to.
#[inline(always)]
pub(crate) fn items(
    builder: &mut Builder<'_>,
    cpu: Cpu,
    mut short_cut: impl FnMut(&mut Builder<'_>, usize) -> usize,
) -> Parse {
    let padded = builder.padded_text();
    let (mut at, mut reached, mut pause) = (0, short_cut(builder, 0), 0);
    // Most chunks need no tokens at all.
    if builder.text()[reached..].trim_ascii_start().is_empty() {
        return Ok(());
    }
    let mut parser =
        Parser { builder, padded, depth: 0, pending: Vec::new(), tokens: Tokens::new(padded, cpu) };
    loop {
        pause = if reached > at { 0 } else { LONGEST_PAUSE.min(pause + 1) };
        parser.tokens.seek(reached);
        if !parser.some_items(pause.max(1))? {
            return Ok(());
        }
        at = parser.tokens.offset();
        reached = short_cut(parser.builder, at);
    }
}

impl Parser<'_, '_> {
    /// Says whether text may remain.
    #[inline(never)]
    fn some_items(&mut self, count: u32) -> Parse<bool> {
        for _ in 0..count {
            match self.tokens.kind(0) {
                kind::END => return Ok(false),
                b';' => {
                    let end = self.semicolon("';'")?;
                    self.builder.empty_item(end);
                }
                _ => self.item()?,
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn item(&mut self) -> Parse {
        const EXPECTED: &str = "a declaration, an instance, 'assign' or 'endmodule'";
        let attributes = self.attributes()?;
        let keyword = if self.at_name() {
            match self.soft_keyword() {
                None => return self.instantiation(attributes, false),
                Some(SoftKeyword::Logic) => Keyword::NetType(DataType::Logic),
                Some(SoftKeyword::Var) => Keyword::NetType(DataType::Var),
                Some(SoftKeyword::Kept) => Keyword::Kept,
            }
        } else {
            self.keyword().unwrap_or(Keyword::Other)
        };
        match keyword {
            Keyword::NetType(_) | Keyword::Direction(_) => self.declaration(attributes, keyword),
            Keyword::Gate => self.instantiation(attributes, true),
            Keyword::Assign => self.assign(attributes),
            Keyword::Defparam => self.defparam(attributes),
            Keyword::Parameter(kind) => self.parameter_declaration(attributes, kind),
            Keyword::Module => self.header(attributes),
            Keyword::EndModule if attributes.is_none() => self.end_module(),
            Keyword::Kept | Keyword::VariableType(_) => {
                let end = self.builder.opaque(self.tokens.offset(), attributes)?;
                self.tokens.seek(end);
                Ok(())
            }
            Keyword::EndModule => Err(self.expected("an item after the attributes")),
            _ => Err(self.expected(EXPECTED)),
        }
    }

    fn end_module(&mut self) -> Parse {
        let keyword = self.take();
        self.builder.end_module(keyword.end as usize);
        if self.accept(b':') {
            let label = self.name("the module's name")?;
            self.builder.empty_item(label.end as usize);
        }
        Ok(())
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
}
