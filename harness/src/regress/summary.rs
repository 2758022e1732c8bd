//! A comparison in words and tables, for the terminal and for a pull request.

use super::compare::{Compared, Comparison};
use super::pairs::{Change, Metric};
use super::verdict::{ERROR_RATE, Verdict};
use crate::report::document::{Block, Cell, Document, Section, Table};
use crate::store::Status;
use crate::support::units;

const COLUMNS: [&str; 9] = [
    "Tool",
    "Corpus",
    "Workload",
    "Measure",
    "Base",
    "Head",
    "Change (interval)",
    "Pairs",
    "Verdict",
];

pub fn document(comparison: &Comparison) -> Document {
    let Comparison { base, head, machine, results, .. } = comparison;
    let behaviour = results.iter().flat_map(|result| {
        result.behaviour.iter().map(|text| Block::Warning(format!("{}: {text}", result.case)))
    });
    let mut blocks =
        vec![Block::Table(Table::new(&COLUMNS, results.iter().flat_map(rows).collect()))];
    blocks.extend(behaviour);
    blocks.push(Block::Detail(vec![Block::Text(format!(
        "A change is the median over interleaved pairs of fresh processes. All intervals hold \
         together with {:.0}% confidence. Measured on {}, {} cores.",
        (1.0 - ERROR_RATE) * 100.0,
        machine.cpu,
        machine.cores,
    ))]));

    let mut sections = vec![Section::new(format!("{head}, against {base}"), blocks)];
    sections.extend(results.iter().filter_map(|result| {
        Some(Section::new(format!("What grew in {}", result.case), result.cause.as_ref()?.blocks()))
    }));
    Document {
        title: "gatebench compare".into(),
        lead: headline(comparison),
        sections,
        links: Vec::new(),
    }
}

fn headline(comparison: &Comparison) -> String {
    let results = &comparison.results;
    let (total, threshold) = (results.len(), units::percent(comparison.threshold));
    let open = results.iter().filter(|result| !result.changes.iter().all(Change::is_settled));
    let failed = results.iter().filter(|result| result.changes.is_empty());
    let mut text = match comparison.regressions() {
        0 => format!("No regression past {threshold} was found."),
        count => format!("Regression in {count} of {total} cases, at a threshold of {threshold}."),
    };
    if let count @ 1.. = open.count() {
        text +=
            &format!(" Still undecided: {count} of {total}; a larger --budget may settle that.");
    }
    if let count @ 1.. = failed.count() {
        text += &format!(" Not measured, since a side fails: {count} of {total}.");
    }
    text
}

fn rows(result: &Compared) -> Vec<Vec<Cell>> {
    let case = &result.case;
    let row = |rest: [Cell; 6]| {
        let names = [Cell::text(&case.tool), Cell::text(&case.corpus), Cell::text(case.workload)];
        names.into_iter().chain(rest).collect()
    };
    if result.status != [Status::Ok; 2] {
        let [base, head] = result.status.map(Cell::text);
        let verdict = Cell::text(if result.regression { "broken" } else { "not measured" });
        return vec![row([Cell::default(), base, head, Cell::default(), Cell::default(), verdict])];
    }
    let measure = |change: &Change| {
        let show = match change.metric {
            Metric::Time => units::seconds,
            Metric::Memory => units::bytes,
            Metric::Allocations => units::whole,
        };
        row([
            Cell::text(change.metric),
            Cell::number(change.base, show),
            Cell::number(change.head, show),
            Cell::text(change.ratio.map_or("too few pairs".into(), |ratio| ratio.to_string())),
            Cell::number(result.pairs.len() as f64, |count| count.to_string()),
            Cell::text(verdict(change)),
        ])
    };
    result.changes.iter().map(measure).collect()
}

fn verdict(change: &Change) -> String {
    let word = match (change.verdict, change.metric) {
        (Verdict::Slower, Metric::Time) => "slower",
        (Verdict::Faster, Metric::Time) => "faster",
        (Verdict::Slower, _) => "more",
        (Verdict::Faster, _) => "less",
        (Verdict::Same, _) => "same",
        (Verdict::Undecided, _) => "undecided",
    };
    if change.is_regression() { format!("{word}: regression") } else { word.to_owned() }
}
