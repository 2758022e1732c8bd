//! Two commits against each other, on every subject.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::cause::Causes;
use super::counting::Method;
use super::metric::Metric;
use super::pairs::Change;
use super::projection::Projection;
use super::ruling::{Open, Ruling};
use super::runner::{Question, Runner};
use super::subject::Case;
use super::trial::{HEAD, Trial};
use super::verdict::ChangeVerdict;
use crate::regress::build::Commit;
use crate::store::{Depth, Machine, Sample, Status};
use crate::support::terminal::say;

/// What `compare.json` holds.
#[derive(Serialize)]
pub struct Comparison {
    format: u32,
    pub machine: Machine,
    pub base: Commit,
    pub head: Commit,
    /// That of time, as a fraction. Each change holds its own.
    threshold: f64,
    pub metrics: Vec<Metric>,
    pub results: Vec<ComparedCase>,
}

#[derive(Serialize)]
pub struct ComparedCase {
    #[serde(flatten)]
    pub case: Case,
    corpus_bytes: u64,
    pub verdict: Ruling,
    /// Each array holds the base, then the head.
    pub status: [Status; 2],
    pub checked: [Depth; 2],
    /// What the check of pins left out, or why there was none.
    pub check_notes: [Option<String>; 2],
    /// The head ran, and nothing that it answered could be compared with the reference.
    pub unverified: bool,
    pub regression: bool,
    /// Empty unless both sides are `ok`.
    pub changes: Vec<Change>,
    pub open: Vec<Open>,
    /// Failures, and counts that differ.
    pub behaviour: Vec<String>,
    /// The end of the error output of the head's failure, or else of the base's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counting: Option<Method>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<Projection>,
    #[serde(flatten)]
    pub causes: Causes,
    pub pairs: Vec<[Sample; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    instruction_pairs: Vec<[u64; 2]>,
}

impl Comparison {
    pub const FORMAT: u32 = 1;
    pub const FILE_NAME: &str = "compare.json";

    /// Flamegraphs go into the folder `out`. With `stretch`, the budget yields to the fewest pairs.
    pub fn measure(
        runner: &Runner,
        [base, head]: [Commit; 2],
        stretch: bool,
        out: &Path,
    ) -> Result<Self> {
        let metrics = Metric::judged(&runner.settings.metrics);
        let (mut trials, error_rate) = runner.trials([&base, &head])?;
        say!("Measuring {head} against {base}");
        let question = Question::new(&metrics, error_rate, &Change::is_settled);
        runner.sample(&mut trials, &Question { stretch, stop_at_regression: true, ..question })?;

        let mut results = Vec::new();
        for (index, mut trial) in trials.into_iter().enumerate() {
            let changes = metrics.iter().filter_map(|&m| runner.change(&trial, m, error_rate));
            let mut changes: Vec<Change> = changes.collect();
            let (own_code, asked) = (runner.own_code(&trial)?, &runner.settings.metrics);
            let (ruling, open) = Ruling::of(&trial, own_code, asked, &changes);
            // What may be another program, or may have skipped its work, is never faster.
            if open.iter().any(|open| open.metric.is_none()) {
                let gains =
                    changes.iter_mut().filter(|change| change.verdict == ChangeVerdict::Faster);
                gains.for_each(|gain| gain.verdict = ChangeVerdict::Undecided);
            }
            let is_explained = |change: &&Change| {
                let moved = matches!(change.verdict, ChangeVerdict::Slower | ChangeVerdict::Faster);
                // A count by function that is at hand costs nothing to show.
                let is_at_hand = change.metric == Metric::Instructions && trial.functions.is_some();
                moved || change.is_regression() || is_at_hand
            };
            let explained: Vec<_> = changes.iter().filter(is_explained).map(|c| c.metric).collect();
            let subfolder = format!("profiles/{}", index + 1);
            let causes = Causes::find(runner, &mut trial, &explained, Some((out, &subfolder)))?;
            results.push(ComparedCase::new(trial, (ruling, open), changes, causes));
        }
        let threshold = runner.settings.thresholds.of(Metric::Time);
        let machine = Machine::current();
        Ok(Self { format: Self::FORMAT, machine, base, head, threshold, metrics, results })
    }

    /// With `gate`, every case needs its evidence. Without, only a regression or no answer fails.
    pub fn passes(&self, gate: bool) -> bool {
        let passes = |it: &ComparedCase| if gate { it.verdict.passes() } else { !it.regression };
        self.results.iter().all(passes) && self.has_any_answer()
    }

    /// Memory alone is no answer to a question about speed.
    pub fn has_any_answer(&self) -> bool {
        let is_speed = |metric: &Metric| !matches!(metric, Metric::Memory | Metric::Allocations);
        let asks_speed = self.metrics.iter().any(is_speed);
        self.results.iter().any(|result| {
            let mut measured = result.changes.iter().map(|change| change.metric);
            result.verdict.passes() || measured.any(|it| is_speed(&it) || !asks_speed)
        })
    }
}

impl ComparedCase {
    fn new(
        trial: Trial,
        (verdict, open): (Ruling, Vec<Open>),
        changes: Vec<Change>,
        causes: Causes,
    ) -> Self {
        let status =
            trial.failures.each_ref().map(|it| it.as_ref().map_or(Status::Ok, |f| f.status));
        let checked = [0, 1].map(|side| match status[side] {
            Status::Ok => trial.checks[side].depth,
            _ => Depth::None,
        });
        let failures = [1, 0].map(|side| [&trial.failures[side], &trial.checks[side].failure]);
        let log = failures.into_iter().flatten().flatten().find_map(|it| it.stderr_tail.clone());
        Self {
            case: trial.subject.case(),
            corpus_bytes: trial.subject.corpus.info.bytes,
            regression: matches!(verdict, Ruling::Regression),
            verdict,
            status,
            checked,
            unverified: status[HEAD] == Status::Ok && checked[HEAD] == Depth::None,
            changes,
            open,
            behaviour: trial.behaviour(),
            log,
            check_notes: trial.checks.map(|check| check.note),
            counting: trial.method,
            growth: trial.projection,
            causes,
            pairs: trial.pairs.samples,
            instruction_pairs: trial.pairs.instructions,
        }
    }
}
