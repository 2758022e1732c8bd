//! The history as a document: each measure with its plot and its steps, and the commits.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::mem;
use std::path::Path;

use crate::regress::build::short;
use crate::regress::history::records::CaseOutcome;
use crate::regress::history::series::{Series, Step, Track};
use crate::regress::judge::{Causes, Metric, Thresholds, threshold_text};
use crate::report::chart::{Axis, Plot, Point};
use crate::report::commits::causes;
use crate::report::document::{Block, Cell, Document, Link, Section, Table, Tone};
use crate::report::palette::look;
use crate::statistics::Interval;
use crate::support::units::{self, several};

pub const FILE_NAME: &str = "history.html";
const LEAD: &str = "Each commit ran in pairs with a fixed reference build, so the machine's drift \
    cancels. Intervals have 95% confidence.";
const DRIFT: &str = "Time on the day is what the machine gave when the commit was recorded, and \
    drifts with it. Only the time against the reference compares commits.";

/// `reports` is the folder of the page, where the causes of steps are looked for.
pub fn document(tracks: &[Track], thresholds: &Thresholds, reports: &Path) -> Document {
    let index = Link { text: "Comparison".into(), path: "index.html".into() };
    let mut tracks = Vec::from_iter(tracks);
    tracks.sort_by_key(|track| Reverse(track.rows.last().map(|row| row.record.depth)));
    Document {
        title: "History".into(),
        lead: LEAD.into(),
        links: reports.join(&index.path).exists().then_some(index).into_iter().collect(),
        sections: tracks.iter().map(|track| section(track, thresholds, reports)).collect(),
    }
}

fn section(track: &Track, thresholds: &Thresholds, reports: &Path) -> Section {
    let (mut plots, mut notes, mut all_steps) = (Vec::new(), Vec::new(), Vec::new());
    for series in &track.series {
        let threshold = thresholds.of(series.metric);
        let mut plot = plot(track, series, threshold);
        let steps = track.steps(series, threshold);
        notes.extend(remark(series, threshold, steps.is_empty()));
        notes.extend(provenance(series));
        for step in steps {
            let causes = Causes::load(&reports.join(&step.profiles));
            let label = format!("{:.7} {}", step.after.commit.hash, step.after.commit.subject);
            plot.mark(step.at as f64, &label, causes.as_ref().and_then(Causes::flamegraph));
            all_steps.push((step, causes));
        }
        plots.push(plot);
    }
    all_steps.sort_by_key(|(step, _)| step.at);

    let (machine, reference) = (track.machine, track.reference.map_or("none yet", short));
    let steps: Vec<&Step> = all_steps.iter().map(|(step, _)| step).collect();
    let setting = format!(
        "Machine {}: {}, {} cores. Reference: {reference}.",
        machine.key, machine.cpu, machine.cores,
    );
    notes.insert(0, setting);
    let mut blocks = vec![answer(track, &steps), Block::Plots(plots), Block::Notes(notes)];
    let open = all_steps.len() <= 2;
    blocks.extend(all_steps.iter().map(|(step, causes)| step_block(step, causes.as_ref(), open)));
    let mut commits = vec![table(track, steps)];
    if track.series.iter().any(|series| series.metric == Metric::Time) {
        commits.push(Block::Notes(vec![DRIFT.into()]));
    }
    blocks.push(Block::Group { title: "Commits".into(), open: true, blocks: commits });
    blocks.extend(track.rows.iter().filter_map(|row| {
        let log = vec![Block::Code(row.entry.log.clone()?)];
        Some(Block::Detail(vec![Block::folded(
            format!("Why {} is a gap", row.commit().short()),
            log,
        )]))
    }));
    Section::new(format!("{}, {}", track.case, machine.cpu), blocks)
}

