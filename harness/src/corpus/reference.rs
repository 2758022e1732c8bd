//! The right answer for a corpus, against which every sample is checked.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use gatebench_worker::backends::BACKENDS;
use gatebench_worker::protocol::{self, Description, Feature, Job};

use crate::process::{Failure, Invocation, run_checked};
use crate::store::{CorpusInfo, Counts, Limits, Status};
use crate::support::terminal::say;

/// The user's limits are for the tools under test; finding the answer has its own.
const TIMEOUT_SECONDS: f64 = 3600.0;

#[derive(Clone, Debug, Default)]
pub struct Reference {
    /// Empty if there is no reference, as for a file that our backends refuse.
    pub counts: Counts,
    pub digest: Option<String>,
    pub features: BTreeSet<Feature>,
    /// A backend reads the corpus, and no other reads it alike.
    pub disputed: bool,
    commonest_cell: Option<(String, u64)>,
    pub(super) includes_hash: Option<String>,
}

impl Reference {
    /// Asks one backend after another, until two agree. The generator's counts overrule them.
    pub(super) fn establish(
        job: Job,
        corpus: &CorpusInfo,
        text_features: &BTreeSet<Feature>,
    ) -> Result<Self> {
        let (mut votes, mut reference) = (Vec::new(), Self::default());
        for backend in BACKENDS {
            let vote = describe(&Job { backend: backend.name.into(), ..job.clone() })?.ok();
            if let Some(agreed) = vote.clone().filter(|_| votes.contains(&vote)) {
                reference = Self {
                    counts: agreed.counts,
                    digest: Some(agreed.digest),
                    features: agreed.features,
                    disputed: false,
                    commonest_cell: agreed.commonest_cell,
                    includes_hash: agreed.includes_hash,
                };
                break;
            }
            // A file that one backend reads and the others refuse is in dispute too.
            reference.disputed |= vote.is_some();
            votes.push(vote);
        }
        if votes.iter().any(|vote| *vote != votes[0]) {
            say!(
                "warning: our backends disagree on {}; `gatebench verify` shows where",
                corpus.name
            );
        }
        if !corpus.counts.is_empty() {
            reference.counts = corpus.counts.clone();
        }
        reference.features.extend(text_features);
        Ok(reference)
    }

    /// The cell that `edit` removes, and how many instances go with it.
    pub fn cell_to_remove(&self) -> (&str, u64) {
        self.commonest_cell.as_ref().map_or(("NO_SUCH_CELL", 0), |(cell, count)| (cell, *count))
    }
}

/// Reads a netlist in a child, which keeps this process small and alive whatever the file holds.
pub fn describe(job: &Job) -> Result<Result<Description, Failure>> {
    let limits = Limits::with_timeout(TIMEOUT_SECONDS);
    let job = Job { threads: 0, ..job.clone() };
    let worker = Invocation::of_worker(None, &job, ["--describe".into()]);
    Ok(match run_checked(&worker, &limits)? {
        // Our own limits say nothing about the netlist, or about the tool that wrote it.
        Err(Failure { status, cause, .. })
            if status.is_a_limit() || status == Status::Unavailable =>
        {
            bail!("cannot check the answers, since {} was stopped: {cause}", job.backend)
        }
        Err(failure) => Err(failure),
        Ok(finished) => {
            Ok(protocol::last_answer(&finished.stdout)?.context("the worker gave no answer")?)
        }
    })
}
