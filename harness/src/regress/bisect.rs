//! Finds the commit that brought a regression, a failure or a hang.

use std::slice;

use anyhow::{Context, Result, bail, ensure};

use super::builds::DoesNotBuild;
use super::git::Commit;
use super::metric::Metric;
use super::pairs::Change;
use super::search::{Finding, first_bad};
use super::trial::{Subject, Trial};
use super::verdict::{ERROR_RATE, Ratio, percent};
use super::workshop::{Question, Workshop};
use crate::process::Failure;
use crate::store::Status;
use crate::support::terminal::say;

/// One wrong turn spoils the search, so each is held to a stricter standard than a comparison.
const TURN_ERROR_RATE: f64 = ERROR_RATE / 10.0;
/// How many budgets a commit in doubt is given.
const ATTEMPTS: usize = 3;

pub struct Culprit<'a> {
    pub subject: &'a Subject,
    /// The last good commit and the first bad one.
    pub commits: [Commit; 2],
    /// The commits between those two, which could not be judged.
    pub skipped: Vec<Commit>,
    pub proof: Proof<'a>,
}

/// What the culprit did when it was run afresh beside its good neighbour.
pub enum Proof<'a> {
    Grew(Change, Box<Trial<'a>>),
    Failed(Failure),
    DidNotBuild(DoesNotBuild),
}

/// What makes a commit bad.
#[derive(Clone, Copy)]
enum Symptom {
    /// By that ratio, from end to end.
    Growth(Metric, Ratio),
    Failure(Status),
    NoBuild,
}

pub fn find<'a>(workshop: &'a Workshop, good: &Commit, bad: &Commit) -> Result<Culprit<'a>> {
    let repository = workshop.repository();
    ensure!(
        good != bad && repository.is_ancestor(good, bad),
        "GOOD must be an ancestor of BAD, and {} is none of {}",
        good.short(),
        bad.short(),
    );
    let commits = repository.first_parents(&format!("{}..{}", good.hash, bad.hash))?;
    let (subject, symptom) = worst_symptom(workshop, good, bad)?;
    let suspects = first_bad(commits.len(), |index| {
        let (finding, why) = judge(workshop, subject, symptom, [good, &commits[index]])?;
        match finding {
            Finding::Good => say!("{}: {why}: good", commits[index]),
            Finding::Bad => say!("{}: {why}: bad", commits[index]),
            Finding::Skip => say!("{}: skipped: {why}", commits[index]),
        }
        Ok(finding)
    })?;

    let (first, last) = suspects.into_inner();
    let neighbours = [first.checked_sub(1).map_or(good, |index| &commits[index]), &commits[last]];
    let proof = prove(workshop, subject, symptom, neighbours)
        .with_context(|| format!("the search led to {}", commits[last]))?;
    let skipped = commits[first..last].to_vec();
    Ok(Culprit { subject, commits: neighbours.map(Commit::clone), skipped, proof })
}

/// What is worst at the bad end: a failure, or else the largest regression of the first measure
/// that has any.
fn worst_symptom<'a>(
    workshop: &'a Workshop,
    good: &Commit,
    bad: &Commit,
) -> Result<(&'a Subject, Symptom)> {
    let settings = &workshop.settings;
    for subject in &settings.subjects {
        workshop.site(&subject.tool, good)?;
        if DoesNotBuild::split(workshop.site(&subject.tool, bad))?.is_err() {
            say!("Following the build of {}, which fails", subject.tool.name);
            return Ok((subject, Symptom::NoBuild));
        }
    }
    let mut trials = workshop.trials([good, bad])?;
    let metrics = &Metric::judged(&settings.metrics);
    let error_rate = ERROR_RATE / (trials.len() * metrics.len()) as f64;
    let broken = |trials: &[Trial<'a>]| {
        trials.iter().find_map(|trial| {
            let [None, Some(failure)] = &trial.failures else { return None };
            say!("Following the failure of {}: {failure}", trial.subject.case());
            Some((trial.subject, Symptom::Failure(failure.status)))
        })
    };
    if let Some(found) = broken(&trials) {
        return Ok(found);
    }
    // Halfway to a rough estimate would be a poor place to divide good from bad.
    let is_answered = &|change: &Change| match (change.ratio, change.regression) {
        (Some(ratio), Some(true)) => ratio.half_width() < ratio.median.ln() / 3.0,
        (_, regression) => regression.is_some(),
    };
    workshop.sample(&mut trials, &Question { metrics, error_rate, stretch: true, is_answered })?;
    if let Some(found) = broken(&trials) {
        return Ok(found);
    }

    let (mut regressions, mut seen) = (Vec::new(), String::new());
    for trial in &trials {
        let case = trial.subject.case();
        if trial.has_failed() || trial.uncounted.is_some() {
            seen += &format!("\n  {case}: {}", obstacle(trial));
        }
        for change in metrics.iter().filter_map(|&m| workshop.change(trial, m, error_rate)) {
            let (metric, Some(ratio)) = (change.metric, change.ratio) else { continue };
            seen += &format!("\n  {case}: {metric} {ratio:.0$}", metric.decimals());
            regressions.extend(change.is_regression().then_some((trial.subject, metric, ratio)));
        }
    }
    // A count takes no wrong turns, so it comes before time.
    let rank =
        |metric| (!settings.metrics.contains(&metric), metric != Metric::Instructions, metric);
    regressions.sort_by(|a, b| rank(a.1).cmp(&rank(b.1)).then(b.2.median.total_cmp(&a.2.median)));
    let Some(&(subject, metric, ratio)) = regressions.first() else {
        let (good, bad) = (good.short(), bad.short());
        bail!("no regression past the threshold shows from {good} to {bad}:{seen}")
    };
    say!("Following the {metric} of {}: {ratio:.1$}", subject.case(), metric.decimals());
    Ok((subject, Symptom::Growth(metric, ratio)))
}

