//! The tables of a reproduction, and the published figures beside them.

use super::published::PUBLISHED;
use super::{projected, status, tools};
use crate::report::document::{Block, Cell, Table, Tone};
use crate::store::figures::{Figure, MEMORY, SECONDS, TEARDOWN};
use crate::store::{CorpusInfo, Reproduction, Results, Row, Workload};
use crate::units::{bytes, count, seconds, times};

/// The tool to which the published and the present times are both related.
const YARDSTICK: &str = "yosys";

pub fn tables(results: &Results, parts: &Reproduction) -> Vec<Block> {
    let common = parts.common.as_ref().filter(|&common| *common != parts.full);
    let roles = [
        ("In Design Compiler's layout", Some(&parts.full)),
        ("The same design in yosys's layout", Some(&parts.relaid)),
        ("The common size, at which the tools are compared", common),
    ];
    let groups = roles.into_iter().filter_map(|(role, name)| {
        let corpus = results.corpus(name?)?;
        let title =
            format!("{role}: {}, {} lines", bytes(corpus.bytes as f64), count(corpus.lines));
        Some(Block::Group { title, open: true, blocks: table(results, corpus) })
    });
    let key = "A figure marked ≈ is a projection from smaller sizes, and was not measured. \
        In yosys's layout it is that of the same design in Design Compiler's, so it leaves out what the layout costs.";
    [Block::text(key)].into_iter().chain(groups).collect()
}

fn table(results: &Results, corpus: &CorpusInfo) -> Vec<Block> {
    let reads = tools(results)
        .into_iter()
        .filter_map(|tool| results.row(tool, &corpus.name, Workload::Parse)?.median(SECONDS));
    let fastest = reads.reduce(f64::min);
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for tool in tools(results) {
        let row = |workload| results.row(tool, &corpus.name, workload);
        let skipped = |workload| results.study.skipped(tool, &corpus.name, workload);
        let cell = |workload, figure: Figure, show: fn(f64) -> String| {
            if row(workload).map_or(skipped(workload).is_some(), Row::hit_a_limit) {
                projected(results.projection(tool, corpus, workload, figure), show)
            } else {
                Cell::number(row(workload).and_then(|row| row.median(figure)), show)
            }
        };
        let read = row(Workload::Parse);
        let ratio = read.and_then(|row| Some(row.median(SECONDS)? / fastest?));
        rows.push(vec![
            Cell::text(tool),
            read.map_or(Cell::text("not run").toned(Tone::Muted), status),
            cell(Workload::Parse, SECONDS, seconds),
            Cell::number(ratio, times),
            cell(Workload::Write, SECONDS, seconds),
            cell(Workload::Parse, TEARDOWN, seconds),
            cell(Workload::Parse, MEMORY, bytes),
            Cell::number(
                read.and_then(|row| Some(row.samples.len() as f64).filter(|&n| n > 0.0)),
                |n| n.to_string(),
            ),
        ]);
        // What stops a tool from reading also stops it from writing.
        notes.extend([Workload::Parse, Workload::Write].into_iter().find_map(
            |workload| match row(workload) {
                Some(row) => Some(format!("{tool}, {workload}: {}", row.cause.as_ref()?)),
                None => {
                    Some(format!("{tool}, {workload}: not run, as {}.", skipped(workload)?.cause))
                }
            },
        ));
    }
    let shared = results.rows.iter().filter(|row| row.corpus == corpus.name && row.from_write);
    let shared: Vec<_> = shared.map(|row| row.tool.as_str()).collect();
    if !shared.is_empty() {
        notes.push(format!(
            "One process read and wrote, so memory covers both: {}.",
            shared.join(", ")
        ));
    }
    let read = |row: &[Cell]| row[2].value.unwrap_or(f64::MAX);
    rows.sort_by(|a, b| read(a).total_cmp(&read(b)));
    let titles = ["Tool", "Status", "Read", "To fastest", "Write", "Teardown", "Memory", "Runs"];
    vec![Block::Table(Table::new(&titles, rows)), Block::Notes(notes)]
}

/// A figure on the common corpus, from which all ratios between tools come.
pub fn at_common(results: &Results, tool: &str, workload: Workload, figure: Figure) -> Option<f64> {
    let common = results.study.reproduction.as_ref()?.common.as_ref()?;
    results.row(tool, common, workload)?.median(figure)
}

pub fn beside(results: &Results, parts: &Reproduction) -> Vec<Block> {
    let read = |tool: &str| at_common(results, tool, Workload::Parse, SECONDS);
    let here = |tool: &str| {
        let write = at_common(results, tool, Workload::Write, SECONDS);
        [
            Cell::text(tool),
            Cell::number(read(tool).zip(read(YARDSTICK)).map(|(own, other)| own / other), times),
            Cell::number(write.zip(read(tool)).map(|(write, read)| write / read), times),
        ]
    };
    let rows = PUBLISHED.tools.iter().map(|tool| {
        let write = match tool.write_at_least {
            Some(write) => {
                Cell::number(write / tool.read, |ratio| format!("over {}", times(ratio)))
            }
            None => Cell::number(tool.write.map(|write| write / tool.read), times),
        };
        let ratio = Cell::number(PUBLISHED.read(YARDSTICK).map(|other| tool.read / other), times);
        let there = [Cell::text(&tool.name), Cell::number(tool.read, seconds), ratio, write];
        there
            .map(|cell| cell.toned(Tone::Muted))
            .into_iter()
            .chain(here(&tool.counterpart))
            .collect()
    });
    let others = tools(results).into_iter().filter(|tool| PUBLISHED.read(tool).is_none());
    let others = others.map(|tool| [&[(); 4].map(|()| Cell::default())[..], &here(tool)].concat());
    let titles = [
        "Published",
        "Read there",
        "÷ yosys there",
        "Write ÷ read there",
        "Here",
        "÷ yosys here",
        "Write ÷ read here",
    ];
    let common = parts.common.as_ref().and_then(|name| results.corpus(name));
    let size = common.map(|corpus| format!("Our ratios are from {}.", bytes(corpus.bytes as f64)));
    let unread: Vec<_> = tools(results).into_iter().filter(|tool| read(tool).is_none()).collect();
    let unread = (common.is_some() && !unread.is_empty()).then(|| {
        format!("No ratios, for want of a finished read at that size: {}.", unread.join(", "))
    });
    let stand_in =
        "regex has the design of the author's parser, but is written in Rust.".to_owned();
    vec![
        Block::Warning(format!(
            "The published figures come from another machine and another netlist ({}, {} lines), so \
             only ratios can be compared. They are from {}.",
            bytes(PUBLISHED.bytes as f64),
            count(PUBLISHED.lines),
            PUBLISHED.source,
        )),
        Block::Table(Table::new(&titles, rows.chain(others).collect())),
        Block::Notes(size.into_iter().chain(unread).chain([stand_in]).collect()),
    ]
}
