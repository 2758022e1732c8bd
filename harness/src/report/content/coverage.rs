//! Which tool read which file.

use super::cells::status;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::{Ranking, distinct};
use crate::store::Workload;
use crate::support::units::{bytes, seconds};

pub fn blocks(rankings: &[Ranking]) -> Vec<Block> {
    let reads = || rankings.iter().filter(|ranking| ranking.workload == Workload::Parse);
    let tools = distinct(reads().flat_map(|ranking| {
        let rows = ranking.ranked.iter().map(|entry| entry.row).chain(ranking.unranked.clone());
        rows.map(|row| row.tool.as_str())
    }));
    if tools.is_empty() {
        return Vec::new();
    }
    let rows = reads().map(|ranking| {
        let size = Cell::number(ranking.info.map(|info| info.bytes as f64), bytes);
        let outcomes = tools.iter().map(|tool| outcome(ranking, tool));
        [Cell::text(ranking.corpus), size.toned(Tone::Muted)].into_iter().chain(outcomes).collect()
    });
    vec![Block::Detail(vec![
        Block::text(
            "The time of a right answer, or why there was none. A ? marks an unverified one.",
        ),
        Block::Table(Table::new(&[&["Corpus", "Size"], &tools[..]].concat(), rows.collect())),
    ])]
}

fn outcome(ranking: &Ranking, tool: &str) -> Cell {
    match ranking.entry(tool) {
        Some(entry) if entry.row.unverified => {
            Cell::number(entry.time.median, |time| seconds(time) + " ?").toned(Tone::Doubt)
        }
        Some(entry) => Cell::number(entry.time.median, seconds),
        None => match ranking.unranked.iter().find(|row| row.tool == tool) {
            Some(row) => status(row),
            None => Cell::text("not run").toned(Tone::Muted),
        },
    }
}
