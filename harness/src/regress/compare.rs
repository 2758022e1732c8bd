//! Two commits against each other, on every subject.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::cause::{self, Cause};
use super::git::Commit;
use super::pairs::{Change, Metric, Pairs};
use super::records::Case;
use super::trials::{Trial, Workshop};
use super::verdict::ERROR_RATE;
use crate::store::{Machine, Status};
use crate::support::terminal::say;

const FORMAT: u32 = 1;

/// What `compare.json` holds.
#[derive(Serialize)]
pub struct Comparison {
    format: u32,
    pub machine: Machine,
    pub base: Commit,
    pub head: Commit,
    /// A fraction.
    pub threshold: f64,
    pub results: Vec<Compared>,
}

#[derive(Serialize)]
pub struct Compared {
    #[serde(flatten)]
    pub case: Case,
    /// Of the base and the head.
    pub status: [Status; 2],
    /// A measure grew past the threshold, or the head is broken.
    pub regression: bool,
    /// Empty unless both sides are `ok`.
    pub changes: Vec<Change>,
    /// Failures, and counts that differ.
    pub behaviour: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    pub pairs: Pairs,
}

impl Comparison {
    /// Flamegraphs go into the folder `out`.
    pub fn measure(workshop: &Workshop, base: Commit, head: Commit, out: &Path) -> Result<Self> {
        let threshold = workshop.settings.threshold;
        let mut trials = trials(workshop, [&base, &head])?;
        let error_rate = ERROR_RATE / trials.len() as f64;
        say!("Measuring {head} against {base}");
        workshop.sample(&mut trials, |pairs, overtime| {
            let changes = pairs.changes(threshold, error_rate);
            !changes.is_empty() && (overtime || changes.iter().all(Change::is_settled))
        })?;

        let mut results = Vec::new();
        for (index, trial) in trials.into_iter().enumerate() {
            let changes = trial.pairs.changes(threshold, error_rate);
            let changes = if trial.has_failed() { Vec::new() } else { changes };
            let slower = changes.iter().any(|c| c.metric == Metric::Time && c.is_regression());
            let profile = || cause::draw(workshop, &trial, out, &format!("profiles/{}", index + 1));
            let [base_fails, head_fails] = trial.failures.each_ref().map(Option::is_some);
            // An external tool that never worked is only a row.
            let broken = head_fails && (!base_fails || trial.subject.tool.is_ours());
            results.push(Compared {
                case: trial.subject.case(),
                status: trial
                    .failures
                    .each_ref()
                    .map(|f| f.as_ref().map_or(Status::Ok, |f| f.status)),
                regression: broken || changes.iter().any(Change::is_regression),
                behaviour: behaviour(&trial),
                cause: (slower && workshop.settings.profile).then(profile).transpose()?,
                changes,
                pairs: trial.pairs,
            });
        }
        Ok(Self { format: FORMAT, machine: Machine::current(), base, head, threshold, results })
    }

    pub fn regressions(&self) -> usize {
        self.results.iter().filter(|result| result.regression).count()
    }
}

/// A trial of each subject.
pub(super) fn trials<'a>(workshop: &'a Workshop, commits: [&Commit; 2]) -> Result<Vec<Trial<'a>>> {
    workshop.settings.subjects.iter().map(|subject| workshop.trial(subject, commits)).collect()
}

pub(super) fn behaviour(trial: &Trial) -> Vec<String> {
    const CHANGED: &str = "change of behaviour";
    match &trial.failures {
        [Some(base), Some(head)] if base.cause == head.cause => {
            vec![format!("both sides fail ({head})")]
        }
        [Some(base), Some(head)] => {
            vec![format!("{CHANGED}: the base fails ({base}), the head otherwise ({head})")]
        }
        [Some(base), None] => vec![format!("{CHANGED}: only the base fails ({base})")],
        [None, Some(head)] => vec![format!("{CHANGED}: only the head fails ({head})")],
        [None, None] => {
            let names: BTreeSet<_> = trial.counts.iter().flat_map(|counts| counts.keys()).collect();
            let changed = names.into_iter().filter_map(|name| {
                let [base, head] = trial
                    .counts
                    .each_ref()
                    .map(|counts| counts.get(name).map_or("none".to_owned(), u64::to_string));
                (base != head).then(|| format!("{CHANGED}: {name} went from {base} to {head}"))
            });
            changed.collect()
        }
    }
}
