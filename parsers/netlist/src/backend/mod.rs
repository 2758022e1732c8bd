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
mod trees;

pub use crate::keywords::RESERVED_WORDS;
pub use crate::limits::NESTING;
pub use crate::model::names::Name;
pub use crate::model::segment::{DeclarationHead, Form, Modifiers, Tree};
pub use crate::read::{read_in_chunks, serial_time};
pub use builder::{Builder, PADDING};
pub use draft::LineFeeds;
pub use opaque::opaque_end;
pub use shaped::{Mark, ShapedInstances};
pub use soft_keywords::{SoftKeyword, may_be_soft_keyword, soft_keyword};

use std::borrow::Cow;

/// A way of parsing Verilog. Pass one to [`read`](crate::read).
pub trait Backend: Sync {
    /// The backend's short name, such as `hand`.
    fn name(&self) -> &'static str;

    /// Parses [`Builder::text`], a chunk of a file, as a sequence of items.
    ///
    /// A chunk starts between two items, in a module or outside one; a module's header and its
    /// `endmodule` are items like any other. The reader checks that they pair up.
    #[doc(hidden)]
    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError>;
}

/// A token's place in the chunk. That of an escaped name starts at its backslash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of `start..end`.
    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The offsets that it covers.
    #[inline(always)]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The first token that cannot continue the text. The reader words the message around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError(pub(crate) Box<Fault>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub at: usize,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Expected(Cow<'static, str>),
    TooDeep,
    TokenTooLong,
    GateWithoutTerminals,
}

impl SyntaxError {
    /// The token at `at`, or the end of the text, stands where `what` should: `"',' or ')'"`.
    #[cold]
    pub fn expected(at: usize, what: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Fault { at, cause: Cause::Expected(what.into()) }))
    }

    /// The bracket at `at` opens while [`NESTING`] others are open.
    #[cold]
    pub fn too_deep(at: usize) -> Self {
        Self(Box::new(Fault { at, cause: Cause::TooDeep }))
    }
}
