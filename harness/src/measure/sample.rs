//! One checked sample, from one fresh process.

use anyhow::{Result, ensure};
use gatebench_worker::protocol::{self, Answer};

use super::check;
use super::pins::{self, Check};
use super::task::Task;
use super::timing::combine;
use crate::corpus::Corpus;
use crate::process::{Failure, ResourceUsage, interrupt, run_checked};
use crate::store::{Counts, Depth, Limits, Row, Sample, Status, Workload};
use crate::support::home;
use crate::tools::{Prepared, Tool};

/// Writing back may take this many times the limit of a read.
const CHECK_TIMEOUT_FACTOR: f64 = 4.0;

#[derive(Clone, Debug)]
pub struct CheckedSample {
    pub sample: Sample,
    pub check: Check,
    /// All that it reported, compared or not.
    pub counts: Counts,
}

pub type Outcome = Result<CheckedSample, Failure>;

/// Runs the task once. Whatever the tool does is an [`Outcome`]; an error is a fault of ours, or an
/// interruption.
pub fn take_sample(task: &Task, limits: &Limits) -> Result<Outcome> {
    let Task { tool, corpus, workload, ref site } = *task;
    let _deferral = interrupt::defer()?;
    if !tool.supports(workload) {
        let cause = format!("it has no {workload} workload");
        return Ok(Err(Failure::new(Status::Unavailable, cause)));
    }
    if let Some(missing) = tool.missing_at(site) {
        // A full disk may be why it could not be tried.
        if !missing.is_absent {
            home::scratch_folder()?.ensure_space()?;
        }
        return Ok(Err(missing.clone()));
    }
    corpus.reference()?;
    let prepared = tool.prepare(corpus, workload, site)?;
    let outcome = run_and_check(task, limits, &prepared)?;
    ensure_fair(outcome.as_ref().err(), corpus, &prepared)?;
    Ok(outcome)
}

/// Follows a sample of `parse` with one more run, off the clock, in which the tool writes back
/// what it built. What the other workloads write has been judged with their samples.
pub fn check_pins(outcome: Outcome, task: &Task, limits: &Limits) -> Result<Outcome> {
    let Task { tool, corpus, workload, ref site } = *task;
    // A digest that differs does not say where, and this check may.
    let is_worth_it =
        outcome.as_ref().err().is_none_or(|it| tool.is_ours() && it.status == Status::Wrong);
    if workload != Workload::Parse || site.discard_output || !is_worth_it {
        return Ok(outcome);
    }
    let Some(prepared) = tool.prepare_check(corpus, site)? else { return Ok(outcome) };
    let limits =
        Limits { timeout_seconds: limits.timeout_seconds * CHECK_TIMEOUT_FACTOR, ..*limits };
    let ran = run(tool, &prepared, &limits)?;
    let judged = match &ran {
        // A tool of ours that cannot write has no excuse.
        Err(failure) if tool.is_ours() && !failure.status.is_a_limit() => Err(failure.clone()),
        Err(failure) => Ok(Check::failed(failure.clone())),
        Ok(_) if !prepared.output.is_file() => {
            Ok(Check::failed(Failure::new(Status::Wrong, "it wrote no netlist")))
        }
        Ok((answer, _)) => pins::judge(task, &prepared.output)?
            .map(|check| Check { link_seconds: answer.link_seconds, ..check })
            .map_err(|cause| Failure::new(Status::Wrong, cause)),
    };
    ensure_fair(ran.as_ref().err().or(judged.as_ref().err()), corpus, &prepared)?;
    Ok(match (outcome, judged) {
        (Ok(checked), Ok(check)) => {
            Ok(CheckedSample { check: checked.check.and(check), ..checked })
        }
        (Err(first), Err(second)) => {
            Err(Failure { cause: format!("{}; {}", first.cause, second.cause), ..first })
        }
        (Err(failure), Ok(_)) | (Ok(_), Err(failure)) => Err(failure),
    })
}

/// What the machine or the user did is never charged to the tool.
fn ensure_fair(failure: Option<&Failure>, corpus: &Corpus, prepared: &Prepared) -> Result<()> {
    corpus.ensure_unchanged()?;
    if let Some(failure) = failure {
        prepared.scratch.ensure_space()?;
        ensure!(!failure.blames_a_full_disk(), "{}: {}", home::cannot_write(), failure.cause);
    }
    Ok(())
}

fn run(
    tool: &Tool,
    prepared: &Prepared,
    limits: &Limits,
) -> Result<Result<(Answer, ResourceUsage), Failure>> {
    let finished = match run_checked(&prepared.invocation, limits)? {
        Ok(finished) => finished,
        Err(failure) => return Ok(Err(failure)),
    };
    let answer: Answer = match protocol::last_answer(&finished.stdout) {
        // Its driver is ours, and never ran to the end.
        Ok(None) if tool.entry().is_some_and(|entry| entry.has_driver()) => {
            let told = Failure::told_by(Status::Unavailable, &finished);
            let cause = format!("its driver gave no answer: {}", told.cause);
            return Ok(Err(Failure { cause: cause.trim_end_matches([':', ' ']).into(), ..told }));
        }
        Ok(answer) => answer.unwrap_or_default(),
        Err(error) => {
            let cause = format!("its result line is malformed: {error}");
            return Ok(Err(Failure::new(Status::Wrong, cause)));
        }
    };
    if answer.refused {
        return Ok(Err(Failure::told_by(Status::Refused, &finished)));
    }
    Ok(Ok((answer, finished.usage)))
}

fn run_and_check(task: &Task, limits: &Limits, prepared: &Prepared) -> Result<Outcome> {
    let Task { tool, corpus, workload, ref site } = *task;
    let (answer, usage) = match run(tool, prepared, limits)? {
        Ok(ran) => ran,
        Err(failure) => return Ok(Err(failure)),
    };
    let mut verdict = check::answer(task, &answer, corpus.reference()?);
    if let Ok(counted) = verdict.clone()
        && workload != Workload::Parse
        && !(site.discard_output && tool.is_ours())
    {
        let written = check::written(task, &answer, &prepared.output)?;
        verdict = written.map(|read_back| counted.and(read_back));
    }
    let checked = verdict.and_then(|check| {
        Ok(CheckedSample {
            sample: combine(&answer, usage, workload)?,
            check,
            counts: answer.counts,
        })
    });
    Ok(checked.map_err(|cause| Failure::new(Status::Wrong, cause)))
}

impl Row {
    /// Adds a sample. A failure voids the row's earlier samples: a flaky tool is not ranked.
    pub fn record(&mut self, outcome: Outcome) {
        match outcome {
            Ok(CheckedSample { sample, check, .. }) => {
                // The deepest check is made once, with the first sample.
                if self.samples.is_empty() {
                    self.checked = check.depth;
                    self.unverified = check.depth == Depth::None;
                    (self.check_note, self.link_seconds) = (check.note, check.link_seconds);
                }
                self.samples.push(sample);
            }
            Err(Failure { status, cause, stderr_tail, .. }) => {
                let blank = Row::new(&self.tool, &self.corpus, self.workload);
                *self = Row { status, cause: Some(cause), stderr_tail, ..blank };
            }
        }
    }
}
