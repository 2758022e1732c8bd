//! One checked sample, from one fresh process.

use anyhow::Result;

use super::check;
use crate::corpus::Corpus;
use crate::process::{Failure, Usage, interrupt, run_limited};
use crate::store::{Counts, Limits, Row, Sample, Status, Workload};
use crate::tools::{Site, Tool};
use crate::worker::{self, Answer};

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
        interrupt::check()?;
        return Ok(Err(missing.clone()));
    }
    let reference = corpus.reference()?;
    let prepared = tool.prepare(corpus, workload, site)?;
    let finished = run_limited(&prepared.invocation, limits)?;
    if let Some(failure) = Failure::of(&finished, limits) {
        return Ok(Err(failure));
    }
    let wrong = |cause: String| Failure::new(Status::Wrong, cause);
    let answer: Answer = match worker::last_answer(&finished.stdout) {
        Ok(answer) => answer.unwrap_or_default(),
        Err(error) => return Ok(Err(wrong(format!("its result line is malformed: {error}")))),
    };
    if answer.refused {
        return Ok(Err(Failure::refusal(&finished)));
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

/// Joins what the tool said with what the launcher saw.
fn combine(answer: &Answer, usage: Usage, workload: Workload) -> Result<Sample, String> {
    let check = answer.check_seconds.unwrap_or(0.0);
    let wall_seconds = usage.wall_seconds - check;
    let times = [answer.seconds, answer.parse_seconds, answer.teardown_seconds, Some(check)];
    let impossible = |time: &f64| !(0.0..usage.wall_seconds).contains(time);
    if let Some(time) = times.into_iter().flatten().find(impossible) {
        return Err(format!("it reported {time} s, in a run of {:.4} s", usage.wall_seconds));
    }
    let (parse_seconds, before_clock) = match workload {
        Workload::Parse => (answer.seconds, None),
        Workload::Write => (answer.parse_seconds, answer.parse_seconds),
        Workload::Edit => (answer.parse_seconds, None),
    };
    let outside: f64 = [before_clock, answer.teardown_seconds].into_iter().flatten().sum();
    // A clock too coarse to see the work is no better than none.
    let own_seconds = answer.seconds.filter(|&seconds| seconds > 0.0);
    Ok(Sample {
        seconds: own_seconds.unwrap_or(wall_seconds),
        wall_seconds,
        peak_rss_bytes: answer.peak_rss_bytes.unwrap_or(usage.peak_rss_bytes),
        startup_seconds: own_seconds.map(|seconds| (wall_seconds - seconds - outside).max(0.0)),
        parse_seconds,
        teardown_seconds: answer.teardown_seconds,
        cpu_seconds: Some((usage.cpu_seconds - check).max(0.0)),
        page_faults: Some(usage.page_faults),
        allocations: answer.allocations,
        counters: usage.counters,
    })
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
