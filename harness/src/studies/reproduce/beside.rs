//! The published figures beside ours, as ratios.

use super::published::PUBLISHED;
use crate::report::content::cells::tools;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::store::figures::{Figure, SECONDS};
use crate::store::{Reproduction, Results, Workload};
use crate::support::units::{bytes, count, seconds, times};

/// The tool to which the published and the present times are both related.
const YARDSTICK: &str = "yosys";

/// A figure on the common corpus, from which all ratios between tools come.
pub fn at_common(results: &Results, tool: &str, workload: Workload, figure: Figure) -> Option<f64> {
    let common = results.study.reproduction.as_ref()?.common.as_ref()?;
    results.median(tool, common, workload, figure)
}

pub fn blocks(results: &Results, parts: &Reproduction) -> Vec<Block> {
    let read = |tool: &str| at_common(results, tool, Workload::Parse, SECONDS);
    let here = |tool: &str| {
        let write = at_common(results, tool, Workload::Write, SECONDS);
        [
            Cell::text(tool),
            Cell::number(read(tool).zip(read(YARDSTICK)).map(|(own, other)| own / other), times),
            Cell::number(write.zip(read(tool)).map(|(write, read)| write / read), times),
        ]
    };
    let pairs = PUBLISHED
        .tools
        .iter()
        .flat_map(|tool| tool.counterparts_in(results).into_iter().map(move |name| (tool, name)));
    let rows = pairs.map(|(tool, counterpart)| {
        let write = match tool.write_at_least {
            Some(write) => {
                Cell::number(write / tool.read, |ratio| format!("over {}", times(ratio)))
            }
            None => Cell::number(tool.write.map(|write| write / tool.read), times),
        };
        let ratio =
            Cell::number(PUBLISHED.tool(YARDSTICK).map(|other| tool.read / other.read), times);
        let there = [Cell::text(&tool.name), Cell::number(tool.read, seconds), ratio, write];
        there.map(|cell| cell.toned(Tone::Muted)).into_iter().chain(here(counterpart)).collect()
    });
    let others = tools(results).into_iter().filter(|tool| PUBLISHED.tool(tool).is_none());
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
        "python-regex stands for the author's parser. It was written from the description of that parser, and shares no code with it.".to_owned();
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
