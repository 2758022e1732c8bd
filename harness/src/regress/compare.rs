//! Two commits against each other, on every subject.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::cause::Causes;
use super::counting::Method;
use super::git::Commit;
use super::metric::Metric;
use super::pairs::Change;
use super::records::Case;
use super::same_program;
use super::trial::Trial;
use super::verdict::{ERROR_RATE, Verdict};
use super::workshop::{Question, Workshop};
use crate::store::{Machine, Sample, Status};
use crate::support::terminal::say;

pub(super) const FORMAT: u32 = 1;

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
    pub results: Vec<Compared>,
}

#[derive(Serialize)]
pub struct Compared {
    #[serde(flatten)]
    pub case: Case,
    corpus_bytes: u64,
    /// Of the base and the head.
    pub status: [Status; 2],
    /// A measure grew past the threshold, or the head is broken.
    pub regression: bool,
    /// Empty unless both sides are `ok`.
    pub changes: Vec<Change>,
    /// What was asked and has no answer.
    pub open: Vec<Open>,
    /// Failures, and counts that differ.
    pub behaviour: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counting: Option<Method>,
    #[serde(flatten)]
    pub causes: Causes,
    pub pairs: Vec<[Sample; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    instruction_pairs: Vec<[u64; 2]>,
}

#[derive(Serialize)]
pub struct Open {
    /// `None` for the whole case.
    pub metric: Option<Metric>,
    pub why: String,
}

impl Comparison {
    pub const FILE_NAME: &str = "compare.json";

    /// Flamegraphs go into the folder `out`. With `stretch`, the budget yields to the fewest pairs.
    pub fn measure(
        workshop: &Workshop,
        [base, head]: [Commit; 2],
        stretch: bool,
        out: &Path,
    ) -> Result<Self> {
        let metrics = Metric::judged(&workshop.settings.metrics);
        let mut trials = workshop.trials([&base, &head])?;
        let error_rate = ERROR_RATE / (trials.len() * metrics.len()) as f64;
        say!("Measuring {head} against {base}");
        let is_answered = &Change::is_settled;
        workshop.sample(
            &mut trials,
            &Question { metrics: &metrics, error_rate, stretch, is_answered },
        )?;

        let mut results = Vec::new();
        for (index, mut trial) in trials.into_iter().enumerate() {
            let changes = metrics.iter().filter_map(|&m| workshop.change(&trial, m, error_rate));
            let changes: Vec<Change> = changes.collect();
            // A count by function is exact, so it is worth showing for a gain too.
            let is_explained = |change: &&Change| {
                let moved = matches!(change.verdict, Verdict::Slower | Verdict::Faster);
                let is_counted = moved || trial.functions.is_some();
                change.is_regression() || change.metric == Metric::Instructions && is_counted
            };
            let explained: Vec<_> = changes.iter().filter(is_explained).map(|c| c.metric).collect();
            let subfolder = format!("profiles/{}", index + 1);
            let causes = Causes::find(workshop, &mut trial, &explained, Some((out, &subfolder)))?;
            results.push(Compared::new(trial, changes, causes));
        }
        let threshold = workshop.settings.thresholds.of(Metric::Time);
        let machine = Machine::current();
        Ok(Self { format: FORMAT, machine, base, head, threshold, metrics, results })
    }

    /// With `gate`, a question that stays open fails too.
    pub fn passes(&self, gate: bool) -> bool {
        let any = |test: fn(&Compared) -> bool| self.results.iter().any(test);
        !any(|result| result.regression)
            && self.measured_anything()
            && !(gate && any(|result| !result.open.is_empty()))
    }

    /// Memory alone is no answer to a question about time or instructions.
    pub fn measured_anything(&self) -> bool {
        let asked = |change: &Change| change.metric <= self.metrics[0].max(Metric::Instructions);
        self.results.iter().any(|result| result.changes.iter().any(asked))
    }
}

impl Compared {
    fn new(trial: Trial, changes: Vec<Change>, causes: Causes) -> Self {
        let [base_fails, head_fails] = trial.failures.each_ref().map(Option::is_some);
        // An external tool that never worked is no regression.
        let broken = head_fails && (!base_fails || trial.subject.tool.is_ours());
        let regression = broken || changes.iter().any(Change::is_regression);
        let behaviour = trial.behaviour();

        let mut open = Vec::new();
        let mut leave = |metric, why: String| open.push(Open { metric, why });
        if trial.has_failed() && !broken {
            leave(None, behaviour.concat());
        } else if let Some(program) = shared_program(&trial).filter(|_| !regression) {
            let why = format!(
                "both sides seem to run the same program, `{program}`; \
                 name it by a path relative to the top of the repository"
            );
            leave(None, why);
        }
        if let Some(why) = trial.uncounted.clone().filter(|_| !trial.has_failed()) {
            leave(Some(Metric::Instructions), why);
        }
        for change in changes.iter().filter(|change| change.regression.is_none()) {
            let why = match change.ratio {
                None => "the --budget allowed too few pairs",
                Some(_) => "the interval still holds the threshold; a larger --budget may decide",
            };
            leave(Some(change.metric), why.to_owned());
        }
        Self {
            case: trial.subject.case(),
            corpus_bytes: trial.subject.corpus.info.bytes,
            status: trial.failures.each_ref().map(|f| f.as_ref().map_or(Status::Ok, |f| f.status)),
            regression,
            changes,
            open,
            behaviour,
            counting: trial.method,
            causes,
            pairs: trial.pairs.samples,
            instruction_pairs: trial.pairs.instructions,
        }
    }
}

fn shared_program<'a>(trial: &Trial<'a>) -> Option<&'a str> {
    let entry = trial.subject.tool.entry()?;
    let command = entry.command_for(trial.subject.workload)?;
    same_program::outside(entry, command, trial.sites[1].folder.as_deref()?)
}
