//! The history as a document: each series with its plot, its steps and its commits.

use std::path::Path;

use super::cause;
use super::git::short;
use super::records::Outcome;
use super::series::{self, Series, Step};
use super::verdict::percent;
use crate::report::chart::{Axis, Plot, Point};
use crate::report::document::{Block, Cell, Document, Link, Section, Table, Tone};
use crate::statistics::Interval;
use crate::support::units;

pub const FILE_NAME: &str = "history.html";
const COLUMNS: [&str; 7] =
    ["Commit", "Subject", "Against the reference", "Time", "Memory", "Allocations", "Note"];

/// `reports` is the folder of the page, where flamegraphs are looked for.
pub fn document(all: &[Series], threshold: f64, reports: &Path) -> Document {
    let lead = "Each commit ran in pairs with a fixed reference build, so the machine's drift cancels. \
                Intervals have 95% confidence.";
    let index = Link { text: "Comparison".into(), path: "index.html".into() };
    Document {
        title: "History".into(),
        lead: lead.into(),
        links: reports.join(&index.path).exists().then_some(index).into_iter().collect(),
        sections: all.iter().map(|series| section(series, threshold, reports)).collect(),
    }
}

fn section(series: &Series, threshold: f64, reports: &Path) -> Section {
    let steps = series.steps(threshold);
    let causes: Vec<_> = steps.iter().map(|step| cause::load(reports, &step.profiles)).collect();
    let machine = series.machine;
    let reference = series.reference.map_or("none yet", short);
    let mut blocks = vec![Block::Text(format!(
        "Machine {}: {}, {} cores. Reference: {reference}.",
        machine.key, machine.cpu, machine.cores,
    ))];
    if series.reference.is_some() {
        let mut plot = plot(series);
        for (step, cause) in steps.iter().zip(&causes) {
            let link = cause.as_ref().and_then(|cause| cause.flamegraph());
            let label = format!("{:.7} {}", step.after.hash, step.after.subject);
            plot.mark(step.at as f64, &label, link);
        }
        blocks.push(Block::Plots(vec![plot]));
    }
    if steps.is_empty() {
        blocks.push(Block::Text(format!("No change of level past {}.", units::percent(threshold))));
    }
    for (step, cause) in steps.iter().zip(&causes) {
        let title = format!("Step of {} at {}", percent(step.ratio), step.after);
        let mut inner = Vec::new();
        if step.gaps > 0 {
            let before = step.before.short();
            inner.push(Block::Warning(format!("A gap since {before} may be the cause instead.")));
        }
        inner.push(Block::Detail(match cause {
            Some(cause) => cause.blocks(),
            None => vec![Block::text("No flamegraphs here. `gatebench track` draws them.")],
        }));
        blocks.push(Block::Group { title, open: steps.len() == 1, blocks: inner });
    }
    let rows = series
        .points
        .iter()
        .enumerate()
        .map(|(at, point)| row(point, steps.iter().find(|step| step.at == at)));
    let table = Block::Table(Table::new(&COLUMNS, rows.collect()));
    blocks.push(Block::Group { title: "Commits".into(), open: true, blocks: vec![table] });
    Section::new(series.case.to_string(), blocks)
}

fn plot(series: &Series) -> Plot {
    let measured = series.measured();
    let commits = series.points.iter().map(|point| format!("{:.7}", point.commit.hash));
    let ends = measured.iter().flat_map(|(_, result)| [result.ratio.low, result.ratio.high]);
    let y = Axis::linear(ends.chain([0.95, 1.05]), percent);
    let x = Axis::labels(&commits.collect::<Vec<_>>());
    let mut plot = Plot::new("Time against the reference", x, y);
    let points = measured.iter().map(|&(at, result)| Point {
        x: at as f64,
        y: result.ratio.median,
        interval: Some(Interval { low: result.ratio.low, high: result.ratio.high }),
        note: format!("{}: {}", series.points[at].commit, result.ratio),
        ..Point::default()
    });
    plot.line(&series.case.tool, 0, points);
    plot
}

fn row(point: &series::Point, step: Option<&Step>) -> Vec<Cell> {
    let result = point.measured();
    let note = match (point.outcome, step) {
        (Outcome::Gap(why), _) => Cell::text(format!("gap: {why}")).toned(Tone::Muted),
        (_, Some(step)) if step.ratio > 1.0 => Cell::text("slower").toned(Tone::Bad),
        (_, Some(_)) => Cell::text("faster").toned(Tone::Good),
        (_, None) => Cell::default(),
    };
    let change =
        result.map(|result| Cell { value: Some(result.ratio.median), ..Cell::text(result.ratio) });
    let allocations = result.and_then(|result| result.allocations);
    vec![
        Cell::text(point.commit.short()).toned(Tone::Code),
        Cell::text(&point.commit.subject),
        change.unwrap_or_default(),
        Cell::number(result.map(|result| result.seconds), units::seconds),
        Cell::number(result.map(|result| result.peak_rss_bytes as f64), units::bytes),
        Cell::number(allocations.map(|count| count as f64), units::whole),
        note,
    ]
}
