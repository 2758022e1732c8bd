//! What each reader accepts: every tool against every corpus.

use std::cmp::Reverse;

use super::cells::{self, is_ours};
use crate::report::chart::Bars;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::Ranking;
use crate::store::figures::SECONDS;
use crate::store::{Depth, Results, Row, Status, Workload};
use crate::support::units::{bytes, seconds, whole};

const KEY: &str = "Right: every pin is on the right net. A * marks an answer that was right as far \
    as it could be compared, which was only in part or by counts, and a ? one that could not be \
    compared at all.";
/// Each with its style in a chart.
const OUTCOMES: [(&str, &str); 7] = [
    ("right", "Right"),
    ("partly", "Right *"),
    ("unchecked", "Read ?"),
    ("refused", "Refused"),
    ("wrong", "Wrong"),
    ("crashed", "Crashed"),
    ("limit", "Past a limit"),
];

/// How often each tool that was started had each of [`OUTCOMES`], the most often right first.
fn totals<'a>(results: &'a Results, reads: &[&Ranking]) -> Vec<(&'a str, Vec<f64>)> {
    let counted = cells::tools(results).into_iter().map(|tool| {
        let mut counts = vec![0.0; OUTCOMES.len()];
        let rows = reads.iter().filter_map(|read| results.row(tool, read.corpus, read.workload));
        rows.filter_map(outcome).for_each(|kind| counts[kind] += 1.0);
        (tool, counts)
    });
    let mut totals: Vec<_> = counted.filter(|it| it.1.iter().any(|&count| count > 0.0)).collect();
    totals.sort_by_key(|(_, counts)| Reverse([counts[0] + counts[1], counts[0]].map(|n| n as u64)));
    totals
}

/// What a report without times opens with.
pub fn opening(results: &Results, reads: &[&Ranking]) -> Vec<Block> {
    let totals = totals(results, reads);
    let Some((_, best)) = totals.first() else { return Vec::new() };
    let right = |counts: &[f64]| format!("{} of {}", counts[0] + counts[1], reads.len());
    let score = |counts: &[f64]| match counts[1] {
        0.0 => format!("{} corpora right", right(counts)),
        some => format!("{} corpora right ({some} checked only in part)", right(counts)),
    };
    let (first, others) = totals.split_at(totals.partition_point(|it| it.1[..2] == best[..2]));
    let names: Vec<&str> = first.iter().map(|it| it.0).collect();
    let mut answer = format!("{} read {}.", names.join(", "), score(best));
    if let Some((tool, counts)) = others.first() {
        let peer = totals.iter().find(|it| !is_ours(results, it.0)).map(|it| it.0);
        let role = if peer == Some(tool) { "The best peer" } else { "The next" };
        answer += &format!(" {role}, {tool}, read {}.", score(counts));
    }
    let stacks: Vec<_> = totals.iter().map(|(tool, n)| (*tool, n.clone(), right(n))).collect();
    let mut legend = OUTCOMES;
    (legend[1].1, legend[2].1) = ("Right, checked in part", "Read, not checked");
    let picture = Bars::stacked("Corpora by outcome", &legend, &stacks, whole);
    vec![Block::Answer(answer), Block::Bars(vec![picture])]
}

pub fn blocks(results: &Results, reads: &[&Ranking]) -> Vec<Block> {
    let row = |tool, ranking: &Ranking| results.row(tool, ranking.corpus, Workload::Parse);
    let rows_of = |tool| reads.iter().filter_map(move |ranking| row(tool, ranking));
    let mut tools = cells::tools(results);
    tools.retain(|tool| rows_of(tool).next().is_some());
    if tools.is_empty() {
        return Vec::new();
    }
    let totals = totals(results, reads).into_iter().map(|(tool, counts)| {
        let counts = counts.into_iter().map(|n| Cell::number((n > 0.0).then_some(n), whole));
        [Cell::text(tool)].into_iter().chain(counts).collect()
    });
    let titles = [&["Tool"], &OUTCOMES.map(|outcome| outcome.1)[..]].concat();
    let totals = Block::Table(Table::new(&titles, totals.collect()));

    let is_timed = !results.study.untimed;
    let matrix = reads.iter().map(|ranking| {
        let size = Cell::number(ranking.info.map(|info| info.bytes as f64), bytes);
        let outcomes = tools.iter().map(|tool| cell(row(tool, ranking), is_timed));
        [Cell::text(ranking.corpus), size.toned(Tone::Muted)].into_iter().chain(outcomes).collect()
    });
    let matrix = Table::new(&[&["Corpus", "Size"], &tools[..]].concat(), matrix.collect());
    let title = if is_timed { "The time of each right answer" } else { "Each corpus" };
    let matrix =
        Block::Group { title: title.into(), open: true, blocks: vec![Block::Table(matrix)] };
    let totals = (reads.len() > 1).then_some(totals);
    let blocks: Vec<Block> =
        totals.into_iter().chain([matrix, Block::Notes(vec![KEY.into()])]).collect();
    if is_timed {
        return vec![Block::Detail(blocks)];
    }
    // No other section gives the causes.
    let causes = tools.iter().filter_map(|tool| {
        let cause = |row: &Row| {
            let given = (!row.given.is_empty()).then(|| format!("given {}", row.given.join("; ")));
            let parts = row.cause.iter().chain(&row.check_note).cloned().chain(given);
            Some(format!("{}: {}", row.corpus, parts.reduce(|all, part| all + "; " + &part)?))
        };
        let notes: Vec<String> = rows_of(tool).filter_map(cause).collect();
        (!notes.is_empty())
            .then(|| Block::folded(format!("Notes on {tool}"), vec![Block::Notes(notes)]))
    });
    blocks.into_iter().chain([Block::Detail(causes.collect())]).collect()
}

/// Its place among [`OUTCOMES`].
fn outcome(row: &Row) -> Option<usize> {
    Some(match (row.status, row.checked) {
        (Status::Ok, _) if row.samples.is_empty() => return None,
        (Status::Ok, Depth::Pins) if row.check_note.is_none() => 0,
        (Status::Ok, Depth::Pins | Depth::Counts) => 1,
        (Status::Ok, Depth::None) => 2,
        (Status::Refused, _) => 3,
        (Status::Wrong, _) => 4,
        (Status::Crashed, _) => 5,
        (Status::Timeout | Status::MemoryLimit, _) => 6,
        (Status::Unavailable, _) => return None,
    })
}

fn cell(row: Option<&Row>, is_timed: bool) -> Cell {
    let Some((row, kind @ 0..3)) = row.zip(row.and_then(outcome)) else {
        return cells::outcome(row);
    };
    match is_timed {
        true => Cell::number(row.median(SECONDS), |time| seconds(time) + ["", " *", " ?"][kind])
            .toned([Tone::Plain, Tone::Doubt, Tone::Doubt][kind]),
        false => Cell::text(OUTCOMES[kind].1.to_lowercase())
            .toned([Tone::Good, Tone::Doubt, Tone::Doubt][kind]),
    }
}
