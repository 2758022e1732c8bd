//! What each reader accepts: every tool against every corpus.

use super::cells::{self, status};
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::Ranking;
use crate::store::figures::SECONDS;
use crate::store::{Depth, Results, Row, Status, Workload};
use crate::support::units::{bytes, seconds, whole};

const KEY: &str = "Right: every pin is on the right net. A * marks an answer that was right as far \
    as it could be compared, which was only in part or by counts, and a ? one that could not be \
    compared at all.";
const OUTCOMES: [&str; 7] =
    ["Right", "Right *", "Read ?", "Refused", "Wrong", "Crashed", "Past a limit"];

pub fn blocks(results: &Results, rankings: &[Ranking]) -> Vec<Block> {
    let reads = || rankings.iter().filter(|ranking| ranking.workload == Workload::Parse);
    let row = |tool, ranking: &Ranking| results.row(tool, ranking.corpus, Workload::Parse);
    let rows_of = |tool| reads().filter_map(move |ranking| row(tool, ranking));
    let mut tools = cells::tools(results);
    tools.retain(|tool| rows_of(tool).next().is_some());
    if tools.is_empty() {
        return Vec::new();
    }
    let totals = tools.iter().map(|&tool| {
        let counts = (0..OUTCOMES.len()).map(|kind| {
            let count = rows_of(tool).filter(|row| outcome(row) == Some(kind)).count();
            Cell::number((count > 0).then_some(count as f64), whole)
        });
        [Cell::text(tool)].into_iter().chain(counts).collect()
    });
    let totals = Block::Table(Table::new(&[&["Tool"], &OUTCOMES[..]].concat(), totals.collect()));

    let is_timed = !results.study.untimed;
    let matrix = reads().map(|ranking| {
        let size = Cell::number(ranking.info.map(|info| info.bytes as f64), bytes);
        let outcomes = tools.iter().map(|tool| cell(row(tool, ranking), is_timed));
        [Cell::text(ranking.corpus), size.toned(Tone::Muted)].into_iter().chain(outcomes).collect()
    });
    let matrix = Table::new(&[&["Corpus", "Size"], &tools[..]].concat(), matrix.collect());
    let title = if is_timed { "The time of each right answer" } else { "Each corpus" };
    let matrix =
        Block::Group { title: title.into(), open: true, blocks: vec![Block::Table(matrix)] };
    let totals = (reads().count() > 1).then_some(totals);
    let blocks: Vec<Block> = [Block::text(KEY)].into_iter().chain(totals).chain([matrix]).collect();
    if is_timed {
        return vec![Block::Detail(blocks)];
    }
    // No other section gives the causes.
    let causes = tools.iter().filter_map(|tool| {
        let cause = |row: &Row| {
            Some(format!("{}: {}", row.corpus, row.cause.as_ref().or(row.check_note.as_ref())?))
        };
        let notes: Vec<String> = rows_of(tool).filter_map(cause).collect();
        (!notes.is_empty())
            .then(|| Block::folded(format!("Why, for {tool}"), vec![Block::Notes(notes)]))
    });
    blocks.into_iter().chain([Block::Detail(causes.collect())]).collect()
}

/// Its place among [`OUTCOMES`].
fn outcome(row: &Row) -> Option<usize> {
    Some(match (row.status, row.depth()) {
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
    let Some(row) = row else { return Cell::text("not run").toned(Tone::Muted) };
    let Some(kind @ 0..3) = outcome(row) else { return status(row) };
    match is_timed {
        true => Cell::number(row.median(SECONDS), |time| seconds(time) + ["", " *", " ?"][kind])
            .toned([Tone::Plain, Tone::Doubt, Tone::Doubt][kind]),
        false => Cell::text(OUTCOMES[kind].to_lowercase())
            .toned([Tone::Good, Tone::Doubt, Tone::Doubt][kind]),
    }
}
