//! Finds the commit that brought a regression.

use std::slice;

use anyhow::{Context, Result, bail, ensure};

use super::builds::DoesNotBuild;
use super::compare;
use super::git::Commit;
use super::pairs::{Change, Metric};
use super::search::{Finding, first_bad};
use super::trials::{Subject, Trial, Workshop};
use super::verdict::{ERROR_RATE, Ratio, percent};
use crate::support::terminal::say;

/// One wrong turn spoils the search, so each is held to a stricter standard than a comparison.
const TURN_ERROR_RATE: f64 = ERROR_RATE / 10.0;
/// How many budgets a commit in doubt is given.
const ATTEMPTS: usize = 3;

pub struct Culprit<'a> {
    /// The last good commit against the first bad one.
    pub trial: Trial<'a>,
    pub metric: Metric,
    pub ratio: Ratio,
    /// The commits between those two, which could not be measured.
    pub skipped: Vec<Commit>,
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
    let (subject, metric, whole) = worst_regression(workshop, good, bad)?;
    say!("Following the {metric} of {}: {whole}", subject.case());

    let halfway = whole.median.sqrt();
    let suspects = first_bad(commits.len(), |index| {
        let commit = &commits[index];
        let mut trial = match workshop.trial(subject, [good, commit]) {
            Err(error) if error.is::<DoesNotBuild>() => {
                say!("{commit}: skipped: it does not build");
                return Ok(Finding::Skip);
            }
            trial => trial?,
        };
        let Some(ratio) = measure(workshop, &mut trial, metric, halfway)? else {
            say!("{commit}: skipped: {}", compare::behaviour(&trial).concat());
            return Ok(Finding::Skip);
        };
        let is_bad = ratio.median > halfway;
        say!("{commit}: {ratio}: {}", if is_bad { "bad" } else { "good" });
        Ok(if is_bad { Finding::Bad } else { Finding::Good })
    })?;

    // Fresh samples of the two neighbours expose a wrong turn, or a change that crept in.
    let (first, last) = suspects.into_inner();
    let before = first.checked_sub(1).map_or(good, |index| &commits[index]);
    let mut trial = workshop.trial(subject, [before, &commits[last]])?;
    let ratio = measure(workshop, &mut trial, metric, halfway.sqrt())?;
    let ratio = ratio.with_context(|| compare::behaviour(&trial).concat())?;
    ensure!(
        ratio.low > 1.0,
        "the search led to {}, but its own change is {ratio}: the {} crept in over many commits, \
         or the machine is too noisy for this --budget",
        commits[last],
        percent(whole.median),
    );
    Ok(Culprit { trial, metric, ratio, skipped: commits[first..last].to_vec() })
}

/// The largest regression between the two ends; one of time, if there is any.
fn worst_regression<'a>(
    workshop: &'a Workshop,
    good: &Commit,
    bad: &Commit,
) -> Result<(&'a Subject, Metric, Ratio)> {
    let mut trials = compare::trials(workshop, [good, bad])?;
    let (threshold, error_rate) = (workshop.settings.threshold, ERROR_RATE / trials.len() as f64);
    // Halfway to a rough estimate would be a poor place to divide good from bad.
    let is_sized = |change: &Change, overtime: bool| match (change.ratio, change.regression) {
        (None, _) => false,
        _ if overtime => true,
        (Some(ratio), Some(true)) => ratio.half_width() < ratio.median.ln() / 3.0,
        (_, regression) => regression.is_some(),
    };
    workshop.sample(&mut trials, |pairs, overtime| {
        let changes = pairs.changes(threshold, error_rate);
        !changes.is_empty() && changes.iter().all(|change| is_sized(change, overtime))
    })?;

    let (mut regressions, mut seen) = (Vec::new(), String::new());
    for trial in &trials {
        let case = trial.subject.case();
        if trial.has_failed() {
            seen += &format!("\n  {case}: {}", compare::behaviour(trial).concat());
            continue;
        }
        for change in trial.pairs.changes(threshold, error_rate) {
            let Some(ratio) = change.ratio else { continue };
            seen += &format!("\n  {case}: {} {ratio}", change.metric);
            regressions.extend(change.is_regression().then_some((
                trial.subject,
                change.metric,
                ratio,
            )));
        }
    }
    regressions.sort_by(|a, b| a.1.cmp(&b.1).then(b.2.median.total_cmp(&a.2.median)));
    let Some(&worst) = regressions.first() else {
        bail!(
            "no regression past the threshold shows from {} to {}:{seen}",
            good.short(),
            bad.short()
        )
    };
    Ok(worst)
}

/// Samples until the ratio is clearly on one side of `limit`, or patience ends. `None` if a side fails.
fn measure(
    workshop: &Workshop,
    trial: &mut Trial,
    metric: Metric,
    limit: f64,
) -> Result<Option<Ratio>> {
    let is_clear = |ratio: Ratio| ratio.exceeds(limit).is_some();
    let mut attempts = 0;
    loop {
        workshop.sample(slice::from_mut(trial), |pairs, overtime| {
            // A side that lacks the measure would never give an interval.
            let lacking =
                pairs.len() > 0 && (0..2).any(|side| pairs.median(metric, side).is_none());
            lacking || pairs.ratio(metric, TURN_ERROR_RATE).is_some_and(|r| overtime || is_clear(r))
        })?;
        attempts += 1;
        let ratio = trial.pairs.ratio(metric, TURN_ERROR_RATE).filter(|_| !trial.has_failed());
        if attempts == ATTEMPTS || ratio.is_none_or(is_clear) {
            return Ok(ratio);
        }
        say!("{}: in doubt; measuring again", trial.commits[1]);
    }
}
