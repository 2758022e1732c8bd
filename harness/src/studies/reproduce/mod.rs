//! `gatebench reproduce`: the published comparison, measured again and judged.

mod beside;
mod findings;
mod published;
mod schedule;
mod tables;

pub use self::schedule::{Schedule, expected_seconds};
use crate::report::document::Section;
use crate::store::{Reproduction, Results};

/// What a reproduction adds to its report.
pub fn sections(results: &Results, parts: &Reproduction) -> [Section; 3] {
    [
        Section::new("At full size", tables::blocks(results, parts)),
        Section::new("Published figures", beside::blocks(results, parts)),
        Section::new("Which findings hold", findings::blocks(results)),
    ]
}