/// Where the newest commit stands, and the largest step on the way.
fn answer(track: &Track, steps: &[&Step]) -> Block {
    let lasts = track.series.iter().filter_map(|it| Some((it.metric, it.points.last()?)));
    let Some((_, newest)) = lasts.clone().max_by_key(|(_, point)| point.at) else {
        return Block::Answer("No commit could be measured.".into());
    };
    let changes = lasts.filter(|(_, point)| point.at == newest.at).map(|(metric, point)| {
        format!("{} in {metric}", units::change(point.ratio.median, metric.decimals()))
    });
    let largest = steps.iter().max_by(|a, b| a.ratio.ln().abs().total_cmp(&b.ratio.ln().abs()));
    let steps = largest.map_or("No series has a step.".to_owned(), |step| {
        let Step { metric, after, ratio, .. } = step;
        let (size, commit) = (units::change(*ratio, metric.decimals()), after.commit.short());
        format!("The largest step is {size} in {metric}, at {commit}.")
    });
    Block::Answer(format!(
        "From the reference to {}, the newest commit measured, {} has changed by {}. {steps}",
        newest.record.commit.short(),
        track.case.tool,
        changes.collect::<Vec<_>>().join(", "),
    ))
}

/// What can be said of a series, beyond its steps.
fn remark(series: &Series, threshold: f64, is_flat: bool) -> Option<String> {
    let (metric, limit) = (series.metric, threshold_text(threshold));
    let noisy = format!("The series of {metric} is too noisy to show every step of {limit}");
    let blurred = series.blurred(threshold);
    let widest =
        blurred.iter().max_by(|a, b| a.ratio.half_width().total_cmp(&b.ratio.half_width()));
    Some(if series.points.len() < 2 {
        format!("One commit is too few to show a step in {metric}.")
    } else if let Some(widest) = widest {
        let [low, high] =
            [widest.ratio.low, widest.ratio.high].map(|r| units::change(r, metric.decimals()));
        format!(
            "{noisy}: at {} of {} commits the interval is wider than that, and one reaches from \
             {low} to {high}. Record them with `track --again` and a larger --budget.",
            blurred.len(),
            series.points.len(),
        )
    } else if let Some(scatter) = series.excess_scatter(threshold) {
        format!("{noisy}: its commits scatter by {}.", units::percent(scatter))
    } else if !is_flat {
        return None;
    } else if metric.floor() > threshold * series.level() {
        format!(
            "No change of level in {metric} past the floor of {}.",
            metric.show()(metric.floor())
        )
    } else {
        format!("No change of level in {metric} past {limit}.")
    })
}

fn provenance(series: &Series) -> Option<String> {
    let method = &series.counted?.method;
    let machines: BTreeSet<_> = series.points.iter().map(|p| &p.record.machine.key).collect();
    let machines = several(machines.len() as u64, "machine");
    Some(format!("Instructions come from {machines}, and were {method}."))
}

fn step_block(step: &Step, causes: Option<&Causes>, open: bool) -> Block {
    let Step { metric, before, after, .. } = step;
    let day = after.commit.day().map(|day| format!(" ({day})")).unwrap_or_default();
    let size = units::change(step.ratio, metric.decimals());
    let mut title = format!("Step of {size} in {metric} at {}{day}", after.commit);
    let mut blocks = Vec::new();
    if let unseen @ 1.. = after.depth.saturating_sub(before.depth + 1) {
        let (commits, before) = (several(unseen, "commit"), before.commit.short());
        let warning =
            format!("No result covers the {commits} since {before}, where the cause may lie.");
        blocks.push(Block::Warning(warning));
        title += &format!(", or in the {commits} before it");
    }
    let explained = causes.map(causes::blocks).filter(|blocks| !blocks.is_empty());
    let unexplained =
        || vec![Block::text("No cause is stored here. `gatebench track` looks for it.")];
    blocks.push(Block::Detail(explained.unwrap_or_else(unexplained)));
    Block::Group { title, open, blocks }
}

