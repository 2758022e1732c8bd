//! Reads gate-level Verilog with LALR(1) tables from lalrpop, over a lexer from logos.
//!
//! ```
//! use gatebench_lalr::Lalr;
//! use gatebench_netlist::{Options, Source, read};
//!
//! let source = Source::bytes("top.v", "module top; INV u1 (.A(a), .Y(y)); endmodule");
//! let netlist = read(&Lalr::default(), &[source], &Options::default())?;
//! assert_eq!(netlist.counts().connections, 2);
//! # Ok::<(), gatebench_netlist::Diagnostic>(())
//! ```

mod expected;
mod lexer;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar
);

use gatebench_netlist::Backend;
use gatebench_netlist::backend::{Builder, SyntaxError};
use lalrpop_util::ParseError;

/// The `lalr` backend.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lalr {}

impl Backend for Lalr {
    fn name(&self) -> &'static str {
        "lalr"
    }

    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
        let text = builder.text();
        let parsed = grammar::ItemsParser::new().parse(builder, lexer::Lexer::new(text));
        parsed.map_err(|error| match error {
            ParseError::User { error } => error,
            ParseError::UnrecognizedToken { token: (at, ..), expected } => {
                SyntaxError::expected(at as usize, expected::in_words(&expected))
            }
            ParseError::UnrecognizedEof { expected, .. } => {
                SyntaxError::expected(text.len(), expected::in_words(&expected))
            }
            ParseError::InvalidToken { location: at }
            | ParseError::ExtraToken { token: (at, ..) } => {
                SyntaxError::expected(at as usize, expected::ITEM)
            }
        })
    }
}
