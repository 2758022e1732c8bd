//! A comparison in words and tables, for the terminal and for a pull request.

use super::causes;
use super::conclusion::conclusion;
use crate::regress::judge::{
    Case, Change, ChangeVerdict, ComparedCase, Comparison, ERROR_RATE, Metric, Ruling, WIDEST_SAME,
};
use crate::report::document::{Block, Cell, Document, Section, Table};
use crate::statistics::median;
use crate::store::{Depth, Sample, Status};
use crate::support::units;

const COLUMNS: [&str; 10] = [
    "Tool",
    "Corpus",
    "Workload",
    "Checked",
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
    let rows = results.iter().flat_map(rows).collect();
    let mut blocks = vec![Block::Table(Table::new(&COLUMNS, rows))];
    let mut logs = Vec::new();
    for result in results {
        let warning = |text| Block::Warning(format!("{}: {text}", result.case));
        blocks.extend(result.behaviour.iter().map(warning));
        // A log of one line has just been quoted.
        let log = result.log.iter().filter(|log| log.contains('\n') || result.behaviour.is_empty());
        for log in log.filter(|log| !logs.contains(log)).collect::<Vec<_>>() {
            logs.push(log);
            blocks.push(Block::Code(log.clone()));
        }
    }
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
        let mut blocks: Vec<_> = result.growth.iter().flat_map(causes::growing).collect();
        blocks.extend(causes::blocks(&result.causes));
        if !blocks.is_empty() {
            sections.push(Section::new(format!("What changed in {}", result.case), blocks));
        }
    }
    let lead = conclusion(comparison);
    Document { title: "gatebench compare".into(), lead, sections, ..Document::default() }
}

fn notes(comparison: &Comparison) -> Vec<String> {
    let mut notes = Vec::new();
    for note in comparison.results.iter().flat_map(notes_on) {
        notes.extend((!notes.contains(&note)).then_some(note));
    }
    let counted = comparison.results.iter().any(|result| result.counting.is_some());
    notes.extend(counted.then(|| BLIND_SPOTS.to_owned()));
    notes
}

fn notes_on(result: &ComparedCase) -> Vec<String> {
    let (case @ Case { tool, workload, .. }, mut notes) = (&result.case, Vec::new());
    match &result.check_notes {
        [Some(base), Some(head)] if base == head => {
            notes.push(format!("Both checks of {case}: {head}."))
        }
        [base, head] => {
            notes.extend(base.iter().map(|note| format!("The base's check of {case}: {note}.")));
            notes.extend(head.iter().map(|note| format!("The head's check of {case}: {note}.")));
        }
    }
    if result.changes.iter().any(|change| change.metric == Metric::Time) {
        if result.pairs.as_flattened().iter().any(Sample::is_starved) {
            notes.push(
                "The machine was busy. Times leave out the wait for a CPU, and keep sleep.".into(),
            );
        }
        if result.pairs.iter().any(|[base, head]| base.has_own_clock() != head.has_own_clock()) {
            notes.push(format!(
                "Only one side of {tool} has a clock, so whole processes were timed."
            ));
        }
    }
    if let Some(growth) = &result.growth {
        let sizes = [growth.to_bytes, growth.counts[0].0, growth.counts[growth.counts.len() - 1].0];
        let [target, least, most] = sizes.map(|bytes| units::bytes(bytes as f64));
        notes.push(format!(
            "The growth of {case} is its instructions at {target}, projected from {least} to {most}."
        ));
    }
    let method = result.counting.iter().filter(|_| !result.changes.is_empty());
    notes.extend(
        method.map(|method| format!("The instructions of {tool} ({workload}) were {method}.")),
    );
    notes
}

fn rows(result: &ComparedCase) -> Vec<Vec<Cell>> {
    let Case { tool, corpus, workload, .. } = &result.case;
    let row = |rest: [Cell; 6]| {
        let start = [tool.clone(), corpus.clone(), workload.to_string(), checked(result)];
        start.into_iter().map(Cell::text).chain(rest).collect()
    };
    if result.changes.is_empty() {
        let [base, head] = result.status.map(Cell::text);
        let verdict = Cell::text(match result.verdict {
            Ruling::Regression => "broken",
            ref ruling => ruling.name(),
        });
        return vec![row([Cell::default(), base, head, Cell::default(), Cell::default(), verdict])];
    }
    let is_void = result.open.iter().any(|open| open.metric.is_none());
    let measure = |change: &Change| {
        let (metric, decimals) = (change.metric, change.metric.decimals());
        let is_judged = !is_void || change.is_regression();
        row([
            Cell::text(if metric == Metric::Process {
                "whole process".into()
            } else {
                metric.to_string()
            }),
            Cell::number(change.base, metric.show()),
            Cell::number(change.head, metric.show()),
            Cell::text(match change.ratio {
                None => "too few pairs".into(),
                Some(ratio) if metric == Metric::Growth => units::change(ratio.median, decimals),
                Some(ratio) => format!("{ratio:.decimals$}"),
            }),
            Cell::number(change.pairs as f64, |count| count.to_string()),
            Cell::text(if is_judged { verdict(change) } else { Ruling::NotJudged.name().into() }),
        ])
    };
    result.changes.iter().map(measure).collect()
}

/// How far each side that ran was checked.
fn checked(result: &ComparedCase) -> String {
    let [base, head] = [0, 1].map(|side| match (result.status[side], result.checked[side]) {
        (Status::Ok, Depth::None) => Some("unverified".to_owned()),
        (Status::Ok, depth) => Some(depth.to_string()),
        _ => None,
    });
    if base == head {
        return head.unwrap_or_default();
    }
    let sides = [("base", base), ("head", head)].into_iter();
    let sides = sides.filter_map(|(side, depth)| Some(format!("{side} {}", depth?)));
    sides.collect::<Vec<_>>().join(", ")
}

fn verdict(change: &Change) -> String {
    let metric = change.metric;
    let looks_large = change
        .ratio
        .is_some_and(|ratio| (ratio.median - 1.0).abs() > change.threshold.min(WIDEST_SAME));
    match change.verdict {
        _ if change.is_regression() => format!("{}: regression", metric.direction(true)),
        ChangeVerdict::Slower if change.regression.is_none() => {
            format!("{}: undecided", metric.direction(true))
        }
        ChangeVerdict::Slower => metric.direction(true).into(),
        ChangeVerdict::Faster => metric.direction(false).into(),
        ChangeVerdict::Same if change.under_floor && looks_large => {
            format!("same: under the floor of {}", metric.show()(metric.floor()))
        }
        ChangeVerdict::Same => "same".into(),
        ChangeVerdict::Undecided if change.regression.is_some() => "no regression".into(),
        ChangeVerdict::Undecided => "undecided".into(),
    }
}
