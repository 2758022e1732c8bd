//! Records commits, each measured beside a fixed reference build.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::builds::DoesNotBuild;
use super::git::Commit;
use super::pairs::{Metric, Pairs};
use super::records::{self, Entry, Measured, Outcome, Record};
use super::trials::{Subject, Trial, Workshop};
use super::verdict::ERROR_RATE;
use super::{cause, series};
use crate::store::Machine;
use crate::support::errors::Interrupted;
use crate::support::terminal::say;

/// A point is precise enough when its interval reaches this share of the threshold to each side.
const PRECISION: f64 = 0.3;

/// Records each commit of `range` that lacks a result, or with `again` each one.
/// Returns how many that were.
pub fn record(
    workshop: &Workshop,
    range: &str,
    again: bool,
    machine: &Machine,
    reports: &Path,
) -> Result<usize> {
    let repository = workshop.repository();
    ensure!(
        !repository.is_shallow()?,
        "a shallow clone cannot put commits in order; run `git fetch --unshallow`"
    );
    let commits = repository.first_parents(range)?;
    ensure!(!commits.is_empty(), "`{range}` holds no commits");
    let records = load(machine, reports)?;
    let all = series::arrange(&records);
    let mut tracks: Vec<Track> = workshop
        .settings
        .subjects
        .iter()
        .map(|subject| Track::resume(workshop, subject, &all))
        .collect();

    let mut recorded = 0;
    for commit in commits {
        let due = tracks.iter_mut().filter(|track| again || !track.done.contains(&commit.hash));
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

/// Draws the flamegraphs of each step that has none.
pub fn explain_steps(workshop: &Workshop, machine: &Machine, reports: &Path) -> Result<()> {
    let records = load(machine, reports)?;
    for series in series::arrange(&records) {
        let mut subjects = workshop.settings.subjects.iter();
        let Some(subject) = subjects.find(|subject| subject.case() == *series.case) else {
            continue;
        };
        for step in series.steps(workshop.settings.threshold) {
            if cause::load(reports, &step.profiles).and_then(|cause| cause.flamegraph()).is_some() {
                continue;
            }
            match workshop.trial(subject, [step.before, step.after]) {
                Ok(trial) => drop(cause::draw(workshop, &trial, reports, &step.profiles)?),
                Err(error) if error.is::<Interrupted>() => return Err(error),
                Err(error) => say!("warning: no flamegraphs: {error:#}"),
            }
        }
    }
    Ok(())
}

fn load(machine: &Machine, reports: &Path) -> Result<Vec<Record>> {
    let mut records = records::load(reports)?;
    records.retain(|record| record.machine.key == machine.key);
    Ok(records)
}

/// One subject's series, as far as it has come.
struct Track<'a> {
    subject: &'a Subject,
    /// The first commit that works becomes the reference.
    reference: Option<Commit>,
    done: Vec<String>,
}

impl<'a> Track<'a> {
    /// Takes up the oldest series whose reference the repository still has.
    fn resume(workshop: &Workshop, subject: &'a Subject, all: &[series::Series]) -> Self {
        let case = subject.case();
        let mut own = all.iter().filter(|series| *series.case == case);
        let found = own.find_map(|series| {
            let reference = series.reference.map(|hash| workshop.repository().commit(hash));
            let done = series.points.iter().map(|point| point.commit.hash.clone()).collect();
            Some(Self { subject, reference: reference.transpose().ok()?, done })
        });
        found.unwrap_or(Self { subject, reference: None, done: Vec::new() })
    }
}

fn measure<'a, 's: 'a>(
    workshop: &Workshop,
    commit: &Commit,
    tracks: impl Iterator<Item = &'a mut Track<'s>>,
) -> Result<Vec<Entry>> {
    let (mut entries, mut trials, mut running) = (Vec::new(), Vec::new(), Vec::new());
    for track in tracks {
        match workshop.site(&track.subject.tool, commit) {
            Err(error) if error.is::<DoesNotBuild>() => {
                let outcome = Outcome::Gap("does not build".into());
                entries.push(Entry { case: track.subject.case(), outcome });
                continue;
            }
            built => built?,
        };
        trials.push(
            workshop.trial(track.subject, [track.reference.as_ref().unwrap_or(commit), commit])?,
        );
        running.push(track);
    }
    let precision = PRECISION * workshop.settings.threshold;
    workshop.sample(&mut trials, |pairs, overtime| {
        let ratio = pairs.ratio(Metric::Time, ERROR_RATE);
        ratio.is_some_and(|ratio| overtime || ratio.half_width() <= precision)
    })?;

    for (track, trial) in running.into_iter().zip(&trials) {
        let outcome = outcome(trial)?;
        if let Outcome::Measured(_) = outcome {
            track.reference.get_or_insert_with(|| commit.clone());
        }
        entries.push(Entry { case: track.subject.case(), outcome });
    }
    for Entry { case, outcome } in &entries {
        match outcome {
            Outcome::Measured(result) => say!("{} {case}: {}", commit.short(), result.ratio),
            Outcome::Gap(why) => say!("{} {case}: gap: {why}", commit.short()),
        }
    }
    Ok(entries)
}

fn outcome(trial: &Trial) -> Result<Outcome> {
    let [reference, commit] = &trial.commits;
    match &trial.failures {
        [Some(failure), _] if reference != commit => bail!(
            "{} no longer works at the reference commit {} ({failure})",
            trial.subject.case(),
            reference.short(),
        ),
        [_, Some(failure)] | [Some(failure), _] => Ok(Outcome::Gap(failure.to_string())),
        [None, None] => Ok(Outcome::Measured(
            measured(reference, &trial.pairs).expect("sampling goes on until there is an interval"),
        )),
    }
}

fn measured(reference: &Commit, pairs: &Pairs) -> Option<Measured> {
    Some(Measured {
        reference: reference.hash.clone(),
        pairs: pairs.len(),
        ratio: pairs.ratio(Metric::Time, ERROR_RATE)?,
        seconds: pairs.median(Metric::Time, 1)?,
        peak_rss_bytes: pairs.median(Metric::Memory, 1)? as u64,
        allocations: pairs.median(Metric::Allocations, 1).map(|count| count as u64),
    })
}
