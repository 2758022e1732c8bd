//! A table and bars for each corpus and workload.

use super::cells::{bar, builds, checked, status};
use crate::report::chart::Bars;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::{Ranked, Ranking, distinct};
use crate::statistics::{Interval, Significance};
use crate::store::figures::{
    ALLOCATIONS, CPU, Figure, MEMORY, PAGE_FAULTS, SECONDS, STARTUP, TEARDOWN, WALL,
};
use crate::store::{Depth, Results, Row, Workload};
use crate::support::units::{bytes, count, number, percent, seconds, times, whole};

/// With more tables than this, the page folds them.
const OPEN_TABLES: usize = 4;

pub fn blocks(results: &Results, rankings: &[Ranking]) -> Vec<Block> {
    let open = rankings.len() <= OPEN_TABLES;
    let group =
        |ranking| Block::Group { title: title(ranking), open, blocks: one(results, ranking) };
    rankings.iter().map(group).collect()
}

fn title(ranking: &Ranking) -> String {
    let size = ranking
        .info
        .map(|info| format!(" ({}, {} lines)", bytes(info.bytes as f64), count(info.lines)));
    format!("{}{}: {}", ranking.corpus, size.unwrap_or_default(), ranking.workload)
}

fn one(results: &Results, ranking: &Ranking) -> Vec<Block> {
    let mut details = Vec::new();
    if !ranking.ranked.is_empty() {
        details.push(Block::Bars(bars(results, ranking)));
        details.push(Block::folded("Phases and resources", vec![resources(ranking)]));
    }
    for row in &ranking.unranked {
        if let Some(tail) = row.stderr_tail.as_ref().filter(|tail| !tail.trim().is_empty()) {
            let title = format!("The end of the error output of {}", row.tool);
            details.push(Block::folded(title, vec![Block::Code(tail.clone())]));
        }
    }
    vec![table(results, ranking), Block::Notes(notes(results, ranking)), Block::Detail(details)]
}

fn table(results: &Results, ranking: &Ranking) -> Block {
    let line = |row: &Row, figures: [Cell; 7]| {
        let given = Cell::text(row.given.join("; ")).toned(Tone::Muted);
        [Cell::text(&row.tool), status(row), checked(row)]
            .into_iter()
            .chain(figures)
            .chain([Cell::number(row.link_seconds, seconds), builds(results, &row.tool), given])
            .collect()
    };
    let ranked = ranking.ranked.iter().map(|entry| {
        let tone = if entry.time.is_noisy() { Tone::Doubt } else { Tone::Muted };
        let interval = bracketed(entry.to_fastest.and_then(|ratio| ratio.interval()), number);
        let figures = [
            Cell::number(entry.time.median, seconds),
            Cell::number(entry.time.spread, |spread| format!("±{}", percent(spread))).toned(tone),
            Cell::number(entry.row.samples.len() as f64, whole).toned(Tone::Muted),
            Cell::number(entry.megabytes_per_second, number),
            Cell::number(entry.row.median(MEMORY), bytes),
            Cell::number(entry.to_fastest.map(|ratio| ratio.median), times),
            Cell::text(interval.trim_start()).toned(Tone::Muted),
        ];
        line(entry.row, figures)
    });
    let unranked = ranking.unranked.iter().map(|row| line(row, Default::default()));
    let titles = [
        "Tool",
        "Status",
        "Checked",
        "Median",
        "Spread",
        "Runs",
        "MB/s",
        "Memory",
        "To fastest",
        "Interval",
        "Linking",
        "Builds",
        "Given",
    ];
    Block::Table(Table::new(&titles, ranked.chain(unranked).collect()))
}

