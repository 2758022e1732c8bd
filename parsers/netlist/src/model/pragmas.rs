//! How the comments that tools act on are stored.

use crate::diagnostic::Location;
use std::ops::Range;

/// The comments of one statement.
#[derive(Clone, Debug)]
pub(crate) struct Pragmas {
    /// One past the segment's last run for comments after all its statements.
    pub run: u32,
    pub entries: Range<u32>,
    /// Whole lines.
    pub before: Vec<u8>,
    /// Just before the `;`, and after it in the same line. Each comment has a space before it.
    pub closing: Vec<u8>,
    pub after: Vec<u8>,
    /// The whole statement, if some stand elsewhere inside it.
    pub verbatim: Option<Box<[u8]>>,
    pub inner_count: u32,
    pub count: u32,
    /// That of the first inside the statement, or else of the first.
    pub location: Location,
}
