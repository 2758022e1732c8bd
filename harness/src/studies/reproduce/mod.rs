//! `gatebench reproduce`: the published comparison, measured again and judged.

mod beside;
mod findings;
mod published;
mod schedule;

pub use self::schedule::{Coverage, Timetable};
use crate::report::document::Section;
use crate::report::ranking::Ranking;
use crate::store::{Reproduction, Results};
use crate::tools::Tool;

/// It is there for its slow writer, which a small size shows.
pub const OLDER_YOSYS: &str = "yosys-system";
/// The published tools, an older yosys if there is one, and the fastest of the others.
pub const TOOLS: [&str; 13] = [
    "hand",
    "hand@all",
    "lalr",
    "regex",
    "hand-python",
    "python-regex",
    "yosys",
    OLDER_YOSYS,
    "pyverilog",
    "sverilogparse",
    "slang",
    "opensta",
    "dc",
];

/// Without `setup`, `yosys` is the one on `PATH` too.
pub fn drop_repeated_yosys(tools: &mut Vec<Tool>) {
    let version = tools.iter().find(|tool| tool.name == "yosys").map(|tool| tool.info().version);
    tools.retain(|tool| tool.name != OLDER_YOSYS || Some(tool.info().version) != version);
}

/// What the report of a reproduction opens with.
pub fn sections(results: &Results, parts: &Reproduction, rankings: &[Ranking]) -> [Section; 2] {
    [
        Section::new("", beside::blocks(results, parts, rankings)),
        Section::new("Which findings hold", findings::blocks(results, parts)),
    ]
}