fn notes(results: &Results, ranking: &Ranking) -> Vec<String> {
    let mut notes = Vec::new();
    for pair in ranking.ranked.windows(2) {
        let (a, b) = (&pair[0].row.tool, &pair[1].row.tool);
        match pair[1].ratio_to(&pair[0]).map(|ratio| ratio.difference()) {
            Some(Significance::CannotBeToldApart) => {
                notes.push(format!("{a} and {b} cannot be told apart."));
            }
            Some(Significance::TooFewSamples) => {
                notes.push(format!("{a} and {b} cannot be told apart with so few samples."));
            }
            _ => {}
        }
    }
    let mut remark = |text: &str, applies: fn(&Ranked) -> bool| {
        let entries = ranking.ranked.iter().filter(|entry| applies(entry));
        let tools: Vec<_> = entries.map(|entry| entry.row.tool.as_str()).collect();
        if !tools.is_empty() {
            notes.push(format!("{text}: {}.", tools.join(", ")));
        }
    };
    remark("The machine was too noisy for a steady time", |entry| entry.time.is_noisy());
    remark(
        "Starved: other programs held the CPU in at least half of the runs, so the time is less exact",
        |entry| {
            let samples = &entry.row.samples;
            2 * samples.iter().filter(|sample| sample.is_starved()).count() >= samples.len()
        },
    );
    remark("Unverified, for want of a count or a netlist to compare", |entry| entry.row.unverified);
    remark("Timed as a whole process, with start-up and exit", |entry| {
        entry.row.samples.iter().all(|sample| sample.seconds == sample.wall_seconds)
    });
    remark("Timed in a process that went on to write, which its memory includes", |entry| {
        entry.row.from_write
    });
    for Ranked { row, .. } in &ranking.ranked {
        let pins = if row.checked == Depth::Pins { "checked in part" } else { "not checked" };
        notes.extend(
            row.check_note.iter().map(|note| format!("{}: pins {pins}, as {note}.", row.tool)),
        );
    }
    for row in &ranking.unranked {
        notes.extend(row.cause.iter().map(|cause| format!("{}: {cause}", row.tool)));
    }
    for skipped in &results.study.skipped {
        if skipped.corpus == ranking.corpus && skipped.workload == ranking.workload {
            notes.push(format!("{}: not run, as {}.", skipped.tool, skipped.cause));
        }
    }
    notes
}

fn bars(results: &Results, ranking: &Ranking) -> Vec<Bars> {
    let rows = || ranking.ranked.iter().map(|entry| entry.row);
    let chart = |title, figure: Figure, show: fn(f64) -> String| {
        let values = rows().filter_map(|row| Some((&*row.tool, row.median(figure)?)));
        let bars = values.map(|(tool, value)| bar(results, tool, value, vec![show(value)]));
        Bars::log(title, bars.collect(), show)
    };
    let mut phases = vec![("start-up", STARTUP), ("parse", SECONDS), ("teardown", TEARDOWN)];
    match ranking.workload {
        Workload::Parse => {}
        Workload::Edit => phases[1].0 = "edit",
        Workload::Write => {
            phases[1].0 = "write";
            phases.insert(1, ("parse", |sample| sample.parse_seconds));
        }
    }
    let parts = |row: &Row| phases.iter().map(|phase| row.median(phase.1).unwrap_or(0.0)).collect();
    let clocked = rows().filter(|row| row.median(STARTUP).is_some());
    // Medians of parts do not add up to the median of the whole, so both figures are the tables'.
    let text = |row: &Row| {
        [SECONDS, WALL].map(|figure| row.median(figure).map_or(String::new(), seconds)).join(" of ")
    };
    let shares: Vec<_> = clocked.map(|row| (&*row.tool, parts(row), text(row))).collect();
    let legend: Vec<_> = phases.iter().map(|phase| (phase.0, phase.0)).collect();
    vec![
        chart("Time, on a log scale", SECONDS, seconds),
        chart("Peak memory, on a log scale", MEMORY, bytes),
        Bars::shares("The timed part of the whole process", &legend, &shares, seconds),
    ]
}

fn resources(ranking: &Ranking) -> Block {
    let samples = ranking.ranked.iter().flat_map(|entry| &entry.row.samples);
    let counters = distinct(samples.flat_map(|sample| sample.counters.keys().map(String::as_str)));
    let rows = ranking.ranked.iter().map(|&Ranked { row, time, .. }| {
        let mut cells = vec![
            Cell::text(&row.tool),
            Cell::number(row.median(STARTUP), seconds),
            Cell::number(time.median, |time_| seconds(time_) + &bracketed(time.interval, seconds)),
            Cell::number(row.median(TEARDOWN), seconds),
            Cell::number(row.median(WALL), seconds),
            Cell::number(row.median(CPU), seconds),
            Cell::number(row.median(PAGE_FAULTS), whole),
            Cell::number(row.median(ALLOCATIONS), whole),
        ];
        for &name in &counters {
            let counted = row.median(|sample| Some(*sample.counters.get(name)? as f64));
            cells.push(Cell::number(counted, whole));
        }
        cells
    });
    let times = ["Tool", "Start-up", "Workload", "Teardown", "Whole process", "CPU time"];
    let titles = [&times[..], &["Page faults", "Allocations"], &counters].concat();
    Block::Table(Table::new(&titles, rows.collect()))
}

fn bracketed(interval: Option<Interval>, show: fn(f64) -> String) -> String {
    interval.map_or(String::new(), |range| format!(" [{}, {}]", show(range.low), show(range.high)))
}
