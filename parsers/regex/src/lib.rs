//! Reads gate-level Verilog with a statement splitter and a small set of regular expressions.
//!
//! The splitter cuts the text at each `;` and `endmodule`. A statement is then read piece by piece
//! with anchored matches: one match takes a whole connection, declared name, range or assignment.
//! What those cannot take (a nested expression, a rare clause, a mistake) is matched one token at a
//! time, with a count of depth and a precedence loop.
//!
//! ```
//! use gatebench_netlist::{Options, Source, read};
//! use gatebench_regex::Regex;
//!
//! let source = Source::bytes("top.v", "module top; INV u1 (.A(a), .Y(y)); endmodule");
//! let netlist = read(&Regex::default(), &[source], &Options::default())?;
//! assert_eq!(netlist.counts().connections, 2);
//! # Ok::<(), gatebench_netlist::Diagnostic>(())
//! ```

mod clauses;
mod declarations;
mod engines;
mod expressions;
mod instances;
mod patterns;
mod reader;
mod splitter;
mod statements;

use gatebench_netlist::Backend;
use gatebench_netlist::backend::{Builder, SyntaxError};
use patterns::Patterns;
use reader::Reader;
use splitter::Splitter;
use std::cell::RefCell;

thread_local! {
    /// Matching needs scratch space, and each thread has its own so that none waits for another.
    static MATCHERS: RefCell<(Splitter, Patterns)> = RefCell::new((Splitter::new(), Patterns::new()));
}

/// The `regex` backend.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Regex {}

impl Backend for Regex {
    fn name(&self) -> &'static str {
        "regex"
    }

    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
        MATCHERS.with_borrow_mut(|(splitter, patterns)| {
            let text = builder.text();
            let mut reader = Reader::new(builder, patterns);
            let (mut at, mut end) = (0, 0);
            while at < text.len() {
                // A kept item may end before the next cut or after it.
                if at >= end {
                    end = splitter.statement_end(text, at);
                }
                at = reader.statement(&text[..end], at)?;
            }
            Ok(())
        })
    }
}