/// Whether the second commit has the symptom, and how that shows.
fn judge(
    workshop: &Workshop,
    subject: &Subject,
    symptom: Symptom,
    commits: [&Commit; 2],
) -> Result<(Finding, String)> {
    let builds = DoesNotBuild::split(workshop.site(&subject.tool, commits[1]))?.is_ok();
    Ok(match (symptom, builds) {
        (Symptom::NoBuild, true) => (Finding::Good, "it builds".into()),
        (Symptom::NoBuild, false) => (Finding::Bad, "it does not build".into()),
        (_, false) => (Finding::Skip, "it does not build".into()),
        (Symptom::Failure(status), true) => match workshop.trial(subject, commits)?.failures {
            [_, None] => (Finding::Good, "it works".into()),
            [_, Some(failure)] if failure.status == status => (Finding::Bad, failure.to_string()),
            [_, Some(failure)] => (Finding::Skip, format!("it fails in another way ({failure})")),
        },
        (Symptom::Growth(metric, whole), true) => {
            let (mut trial, halfway) = (workshop.trial(subject, commits)?, whole.median.sqrt());
            match measure(workshop, &mut trial, metric, halfway)?.and_then(|change| change.ratio) {
                Some(ratio) => (
                    if ratio.median > halfway { Finding::Bad } else { Finding::Good },
                    format!("{ratio:.0$}", metric.decimals()),
                ),
                None => (Finding::Skip, obstacle(&trial)),
            }
        }
    })
}

/// Fresh runs of the two neighbours expose a wrong turn, or a change that crept in.
fn prove<'a>(
    workshop: &Workshop,
    subject: &'a Subject,
    symptom: Symptom,
    neighbours: [&Commit; 2],
) -> Result<Proof<'a>> {
    let mut trial = match DoesNotBuild::split(workshop.trial(subject, neighbours))? {
        Ok(trial) => trial,
        Err(error) if matches!(symptom, Symptom::NoBuild) => return Ok(Proof::DidNotBuild(error)),
        Err(error) => bail!(error),
    };
    let Symptom::Growth(metric, whole) = symptom else {
        let [None, Some(failure)] = trial.failures else {
            bail!("a second run did not bear that out, so the failure comes and goes")
        };
        return Ok(Proof::Failed(failure));
    };
    let change = measure(workshop, &mut trial, metric, whole.median.powf(0.25))?;
    let Some((change, ratio)) = change.and_then(|change| Some((change, change.ratio?))) else {
        bail!(obstacle(&trial))
    };
    ensure!(
        ratio.low > 1.0,
        "its own change is {ratio}: the {} crept in over many commits, or the machine is too \
         noisy for this --budget",
        percent(whole.median, metric.decimals()),
    );
    Ok(Proof::Grew(change, Box::new(trial)))
}

/// Samples until the ratio is clearly on one side of `limit`, or patience ends.
fn measure(
    workshop: &Workshop,
    trial: &mut Trial,
    metric: Metric,
    limit: f64,
) -> Result<Option<Change>> {
    let is_answered = &|change: &Change| change.ratio.is_some_and(|r| r.exceeds(limit).is_some());
    let question =
        Question { metrics: &[metric], error_rate: TURN_ERROR_RATE, stretch: true, is_answered };
    let mut attempts = 0;
    loop {
        workshop.sample(slice::from_mut(trial), &question)?;
        attempts += 1;
        let change = workshop.change(trial, metric, TURN_ERROR_RATE);
        if attempts == ATTEMPTS || change.as_ref().is_none_or(is_answered) {
            return Ok(change);
        }
        say!("{}: in doubt; measuring again", trial.commits[1]);
    }
}

/// Why a trial lacks a measure.
fn obstacle(trial: &Trial) -> String {
    match &trial.uncounted {
        _ if trial.has_failed() => trial.behaviour().concat(),
        Some(why) => why.clone(),
        None => "it does not report that measure".into(),
    }
}
