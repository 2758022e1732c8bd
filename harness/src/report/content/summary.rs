//! Each tool over all the corpora of one workload.

use std::cmp::Reverse;

use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::{Ranking, distinct};
use crate::statistics::geometric_mean;
use crate::store::Workload;
use crate::support::units::{times, whole};

const NOTE: &str = "Each column of ratios is one set of corpora, and holds only the tools that \
    finished all of it: the geometric mean of their times, over that of the fastest among them. \
    Compare tools within a column only.";

/// Only equal sets of files are compared, so there is a column for each set that a tool finished.
pub fn summary(rankings: &[Ranking], workload: Workload) -> Option<Block> {
    let all: Vec<_> = rankings.iter().filter(|ranking| ranking.workload == workload).collect();
    let entries = || all.iter().flat_map(|ranking| &ranking.ranked);
    let finished = |tool: &str| -> Vec<usize> {
        (0..all.len()).filter(|&corpus| all[corpus].entry(tool).is_some()).collect()
    };
    let mean = |tool: &str, set: &[usize]| {
        geometric_mean(set.iter().map(|&corpus| Some(all[corpus].entry(tool)?.time.median)))
    };
    let mut tools = distinct(entries().map(|entry| entry.row.tool.as_str()));
    let mut sets = distinct(tools.iter().map(|tool| finished(tool)));
    sets.sort_by_key(|set| Reverse(set.len()));
    let place = |tool: &str| {
        let own = finished(tool);
        (sets.iter().position(|set| *set == own), mean(tool, &own))
    };
    tools.sort_by(|a, b| place(a).partial_cmp(&place(b)).unwrap_or(std::cmp::Ordering::Equal));

    let to_fastest = |tool: &str, set: &[usize]| {
        let fastest = tools.iter().filter_map(|other| mean(other, set)).reduce(f64::min)?;
        Some(mean(tool, set)? / fastest).filter(|ratio| ratio.is_finite())
    };
    let rows = tools.iter().map(|&tool| {
        let unverified = entries().filter(|it| it.row.tool == tool && it.row.unverified).count();
        let counts = [
            Cell::text(tool),
            Cell::number(finished(tool).len() as f64, |done| format!("{done} of {}", all.len())),
            Cell::number((unverified > 0).then_some(unverified as f64), whole).toned(Tone::Doubt),
        ];
        let ratios = sets.iter().map(|set| Cell::number(to_fastest(tool, set), times));
        counts.into_iter().chain(ratios).collect()
    });
    let mut titles = ["Tool", "Finished", "Unverified"].map(String::from).to_vec();
    titles.extend(sets.iter().map(|set| match tools.iter().find(|tool| finished(tool) == *set) {
        Some(tool) if set.len() < all.len() => format!("On {tool}'s {}", set.len()),
        _ => format!("On all {}", set.len()),
    }));
    let table = Block::Table(Table::new(&titles, rows.collect()));
    (all.len() > 1).then(|| Block::Group {
        title: format!("All {} corpora: {workload}", all.len()),
        open: true,
        blocks: vec![table, Block::Notes(vec![NOTE.to_owned()])],
    })
}
