//! A comparison in words and tables, for the terminal and for a pull request.

use super::compare::{Compared, Comparison};
use super::conclusion::conclusion;
use super::metric::Metric;
use super::pairs::Change;
use super::records::Case;
use super::verdict::{ERROR_RATE, Verdict, WIDEST_SAME};
use crate::report::document::{Block, Cell, Document, Section, Table};
use crate::statistics::median;
use crate::store::Status;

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
const BLIND_SPOTS: &str = "A count of instructions does not see cache misses, wrong branches, \
    work in the kernel, or waiting. Time does.";

pub fn document(comparison: &Comparison) -> Document {
    let Comparison { base, head, machine, results, .. } = comparison;
    let behaviour = results.iter().flat_map(|result| {
        result.behaviour.iter().map(|text| Block::Warning(format!("{}: {text}", result.case)))
    });
    let mut blocks =
        vec![Block::Table(Table::new(&COLUMNS, results.iter().flat_map(rows).collect()))];
    blocks.extend(behaviour);
    blocks.push(Block::Notes(notes(comparison)));
    let samples = results.iter().flat_map(|result| result.pairs.as_flattened());
    let load = median(&samples.filter_map(|sample| sample.load).collect::<Vec<_>>());
    blocks.push(Block::Detail(vec![Block::Text(format!(
        "A change is the median over interleaved pairs of fresh processes. All intervals hold \
         together with {:.0}% confidence, but for those of counts that repeat, which show their \
         range. Measured on {}, {} cores{}.",
        (1.0 - ERROR_RATE) * 100.0,
        machine.cpu,
        machine.cores,
        load.map(|load| format!(", at a load of {load:.1}")).unwrap_or_default(),
    ))]));

    let mut sections = vec![Section::new(format!("{head}, against {base}"), blocks)];
    for result in results {
        let blocks = result.causes.blocks();
        if !blocks.is_empty() {
            sections.push(Section::new(format!("What changed in {}", result.case), blocks));
        }
    }
    let lead = conclusion(comparison);
    Document { title: "gatebench compare".into(), lead, sections, ..Document::default() }
}

fn notes(comparison: &Comparison) -> Vec<String> {
    let mut notes = Vec::new();
    for result in &comparison.results {
        for change in &result.changes {
            let note = match (change.metric, &result.counting) {
                (Metric::Time, _) if result.pairs.as_flattened().iter().any(|s| s.is_starved()) => {
                    "The machine was busy. Times leave out the wait for a CPU, and keep sleep."
                        .into()
                }
                (Metric::Instructions, Some(method)) => {
                    let Case { tool, workload, .. } = &result.case;
                    format!("The instructions of {tool} ({workload}) were {method}.")
                }
                _ => continue,
            };
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
    let counted = comparison.results.iter().any(|result| result.counting.is_some());
    notes.extend(counted.then(|| BLIND_SPOTS.to_owned()));
    notes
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
        let decimals = change.metric.decimals();
        row([
            Cell::text(change.metric),
            Cell::number(change.base, change.metric.show()),
            Cell::number(change.head, change.metric.show()),
            Cell::text(change.ratio.map_or("too few pairs".into(), |r| format!("{r:.decimals$}"))),
            Cell::number(change.pairs as f64, |count| count.to_string()),
            Cell::text(verdict(change)),
        ])
    };
    result.changes.iter().map(measure).collect()
}

fn verdict(change: &Change) -> String {
    let metric = change.metric;
    let looks_large = change
        .ratio
        .is_some_and(|ratio| (ratio.median - 1.0).abs() > change.threshold.min(WIDEST_SAME));
    match change.verdict {
        _ if change.is_regression() => format!("{}: regression", metric.direction(true)),
        Verdict::Slower if change.regression.is_none() => {
            format!("{}: undecided", metric.direction(true))
        }
        Verdict::Slower => metric.direction(true).into(),
        Verdict::Faster => metric.direction(false).into(),
        Verdict::Same if change.under_floor && looks_large => {
            format!("same: under the floor of {}", metric.show()(metric.floor()))
        }
        Verdict::Same => "same".into(),
        Verdict::Undecided if change.regression.is_some() => "no regression".into(),
        Verdict::Undecided => "undecided".into(),
    }
}
