//! `gatebench reproduce`: the published comparison, measured again and judged.

mod beside;
mod findings;
mod published;
mod schedule;
mod tables;

pub use self::schedule::{Schedule, expected_seconds};
use crate::report::document::Section;
use crate::store::{Reproduction, Results};
use crate::tools::Tool;

/// The published tools, an older yosys if there is one, and the fastest of the others.
pub const TOOLS: [&str; 13] = [
    "hand",
    "hand@all",
    "lalr",
    "regex",
    "hand-python",
    "python-regex",
    "yosys",
    "yosys-system",
    "yosys-defer",
    "pyverilog",
    "slang",
    "opensta",
    "dc",
];

/// Without `setup`, `yosys` is the one on `PATH` too.
pub fn drop_repeated_yosys(tools: &mut Vec<Tool>) {
    let version = tools.iter().find(|tool| tool.name == "yosys").map(|tool| tool.info().version);
    tools.retain(|tool| tool.name != "yosys-system" || Some(tool.info().version) != version);
}

/// What a reproduction adds to its report.
pub fn sections(results: &Results, parts: &Reproduction) -> [Section; 3] {
    [
        Section::new("At full size", tables::blocks(results, parts)),
        Section::new("Published figures", beside::blocks(results, parts)),
        Section::new("Which findings hold", findings::blocks(results)),
    ]
}
