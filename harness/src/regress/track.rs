//! Records commits, each measured beside a fixed reference build.

use std::path::Path;
use std::slice;

use anyhow::{Result, bail, ensure};

use super::builds::DoesNotBuild;
use super::cause::Causes;
use super::git::Commit;
use super::metric::Metric;
use super::pairs::Change;
use super::records::{self, Counted, Entry, Measured, Outcome, Record};
use super::series::{self, Step};
use super::trial::{Subject, Trial};
use super::verdict::ERROR_RATE;
use super::workshop::{Question, Workshop};
use crate::store::{Machine, without_folders};
use crate::support::errors::Interrupted;
use crate::support::terminal::{printable, say};

/// A point is precise enough when its interval reaches this share of the threshold to each side.
const PRECISION: f64 = 0.3;

/// Records each of `commits` that lacks a result, or with `again` each one, oldest first.
/// Returns how many that were.
pub fn record(
    workshop: &Workshop,
    commits: Vec<Commit>,
    again: bool,
    machine: &Machine,
    reports: &Path,
) -> Result<usize> {
    let repository = workshop.repository();
    ensure!(
        !repository.is_shallow()?,
        "a shallow clone cannot put commits in order; run `git fetch --unshallow`"
    );
    let records = records::load(reports)?;
    let subjects = workshop.settings.subjects.iter();
    let mut all: Vec<_> =
        subjects.map(|s| Progress::resume(workshop, s, &records, machine)).collect();

    let mut recorded = 0;
    for commit in commits {
        let due = all.iter_mut().filter(|progress| again || !progress.done.contains(&commit.hash));
        let results = measure(workshop, &commit, due)?;
        if !results.is_empty() {
            let record = Record {
                format: records::FORMAT,
                recorded: format!("{:.3}", jiff::Timestamp::now()),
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
pub fn explain_steps(workshop: &Workshop, machine: &Machine, reports: &Path) -> Result<()> {
    let (records, settings) = (records::load(reports)?, &workshop.settings);
    let metrics = Metric::judged(&settings.metrics);
    for track in series::arrange(&records).iter().filter(|track| track.machine.key == machine.key) {
        let Some(subject) = settings.subjects.iter().find(|s| s.case() == *track.case) else {
            continue;
        };
        let series = track.series.iter().filter(|series| metrics.contains(&series.metric));
        for step in series.flat_map(|s| track.steps(s, settings.thresholds.of(s.metric))) {
            match explain(workshop, subject, &step, reports) {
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

fn explain(workshop: &Workshop, subject: &Subject, step: &Step, reports: &Path) -> Result<()> {
    let folder = reports.join(&step.profiles);
    if Causes::load(&folder).is_some_and(|causes| causes.is_complete()) {
        return Ok(());
    }
    let mut trial = workshop.trial(subject, [&step.before.commit, &step.after.commit])?;
    if step.metric == Metric::Time {
        // A few pairs tell sleep from work.
        let (metrics, is_answered) = (&[step.metric], &|_: &Change| true);
        let question = Question { metrics, error_rate: ERROR_RATE, stretch: false, is_answered };
        workshop.sample(slice::from_mut(&mut trial), &question)?;
    }
    Causes::find(workshop, &mut trial, &[step.metric], Some((reports, &step.profiles)))?
        .save(&folder)
}

/// One subject's record, as far as it has come.
struct Progress<'a> {
    subject: &'a Subject,
    /// The first commit that works becomes the reference.
    reference: Option<Commit>,
    done: Vec<String>,
}

impl<'a> Progress<'a> {
    /// Takes up the oldest reference that the repository still has: this machine's, or else
    /// another's, so that the counts of both can form one series.
    fn resume(
        workshop: &Workshop,
        subject: &'a Subject,
        all: &[Record],
        machine: &Machine,
    ) -> Self {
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
        let reference = references.iter().find_map(|hash| workshop.repository().commit(hash).ok());

        let is_done = |record: &Record, outcome: &Outcome, metric: Metric| {
            let is_own = record.machine.key == machine.key;
            let Some(measured) = outcome.measured() else { return is_own };
            reference.as_ref().is_some_and(|reference| reference.hash == measured.reference)
                && match metric {
                    Metric::Time => is_own && !measured.untimed,
                    Metric::Instructions => measured.instructions.as_ref().is_some_and(|counted| {
                        is_own || counted.is_like_ours(workshop.compilers())
                    }),
                    Metric::Memory | Metric::Allocations => is_own,
                }
        };
        let with = |metric| {
            let results =
                own.iter().chain(&others).filter(|(r, outcome)| is_done(r, outcome, metric));
            results.map(|(record, _)| record.commit.hash.clone()).collect::<Vec<_>>()
        };
        let done = workshop.settings.metrics.iter().map(|&metric| with(metric));
        let both =
            |a: Vec<String>, b: Vec<String>| a.into_iter().filter(|h| b.contains(h)).collect();
        let done = done.reduce(both).unwrap_or_default();
        Self { subject, reference, done }
    }
}

fn measure<'a, 's: 'a>(
    workshop: &Workshop,
    commit: &Commit,
    due: impl Iterator<Item = &'a mut Progress<'s>>,
) -> Result<Vec<Entry>> {
    let (mut entries, mut trials, mut running) = (Vec::new(), Vec::new(), Vec::new());
    for progress in due {
        let subject = progress.subject;
        if let Err(error) = DoesNotBuild::split(workshop.site(&subject.tool, commit))? {
            let (outcome, log) =
                (Outcome::Gap("does not build".into()), without_folders(&error.log));
            entries.push(Entry { case: subject.case(), outcome, log: Some(log) });
            continue;
        }
        trials.push(
            workshop.trial(subject, [progress.reference.as_ref().unwrap_or(commit), commit])?,
        );
        running.push(progress);
    }
    // Every record holds a ratio of time, if only a rough one.
    let judged = Metric::judged(&workshop.settings.metrics);
    let metrics = &Metric::judged(&[&judged[..], &[Metric::Time]].concat());
    let is_answered = &|change: &Change| {
        let enough = PRECISION * change.threshold.max(change.metric.floor() / change.head);
        !judged.contains(&change.metric) || change.ratio.is_some_and(|r| r.half_width() <= enough)
    };
    let question = Question { metrics, error_rate: ERROR_RATE, stretch: true, is_answered };
    workshop.sample(&mut trials, &question)?;

    for (progress, trial) in running.into_iter().zip(&trials) {
        let entry = entry(workshop, trial)?;
        if entry.outcome.measured().is_some() {
            progress.reference.get_or_insert_with(|| commit.clone());
        }
        if let Some(why) = &trial.uncounted {
            say!("warning: {} has no count of instructions: {why}", entry.case);
        }
        entries.push(entry);
    }
    entries.iter().for_each(|entry| announce(commit, entry));
    Ok(entries)
}

fn announce(commit: &Commit, Entry { case, outcome, log }: &Entry) {
    let text = match outcome {
        Outcome::Gap(why) => format!("gap: {why}"),
        Outcome::Measured(measured) => {
            let changes = Metric::ALL.into_iter().filter_map(|metric| {
                Some(format!("{metric} {:.1$}", measured.reading(metric)?.1?, metric.decimals()))
            });
            changes.collect::<Vec<_>>().join(", ")
        }
    };
    say!("{} {case}: {text}", commit.short());
    log.iter().flat_map(|log| log.lines()).for_each(|line| say!("    {}", printable(line)));
}

fn entry(workshop: &Workshop, trial: &Trial) -> Result<Entry> {
    let (case, [reference, commit]) = (trial.subject.case(), &trial.commits);
    let (outcome, log) = match &trial.failures {
        [Some(failure), _] if reference.hash != commit.hash => {
            bail!(
                "{case} no longer works at the reference commit {} ({failure})",
                reference.short()
            )
        }
        [_, Some(failure)] | [Some(failure), _] => {
            (Outcome::Gap(failure.to_string()), failure.stderr_tail.clone())
        }
        [None, None] => {
            let measured = measured(workshop, trial);
            (
                Outcome::Measured(Box::new(
                    measured.expect("sampling goes on until there is an interval"),
                )),
                None,
            )
        }
    };
    Ok(Entry { case, outcome, log })
}

fn measured(workshop: &Workshop, trial: &Trial) -> Option<Measured> {
    let [time, instructions, memory, allocations] =
        Metric::ALL.map(|metric| workshop.change(trial, metric, ERROR_RATE));
    let counted = || {
        Some(Counted {
            count: instructions?.head as u64,
            ratio: instructions?.ratio?,
            method: trial.method.clone()?,
            compilers: workshop.compilers().to_owned(),
        })
    };
    Some(Measured {
        reference: trial.commits[0].hash.clone(),
        pairs: time?.pairs,
        ratio: time?.ratio?,
        seconds: time?.head,
        untimed: !workshop.settings.metrics.contains(&Metric::Time),
        peak_rss_bytes: memory?.head as u64,
        memory_ratio: memory?.ratio,
        allocations: allocations.map(|change| change.head as u64),
        allocations_ratio: allocations.and_then(|change| change.ratio),
        instructions: counted(),
    })
}
