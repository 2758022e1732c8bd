//! What a backend implements, and the builder that it fills.
//!
//! Only the [`Backend`] trait's name and [`Backend::name`] are stable. The rest serves the backends
//! of this workspace and changes with them. `docs/reference/language.md` gives the grammar they all accept.

mod builder;
mod connections;
pub(crate) mod draft;
mod items;
pub(crate) mod lexical;
mod opaque;
mod shaped;
pub(crate) mod soft_keywords;
mod symbols;
mod syntax;
mod trees;

pub use crate::keywords::RESERVED_WORDS;
pub use crate::limits::NESTING;
pub use crate::model::names::Name;
pub use crate::model::segment::{DeclarationHead, Form, Modifiers, Tree};
pub use crate::read::{read_in_chunks, serial_time};
pub use builder::{Builder, PADDING};
pub use draft::LineFeeds;
pub use lexical::words;
pub use opaque::opaque_end;
pub use shaped::{Mark, ShapedInstances};
pub use soft_keywords::{SoftKeyword, may_be_soft_keyword, soft_keyword};
pub(crate) use syntax::{Cause, Fault};
pub use syntax::{Span, SyntaxError};

use crate::cpu::Cpu;

/// A way of parsing Verilog. Pass one to [`read`](crate::read).
pub trait Backend: Sync {
    /// The backend's short name, such as `hand`.
    fn name(&self) -> &'static str;

    /// The instructions with which its netlists are resolved, stored and written.
    #[doc(hidden)]
    fn cpu_in_use(&self) -> Cpu {
        Cpu::best()
    }

    /// Parses [`Builder::text`], a chunk of a file, as a sequence of items.
    ///
    /// A chunk starts between two items, in a module or outside one; a module's header and its
    /// `endmodule` are items like any other. The reader checks that they pair up.
    #[doc(hidden)]
    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError>;
}
