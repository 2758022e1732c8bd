//! A stored comparison as one table for each measure, with a row for each corpus.

use anyhow::Result;
use serde::Deserialize;

use crate::regress::judge::{Case, Comparison, Metric};
use crate::report::document::{Cell, Table};
use crate::report::ranking::distinct;
use crate::statistics::{Ratio, geometric_mean};
use crate::store::{Machine, migrate, versioned};
use crate::support::units::{bytes, number, times};

/// As much of `compare.json` as the tables need.
#[derive(Deserialize)]
pub struct StoredComparison {
    pub machine: Machine,
    results: Vec<StoredCase>,
}

#[derive(Deserialize)]
struct StoredCase {
    #[serde(flatten)]
    case: Case,
    corpus_bytes: Option<f64>,
    changes: Vec<StoredChange>,
}

#[derive(Deserialize)]
struct StoredChange {
    metric: Metric,
    base: f64,
    head: f64,
    ratio: Option<Ratio>,
}

impl StoredComparison {
    pub fn parse(json: &str) -> Result<Self> {
        versioned::parse(json, Comparison::FORMAT, migrate::NONE)
    }

    /// Each with its title.
    pub fn tables(&self) -> Vec<(String, Table)> {
        let mut tables = Vec::new();
        for workload in distinct(self.results.iter().map(|entry| entry.case.workload)) {
            let entries: Vec<_> =
                self.results.iter().filter(|entry| entry.case.workload == workload).collect();
            for metric in Metric::RECORDED {
                if entries.iter().any(|entry| entry.figures(metric).is_some()) {
                    let title = format!("{}: {workload}", title(metric));
                    tables.push((title, table(&entries, metric)));
                }
            }
        }
        tables
    }
}

impl StoredCase {
    /// The base, the head, and how many times smaller the head is.
    fn figures(&self, metric: Metric) -> Option<[f64; 3]> {
        let change = self.changes.iter().find(|change| change.metric == metric)?;
        let unit = if metric == Metric::Instructions { self.corpus_bytes? } else { 1.0 };
        let gain = change.ratio.map_or(change.base / change.head, |ratio| 1.0 / ratio.median);
        (unit > 0.0).then_some([change.base / unit, change.head / unit, gain])
    }
}

fn title(metric: Metric) -> &'static str {
    match metric {
        Metric::Time => "Time",
        Metric::Instructions => "Instructions per byte",
        Metric::Memory => "Memory",
        Metric::Allocations => "Allocations",
        Metric::Growth => "Projected instructions",
        Metric::Process => "Time of the whole process",
    }
}

fn table(entries: &[&StoredCase], metric: Metric) -> Table {
    let corpora = distinct(entries.iter().map(|entry| &entry.case.corpus));
    let of = |corpus| entries.iter().filter(move |entry| &entry.case.corpus == corpus);
    let mut titles = vec!["Corpus".to_owned(), "Size".to_owned()];
    let start = |&corpus| {
        let size = of(corpus).find_map(|entry| entry.corpus_bytes);
        vec![Cell::text(corpus), Cell::number(size, bytes)]
    };
    let mut rows: Vec<_> = corpora.iter().map(start).collect();
    rows.push(vec![Cell::text("Geometric mean"), Cell::default()]);

    let show = if metric == Metric::Instructions { number } else { metric.show() };
    for tool in distinct(entries.iter().map(|entry| &entry.case.tool)) {
        let figures = |&corpus| of(corpus).find(|entry| &entry.case.tool == tool)?.figures(metric);
        for (at, (side, show)) in
            [("base", show), ("head", show), ("gain", times)].into_iter().enumerate()
        {
            titles.push(format!("{tool}, {side}"));
            let mut column: Vec<_> = corpora.iter().map(|it| Some(figures(it)?[at])).collect();
            column.push(geometric_mean(column.iter().copied()));
            rows.iter_mut().zip(column).for_each(|(row, it)| row.push(Cell::number(it, show)));
        }
    }
    Table::new(&titles, rows)
}
