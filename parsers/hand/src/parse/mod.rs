//! The parser: one function for each production of the grammar in `docs/language.md`.
//!
//! The commonest shapes, such as `.A(n1)`, are first tried as a whole against the kinds of the next
//! tokens. Each such short cut does exactly what the general code after it would do.

mod clauses;
mod declarations;
mod expressions;
mod instances;
mod operators;
mod steps;

use crate::keywords::Keyword;
use crate::scan::{Scanner, Tokens, kind};
use gatebench_netlist::DataType;
use gatebench_netlist::backend::{Builder, Modifiers, SoftKeyword, SyntaxError, Tree};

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
                self.tokens.advance_to(end);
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
