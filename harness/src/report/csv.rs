//! One line for each tool, corpus and workload, in plain units.

use anyhow::Result;
use serde::Serialize;

use super::ranking::{Ranked, Ranking};
use crate::store::figures::{ALLOCATIONS, CPU, MEMORY, PAGE_FAULTS, STARTUP, TEARDOWN, WALL};
use crate::store::{Depth, Results, Row, Status, Workload};

#[derive(Serialize)]
struct CsvLine {
    tool: String,
    corpus: String,
    workload: Workload,
    status: Status,
    unverified: bool,
    samples: usize,
    median_seconds: Option<f64>,
    low_seconds: Option<f64>,
    high_seconds: Option<f64>,
    spread: Option<f64>,
    megabytes_per_second: Option<f64>,
    ratio_to_fastest: Option<f64>,
    ratio_low: Option<f64>,
    ratio_high: Option<f64>,
    peak_rss_bytes: Option<f64>,
    wall_seconds: Option<f64>,
    startup_seconds: Option<f64>,
    teardown_seconds: Option<f64>,
    cpu_seconds: Option<f64>,
    page_faults: Option<f64>,
    allocations: Option<f64>,
    corpus_bytes: Option<u64>,
    machine: Option<String>,
    cause: Option<String>,
    checked: Option<Depth>,
    link_seconds: Option<f64>,
    pins_checked_at: Option<u64>,
    given: String,
}

pub fn render(machines: &[Results]) -> Result<String> {
    let mut out = csv::Writer::from_writer(Vec::new());
    for results in machines {
        for ranking in Ranking::all(results) {
            for entry in &ranking.ranked {
                out.serialize(line(results, entry.row, Some(entry)))?;
            }
            for row in ranking.unranked {
                out.serialize(line(results, row, None))?;
            }
        }
    }
    Ok(String::from_utf8(out.into_inner()?)?)
}

fn line(results: &Results, row: &Row, entry: Option<&Ranked>) -> CsvLine {
    let time = entry.map(|entry| entry.time);
    let ratio = entry.and_then(|entry| entry.to_fastest);
    CsvLine {
        tool: inert(&row.tool),
        corpus: inert(&row.corpus),
        workload: row.workload,
        status: row.status,
        unverified: row.unverified,
        samples: row.samples.len(),
        median_seconds: time.map(|time| time.median),
        low_seconds: time.and_then(|time| Some(time.interval?.low)),
        high_seconds: time.and_then(|time| Some(time.interval?.high)),
        spread: time.and_then(|time| time.spread),
        megabytes_per_second: entry.and_then(|entry| entry.megabytes_per_second),
        ratio_to_fastest: ratio.map(|ratio| ratio.median),
        ratio_low: ratio.and_then(|ratio| Some(ratio.interval()?.low)),
        ratio_high: ratio.and_then(|ratio| Some(ratio.interval()?.high)),
        peak_rss_bytes: row.median(MEMORY),
        wall_seconds: row.median(WALL),
        startup_seconds: row.median(STARTUP),
        teardown_seconds: row.median(TEARDOWN),
        cpu_seconds: row.median(CPU),
        page_faults: row.median(PAGE_FAULTS),
        allocations: row.median(ALLOCATIONS),
        corpus_bytes: results.corpus(&row.corpus).map(|corpus| corpus.bytes),
        machine: results.machine.as_ref().map(|machine| inert(&machine.key)),
        cause: row.cause.as_deref().map(inert),
        checked: (row.status == Status::Ok).then_some(row.checked),
        link_seconds: row.link_seconds,
        pins_checked_at: row.pins_checked_at,
        given: inert(&row.given.join("; ")),
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