/// Time and instructions are drawn as changes, since their level moves with the machine.
fn plot(track: &Track, series: &Series, threshold: f64) -> Plot {
    let metric = series.metric;
    let (title, is_relative) = match metric {
        Metric::Time => ("Time against the reference", true),
        Metric::Instructions => ("Instructions against the reference", true),
        Metric::Memory => ("Peak memory", false),
        _ => ("Allocations", false),
    };
    let height = |ratio: f64| if is_relative { ratio - 1.0 } else { ratio * series.level() };
    // Round ticks may reach below -100%, where nothing can lie.
    let change =
        |change: f64| if change < -1.0 { String::new() } else { units::change(1.0 + change, 1) };
    let show = if is_relative { change } else { metric.show() };
    let ends = series.points.iter().flat_map(|point| [point.ratio.low, point.ratio.high]);
    let y = Axis::linear(ends.chain([1.0 / (1.0 + threshold), 1.0 + threshold]).map(height), show);
    let mut plot = Plot::new(title, Axis::labels(&labels(track)), y);
    let mut previous = 0;
    let points = series.points.iter().map(|point| {
        let between = &track.rows[mem::replace(&mut previous, point.at)..point.at];
        let (commit, ratio) = (&point.record.commit, point.ratio);
        let (day, value) = (commit.day().unwrap_or_default(), metric.show()(point.value));
        Point {
            x: point.at as f64,
            y: height(ratio.median),
            interval: Some(Interval { low: height(ratio.low), high: height(ratio.high) }),
            after_gap: between.iter().any(|row| row.measured().is_none()),
            note: format!("{day} {commit}: {value}, {ratio:.0$}", metric.decimals()),
            ..Point::default()
        }
    });
    plot.line(&track.case.tool, look(&track.case.tool, &[]), points);
    plot
}

/// The day of each commit, or its hash if that would not tell the commits apart.
fn labels(track: &Track) -> Vec<String> {
    let days: Option<Vec<_>> = track.rows.iter().map(|row| row.commit().day()).collect();
    match days.filter(|days| days.first() != days.last()) {
        Some(days) => days.into_iter().map(str::to_owned).collect(),
        None => track.rows.iter().map(|row| format!("{:.7}", row.commit().hash)).collect(),
    }
}

fn table(track: &Track, steps: Vec<&Step>) -> Block {
    const COLUMNS: [&str; 10] = [
        "Commit",
        "No.",
        "Date",
        "Subject",
        "Note",
        "Time against the reference",
        "Time on the day",
        "Instructions",
        "Memory",
        "Allocations",
    ];
    let rows = track.rows.iter().enumerate().map(|(at, row)| {
        let point = |metric| {
            let series = track.series.iter().filter(|series| series.metric == metric);
            series
                .filter_map(|s| Some(s.points[s.points.binary_search_by_key(&at, |p| p.at).ok()?]))
                .next()
        };
        let ratio = point(Metric::Time).map(|time| time.ratio);
        let mut cells = vec![
            Cell::text(row.commit().short()).toned(Tone::Code),
            Cell::number(row.record.depth as f64, units::whole).toned(Tone::Muted),
            Cell::text(row.commit().day().unwrap_or_default()),
            Cell::text(&row.commit().subject),
            ratio
                .map(|ratio| Cell { value: Some(ratio.median), ..Cell::text(ratio) })
                .unwrap_or_default(),
        ];
        cells.extend(
            Metric::RECORDED.map(|m| Cell::number(point(m).map(|point| point.value), m.show())),
        );
        let here: Vec<_> = steps.iter().filter(|step| step.at == at).collect();
        let words = here.iter().map(|step| match (step.metric, step.ratio > 1.0) {
            (Metric::Time, grew) => Metric::Time.direction(grew).to_owned(),
            (metric, grew) => format!("{metric} {}", if grew { "up" } else { "down" }),
        });
        let tone = if here.iter().any(|step| step.ratio > 1.0) { Tone::Bad } else { Tone::Good };
        let note = match &row.entry.outcome {
            CaseOutcome::Gap(why) => Cell::text(format!("gap: {why}")).toned(Tone::Muted),
            CaseOutcome::Measured(_) => {
                Cell::text(words.collect::<Vec<_>>().join(", ")).toned(tone)
            }
        };
        cells.insert(4, note);
        cells
    });
    Block::Table(Table::new(&COLUMNS, rows.collect()))
}
