//! The headline: a table and bars for each corpus and workload.

use super::cells::{checked, status};
use super::summary::summary;
use crate::report::chart::Bars;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::{Ranked, Ranking, distinct};
use crate::statistics::{Difference, Interval};
use crate::store::figures::{
    ALLOCATIONS, CPU, Figure, MEMORY, PAGE_FAULTS, SECONDS, STARTUP, TEARDOWN, WALL,
};
use crate::store::{Depth, Results, Row, Status, Workload};
use crate::support::units::{bytes, count, number, percent, seconds, times, whole};

/// With more tables than this, a summary comes first and the page folds them.
const OPEN_TABLES: usize = 4;
const KEY: &str = "Times are medians of fresh processes, and leave out start-up and exit. Spread is \
    the median distance from the median. Brackets hold the 95% interval, where there are seven \
    samples or more. Each tool builds something different, so equal times are not equal work.";
const CHECKED: &str = "Checked pins: the tool wrote back what it built, and every pin is on the \
    right net. Checked counts: only its numbers of modules, instances and the like were compared.";
const LINKING: &str = "Linking is loading cell definitions and, where the tool does that apart from \
    reading, linking the netlist to them. It is from one run, and is not in the median.";

pub fn blocks(results: &Results, rankings: &[Ranking]) -> Vec<Block> {
    let is_few = rankings.len() <= OPEN_TABLES;
    let mut blocks = Vec::new();
    if !is_few && results.study.reproduction.is_none() {
        let workloads = distinct(rankings.iter().map(|ranking| ranking.workload));
        blocks.extend(workloads.into_iter().filter_map(|workload| summary(rankings, workload)));
    }
    for ranking in rankings {
        let open = is_few || blocks.is_empty();
        blocks.push(Block::Group { title: title(ranking), open, blocks: one(results, ranking) });
    }
    if !blocks.is_empty() {
        blocks.insert(0, Block::Detail(vec![Block::text(KEY), Block::Notes(glossary(rankings))]));
    }
    blocks
}

/// What the names and statuses in these tables mean.
fn glossary(rankings: &[Ranking]) -> Vec<String> {
    let rows = || {
        rankings.iter().flat_map(|ranking| {
            ranking.ranked.iter().map(|entry| entry.row).chain(ranking.unranked.iter().copied())
        })
    };
    let names = distinct(rows().map(|row| row.tool.as_str())).into_iter().filter_map(|tool| {
        let (rest, threads) = tool.split_once('@').map_or((tool, None), |(rest, threads)| (rest, Some(threads)));
        let (backend, cpu) = rest.split_once(':').map_or((rest, None), |(backend, cpu)| (backend, Some(cpu)));
        let cpu = cpu.map_or(String::new(), |cpu| format!(" with its {cpu} code"));
        let threads = threads.map_or(String::new(), |threads| format!(" on {}", if threads == "all" { "all cores".into() } else { format!("up to {threads} threads") }));
        (tool != backend).then(|| format!("{tool} is our backend {backend}{cpu}{threads}. Without @, a backend has one thread."))
    });
    let statuses = distinct(rows().map(|row| row.status)).into_iter().map(|status| {
        let meaning = match status {
            Status::Ok => "it finished, and what it reported of the netlist agrees with our reference. If it reported nothing to compare, it is marked unverified",
            Status::Wrong => "it finished, but with another netlist than our reference",
            Status::Refused => "it stopped with an error, or reported one",
            Status::Crashed => "it died of a signal or a panic",
            Status::Timeout => "it was stopped at the time limit",
            Status::MemoryLimit => "it was stopped at the memory limit",
            Status::Unavailable => "it is not installed, or lacks this workload",
        };
        format!("Status {status}: {meaning}.")
    });
    let linking = rows().any(|row| row.link_seconds.is_some()).then_some(LINKING);
    names.chain(statuses).chain([CHECKED].into_iter().chain(linking).map(str::to_owned)).collect()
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
        let builds = results.tool(&row.tool).and_then(|tool| tool.builds.as_deref());
        let builds = Cell::text(builds.unwrap_or_default()).toned(Tone::Muted);
        [Cell::text(&row.tool), status(row), checked(row)]
            .into_iter()
            .chain(figures)
            .chain([Cell::number(row.link_seconds, seconds), builds])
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
    ];
    Block::Table(Table::new(&titles, ranked.chain(unranked).collect()))
}

fn notes(results: &Results, ranking: &Ranking) -> Vec<String> {
    let mut notes = Vec::new();
    for pair in ranking.ranked.windows(2) {
        let (a, b) = (&pair[0].row.tool, &pair[1].row.tool);
        match pair[1].ratio_to(&pair[0]).map(|ratio| ratio.difference()) {
            Some(Difference::CannotBeToldApart) => {
                notes.push(format!("{a} and {b} cannot be told apart."));
            }
            Some(Difference::TooFewSamples) => {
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
        "Starved: other programs held the CPU in at least half of the runs. The time leaves that wait out",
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
        let pins = if row.depth() == Depth::Pins { "checked in part" } else { "not checked" };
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
    let values = |figure: Figure| -> Vec<_> {
        let is_ours = |row: &Row| results.tool(&row.tool).is_some_and(|tool| tool.ours);
        let style =
            |row| if is_ours(row) { ("ours", "our backends") } else { ("peer", "other tools") };
        rows().filter_map(|row| Some((&*row.tool, style(row), row.median(figure)?))).collect()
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
        Bars::log("Time, on a log scale", &values(SECONDS), seconds),
        Bars::log("Peak memory, on a log scale", &values(MEMORY), bytes),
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
