//! One checked sample, from one fresh process.

use anyhow::{Result, ensure};
use gatebench_worker::protocol::{self, Answer};

use super::check;
use super::timing::combine;
use crate::corpus::Corpus;
use crate::process::{Failure, interrupt, run_limited};
use crate::store::{Counts, Limits, Row, Sample, Status, Workload};
use crate::support::home;
use crate::tools::{Prepared, Site, Tool};

#[derive(Clone, Debug)]
pub struct Checked {
    pub sample: Sample,
    /// Whether the tool said anything that could be compared with the reference.
    pub verified: bool,
    /// All that it reported, compared or not.
    pub counts: Counts,
}

pub type Outcome = Result<Checked, Failure>;

/// Runs `tool` once. Whatever the tool does is an [`Outcome`]; an error is a fault of ours, or an
/// interruption.
pub fn take_sample(
    tool: &Tool,
    corpus: &Corpus,
    workload: Workload,
    site: &Site,
    limits: &Limits,
) -> Result<Outcome> {
    let _deferral = interrupt::defer()?;
    if !tool.supports(workload) {
        return Ok(Err(Failure::new(
            Status::Unavailable,
            format!("it has no {workload} workload"),
        )));
    }
    if let Some(missing) = tool.missing_at(site) {
        return Ok(Err(missing.clone()));
    }
    corpus.reference()?;
    let prepared = tool.prepare(corpus, workload, site)?;
    let outcome = run_and_check(tool, corpus, workload, site, limits, &prepared)?;
    // What the machine or the user did is never charged to the tool.
    corpus.ensure_unchanged()?;
    if let Err(failure) = &outcome {
        prepared.scratch.ensure_room()?;
        ensure!(!failure.blames_a_full_disk(), "{}: {}", home::no_room(), failure.cause);
    }
    Ok(outcome)
}

fn run_and_check(
    tool: &Tool,
    corpus: &Corpus,
    workload: Workload,
    site: &Site,
    limits: &Limits,
    prepared: &Prepared,
) -> Result<Outcome> {
    let reference = corpus.reference()?;
    let finished = run_limited(&prepared.invocation, limits)?;
    if let Some(failure) = Failure::of(&finished, limits) {
        return Ok(Err(failure));
    }
    let wrong = |cause: String| Failure::new(Status::Wrong, cause);
    let answer: Answer = match protocol::last_answer(&finished.stdout) {
        // Its driver is ours, and never ran to the end.
        Ok(None) if tool.entry().is_some_and(|entry| entry.built_in) => {
            let told = Failure::told_by(Status::Unavailable, &finished);
            let cause = format!("its driver gave no answer: {}", told.cause);
            return Ok(Err(Failure { cause: cause.trim_end_matches([':', ' ']).into(), ..told }));
        }
        Ok(answer) => answer.unwrap_or_default(),
        Err(error) => return Ok(Err(wrong(format!("its result line is malformed: {error}")))),
    };
    if answer.refused {
        return Ok(Err(Failure::told_by(Status::Refused, &finished)));
    }
    let mut verdict = check::answer(tool, &answer, reference, workload, site);
    if let Ok(verified) = verdict
        && workload != Workload::Parse
        && !(site.discard_output && tool.is_ours())
    {
        let written = check::written(tool, &answer, corpus, workload, &prepared.output, site)?;
        verdict = written.map(|read_back| verified || read_back);
    }
    let checked = verdict.and_then(|verified| {
        Ok(Checked {
            sample: combine(&answer, finished.usage, workload)?,
            verified,
            counts: answer.counts,
        })
    });
    Ok(checked.map_err(wrong))
}

impl Row {
    /// Adds a sample. A failure voids the row's earlier samples: a flaky tool is not ranked.
    pub fn record(&mut self, outcome: Outcome) {
        match outcome {
            Ok(Checked { sample, verified, .. }) => {
                self.unverified |= !verified;
                self.samples.push(sample);
            }
            Err(Failure { status, cause, stderr_tail }) => {
                let blank = Row::new(&self.tool, &self.corpus, self.workload);
                *self = Row { status, cause: Some(cause), stderr_tail, ..blank };
            }
        }
    }
}
