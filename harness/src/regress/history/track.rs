//! Records commits, each measured beside a fixed reference build.

use std::collections::HashSet;
use std::path::Path;
use std::slice;
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};

use super::records::{self, CaseOutcome, CaseResult, InstructionCount, Measured, Record};
use super::series::{self, Step};
use crate::regress::build::{Commit, DoesNotBuild};
use crate::regress::judge::{
    Benchmark, Causes, Change, ERROR_RATE, Metric, Objection, Question, Runner, Trial,
};
use crate::store::{Machine, without_folders};
use crate::support::errors::Interrupted;
use crate::support::terminal::{printable, say};

/// A point is precise enough when its interval reaches this share of the threshold to each side.
const PRECISION: f64 = 0.3;

/// Records each of `commits` that lacks a result, or with `again` each one, oldest first.
/// Returns how many that were.
pub fn record(
    runner: &Runner,
    commits: Vec<Commit>,
    again: bool,
    machine: &Machine,
    reports: &Path,
) -> Result<usize> {
    let repository = runner.repository();
    ensure!(
        !repository.is_shallow()?,
        "a shallow clone cannot put commits in order; run `git fetch --unshallow`"
    );
    let records = records::load(reports)?;
    let subjects = runner.settings.subjects.iter();
    let all = subjects.map(|subject| Progress::resume(runner, subject, &records, machine));
    let mut all = all.collect::<Result<Vec<_>>>()?;

    let (mut recorded, mut shown_logs) = (0, HashSet::new());
    for commit in commits {
        let due = all.iter_mut().filter(|progress| again || !progress.done.contains(&commit.hash));
        let results = measure(runner, &commit, due)?;
        results.iter().for_each(|result| announce(&commit, result, &mut shown_logs));
        if !results.is_empty() {
            let record = Record {
                format: records::FORMAT,
                recorded: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
                machine: machine.clone(),
                depth: repository.depth(&commit)?,
                commit,
                results,
            };
            record.save(reports)?;
            recorded += 1;
        }
    }
    Ok(recorded)
}

/// Looks for the cause of each step that has none.
pub fn explain_steps(runner: &Runner, machine: &Machine, reports: &Path) -> Result<()> {
    let (records, settings) = (records::load(reports)?, &runner.settings);
    let metrics = Metric::judged(&settings.metrics);
    for track in series::arrange(&records).iter().filter(|track| track.machine.key == machine.key) {
        let Some(subject) = settings.subjects.iter().find(|s| s.case() == *track.case) else {
            continue;
        };
        let series = track.series.iter().filter(|series| metrics.contains(&series.metric));
        for step in series.flat_map(|s| track.steps(s, settings.thresholds.of(s.metric))) {
            match explain(runner, subject, &step, reports) {
                Err(error) if error.is::<Interrupted>() => return Err(error),
                Err(error) => {
                    say!("warning: the step at {} has no cause: {error:#}", step.after.commit)
                }
                Ok(()) => {}
            }
        }
    }
    Ok(())
}

fn explain(runner: &Runner, subject: &Benchmark, step: &Step, reports: &Path) -> Result<()> {
    let folder = reports.join(&step.profiles);
    if Causes::load(&folder).is_some_and(|causes| causes.is_complete()) {
        return Ok(());
    }
    let mut trial = runner.trial(subject, [&step.before.commit, &step.after.commit])?;
    if step.metric == Metric::Time {
        // A few pairs tell sleep from work.
        let (metrics, is_answered) = (&[step.metric], &|_: &Change| true);
        let question =
            Question { stretch: false, ..Question::new(metrics, ERROR_RATE, is_answered) };
        runner.sample(slice::from_mut(&mut trial), &question)?;
    }
    Causes::find(runner, &mut trial, &[step.metric], Some((reports, &step.profiles)))?.save(&folder)
}

/// One subject's record, as far as it has come.
struct Progress<'a> {
    subject: &'a Benchmark,
    /// The first commit that works becomes the reference.
    reference: Option<Commit>,
    done: Vec<String>,
}

impl<'a> Progress<'a> {
    /// Takes up the oldest reference that we can still build: this machine's, or else
    /// another's, so that the counts of both can form one series.
    fn resume(
        runner: &Runner,
        subject: &'a Benchmark,
        all: &[Record],
        machine: &Machine,
    ) -> Result<Self> {
        let case = subject.case();
        let results = all.iter().filter_map(|record| {
            Some((record, &record.results.iter().find(|entry| entry.case == case)?.outcome))
        });
        let (own, others): (Vec<_>, Vec<_>) =
            results.partition(|(r, _)| r.machine.key == machine.key);
        let mut references: Vec<&str> = (own.iter().chain(&others))
            .filter_map(|(_, outcome)| Some(outcome.measured()?.reference.as_str()))
            .collect();
        references.dedup();
        let mut reference = None;
        for commit in references.iter().filter_map(|hash| runner.repository().commit(hash).ok()) {
            let built = DoesNotBuild::split(runner.build(&subject.tool, &commit))?;
            if built.err().is_none_or(|error| error.is_commits_fault) {
                reference = Some(commit);
                break;
            }
        }

        let is_done = |record: &Record, outcome: &CaseOutcome, metric: Metric| {
            let is_own = record.machine.key == machine.key;
            let Some(measured) = outcome.measured() else { return is_own };
            reference.as_ref().is_some_and(|reference| reference.hash == measured.reference)
                && match metric {
                    Metric::Time => is_own && !measured.untimed,
                    Metric::Instructions => measured
                        .instructions
                        .as_ref()
                        .is_some_and(|counted| is_own || counted.is_like_ours(runner.compilers())),
                    _ => is_own,
                }
        };
        let with = |metric| {
            let results =
                own.iter().chain(&others).filter(|(r, outcome)| is_done(r, outcome, metric));
            results.map(|(record, _)| record.commit.hash.clone()).collect::<Vec<_>>()
        };
        let done = runner.settings.metrics.iter().map(|&metric| with(metric));
        let both =
            |a: Vec<String>, b: Vec<String>| a.into_iter().filter(|h| b.contains(h)).collect();
        let done = done.reduce(both).unwrap_or_default();
        Ok(Self { subject, reference, done })
    }
}

