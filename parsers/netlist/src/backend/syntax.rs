//! Places in a chunk, and what a backend found wrong at one.

use std::borrow::Cow;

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

    /// The bracket at `at` opens while [`NESTING`](super::NESTING) others are open.
    #[cold]
    pub fn too_deep(at: usize) -> Self {
        Self(Box::new(Fault { at, cause: Cause::TooDeep }))
    }
}