fn measure<'a, 's: 'a>(
    runner: &Runner,
    commit: &Commit,
    due: impl Iterator<Item = &'a mut Progress<'s>>,
) -> Result<Vec<CaseResult>> {
    let (mut entries, mut trials, mut running) = (Vec::new(), Vec::new(), Vec::new());
    for progress in due {
        let subject = progress.subject;
        if let Err(error) = DoesNotBuild::split(runner.build(&subject.tool, commit))? {
            let (outcome, log) =
                (CaseOutcome::Gap("does not build".into()), without_folders(&error.log));
            entries.push(CaseResult { case: subject.case(), outcome, log: Some(log) });
            continue;
        }
        trials
            .push(runner.trial(subject, [progress.reference.as_ref().unwrap_or(commit), commit])?);
        running.push(progress);
    }
    // Every record holds a ratio of time, if only a rough one.
    let judged = Metric::judged(&runner.settings.metrics);
    let is_taken = |metric: &Metric| *metric == Metric::Time || judged.contains(metric);
    let metrics = &Vec::from_iter(Metric::RECORDED.into_iter().filter(is_taken));
    let is_answered = &|change: &Change| {
        let enough = PRECISION * change.threshold.max(change.metric.floor() / change.head);
        !judged.contains(&change.metric) || change.ratio.is_some_and(|r| r.half_width() <= enough)
    };
    runner.sample(&mut trials, &Question::new(metrics, ERROR_RATE, is_answered))?;

    for (progress, trial) in running.into_iter().zip(&trials) {
        let entry = entry(runner, trial)?;
        if entry.outcome.measured().is_some() {
            progress.reference.get_or_insert_with(|| commit.clone());
        }
        if let Some(why) = &trial.uncounted {
            say!("warning: {} has no count of instructions: {why}", entry.case);
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn announce(commit: &Commit, result: &CaseResult, shown_logs: &mut HashSet<String>) {
    let CaseResult { case, outcome, log } = result;
    let text = match outcome {
        CaseOutcome::Gap(why) => format!("gap: {why}"),
        CaseOutcome::Measured(measured) => {
            let changes = Metric::RECORDED.into_iter().filter_map(|metric| {
                Some(format!("{metric} {:.1$}", measured.reading(metric)?.1?, metric.decimals()))
            });
            changes.collect::<Vec<_>>().join(", ")
        }
    };
    say!("{} {case}: {text}", commit.short());
    let log = log.iter().filter(|&log| shown_logs.insert(log.clone()));
    log.flat_map(|log| log.lines()).for_each(|line| say!("    {}", printable(line)));
}

fn entry(runner: &Runner, trial: &Trial) -> Result<CaseResult> {
    let (case, [reference, commit]) = (trial.subject.case(), &trial.commits);
    let (outcome, log) = match &trial.failures {
        [Some(failure), _] if reference.hash != commit.hash => {
            bail!(
                "{case} no longer works at the reference commit {} ({failure})",
                reference.short()
            )
        }
        [_, Some(failure)] | [Some(failure), _] => {
            (CaseOutcome::Gap(failure.to_string()), failure.stderr_tail.clone())
        }
        [None, None] => match runner.own_code(trial)? {
            Err(Objection::Wrong(why)) => (CaseOutcome::Gap(why), None),
            own_code => {
                if let Err(doubt) = own_code {
                    say!(
                        "warning: {case} may not be the work of {commit}, since {}",
                        doubt.reason()
                    );
                }
                let measured = measured(runner, trial).expect("sampling ends with an interval");
                (CaseOutcome::Measured(Box::new(measured)), None)
            }
        },
    };
    Ok(CaseResult { case, outcome, log })
}

fn measured(runner: &Runner, trial: &Trial) -> Option<Measured> {
    let [time, instructions, memory, allocations] =
        Metric::RECORDED.map(|metric| runner.change(trial, metric, ERROR_RATE));
    let counted = || {
        Some(InstructionCount {
            count: instructions?.head.round() as u64,
            ratio: instructions?.ratio?,
            method: trial.method.clone()?,
            compilers: runner.compilers().to_owned(),
        })
    };
    Some(Measured {
        reference: trial.commits[0].hash.clone(),
        pairs: time?.pairs,
        ratio: time?.ratio?,
        seconds: time?.head,
        untimed: !runner.settings.metrics.contains(&Metric::Time),
        peak_rss_bytes: memory?.head.round() as u64,
        memory_ratio: memory?.ratio,
        allocations: allocations.map(|change| change.head.round() as u64),
        allocations_ratio: allocations.and_then(|change| change.ratio),
        instructions: counted(),
    })
}
