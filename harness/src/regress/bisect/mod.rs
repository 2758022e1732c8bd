//! Finds the commit that brought a regression, a failure or a hang.

mod search;

use std::{mem, slice};

use anyhow::{Context, Result, bail, ensure};

use self::search::{CommitState, first_bad};
use crate::process::Failure;
use crate::regress::build::{Commit, DoesNotBuild};
use crate::regress::judge::{Benchmark, Change, ERROR_RATE, Metric, Question, Runner, Trial};
use crate::statistics::Ratio;
use crate::store::Status;
use crate::support::terminal::say;
use crate::support::units;

/// One wrong turn spoils the search, so each is held to a stricter standard than a comparison.
const TURN_ERROR_RATE: f64 = ERROR_RATE / 10.0;
/// How many budgets a commit in doubt is given.
const ATTEMPTS: usize = 3;

pub struct Culprit<'a> {
    pub subject: &'a Benchmark,
    /// The last good commit and the first bad one.
    pub commits: [Commit; 2],
    /// The commits between those two, which could not be judged.
    pub skipped: Vec<Commit>,
    /// The merges that brought it in, the outermost first.
    pub merges: Vec<Commit>,
    /// It is a merge, and none of the branches that it joins is bad alone.
    pub is_merge: bool,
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

pub fn find<'a>(runner: &'a Runner, good: &Commit, bad: &Commit) -> Result<Culprit<'a>> {
    let repository = runner.repository();
    ensure!(
        good != bad && repository.is_ancestor(good, bad),
        "GOOD must be an ancestor of BAD, and {} is none of {}",
        good.short(),
        bad.short(),
    );
    let (subject, symptom) = worst_symptom(runner, good, bad)?;
    let search = Search { runner, subject, symptom };
    let (mut found, mut merges) = (search.along_first_parents(good, bad)?, Vec::new());
    while let Some([fork, tip]) = search.bad_branch(&found.0[1])? {
        say!("Going into the branch that {} merged", found.0[1]);
        let [_, merge] = mem::replace(&mut found, search.along_first_parents(&fork, &tip)?).0;
        merges.push(merge);
    }
    let (commits, skipped) = found;
    let proof = prove(runner, subject, symptom, commits.each_ref())
        .with_context(|| format!("the search led to {}", commits[1]))?;
    let is_merge = repository.parents(&commits[1])?.len() > 1;
    Ok(Culprit { subject, commits, skipped, merges, is_merge, proof })
}

struct Search<'a> {
    runner: &'a Runner,
    subject: &'a Benchmark,
    symptom: Symptom,
}

impl Search<'_> {
    /// The last good commit and the first bad one, and those between them, which were skipped.
    fn along_first_parents(
        &self,
        good: &Commit,
        bad: &Commit,
    ) -> Result<([Commit; 2], Vec<Commit>)> {
        let range = format!("{}..{}", good.hash, bad.hash);
        let commits = self.runner.repository().first_parents(&range)?;
        let suspects = first_bad(commits.len(), |index| self.test(good, &commits[index]))?;
        let (first, last) = suspects.into_inner();
        let before = first.checked_sub(1).map_or(good, |index| &commits[index]);
        Ok(([before.clone(), commits[last].clone()], commits[first..last].to_vec()))
    }

    /// Where a merged branch that has the symptom forked, and its tip. The branch is judged against
    /// its fork, since it lacks what the main line gained or lost after that.
    fn bad_branch(&self, merge: &Commit) -> Result<Option<[Commit; 2]>> {
        let repository = self.runner.repository();
        let parents = repository.parents(merge)?;
        for tip in parents.iter().skip(1) {
            let branch = repository.first_parents(&format!("{}..{}", parents[0].hash, tip.hash))?;
            let Some(oldest) = branch.first() else { continue };
            let Some(fork) = repository.parents(oldest)?.into_iter().next() else { continue };
            if self.test(&fork, &fork)? == CommitState::Good
                && self.test(&fork, tip)? == CommitState::Bad
            {
                return Ok(Some([fork, tip.clone()]));
            }
        }
        Ok(None)
    }

    fn test(&self, good: &Commit, commit: &Commit) -> Result<CommitState> {
        let (finding, why) = judge(self.runner, self.subject, self.symptom, [good, commit])?;
        match finding {
            CommitState::Good => say!("{commit}: {why}: good"),
            CommitState::Bad => say!("{commit}: {why}: bad"),
            CommitState::Skip => say!("{commit}: skipped: {why}"),
        }
        Ok(finding)
    }
}

/// What is worst at the bad end: a failure, or else the largest regression of the first measure
/// that has any.
fn worst_symptom<'a>(
    runner: &'a Runner,
    good: &Commit,
    bad: &Commit,
) -> Result<(&'a Benchmark, Symptom)> {
    let settings = &runner.settings;
    for subject in &settings.subjects {
        runner.build(&subject.tool, good)?;
        if DoesNotBuild::split(runner.build(&subject.tool, bad))?.is_err() {
            say!("Following the build of {}, which fails", subject.tool.name);
            return Ok((subject, Symptom::NoBuild));
        }
    }
    let (mut trials, error_rate) = runner.trials([good, bad])?;
    let metrics = &Metric::judged(&settings.metrics);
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
    let question =
        Question { stop_at_regression: true, ..Question::new(metrics, error_rate, is_answered) };
    runner.sample(&mut trials, &question)?;
    if let Some(found) = broken(&trials) {
        return Ok(found);
    }

    let (mut regressions, mut seen) = (Vec::new(), String::new());
    for trial in &trials {
        let case = trial.subject.case();
        if trial.has_failed() || trial.uncounted.is_some() {
            seen += &format!("\n  {case}: {}", obstacle(trial));
        } else if let Err(objection) = runner.own_code(trial)? {
            seen += &format!("\n  {case}: {}", objection.reason());
        }
        for change in metrics.iter().filter_map(|&m| runner.change(trial, m, error_rate)) {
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
    runner: &Runner,
    subject: &Benchmark,
    symptom: Symptom,
    commits: [&Commit; 2],
) -> Result<(CommitState, String)> {
    let builds = DoesNotBuild::split(runner.build(&subject.tool, commits[1]))?.is_ok();
    Ok(match (symptom, builds) {
        (Symptom::NoBuild, true) => (CommitState::Good, "it builds".into()),
        (Symptom::NoBuild, false) => (CommitState::Bad, "it does not build".into()),
        (_, false) => (CommitState::Skip, "it does not build".into()),
        (Symptom::Failure(status), true) => match runner.trial(subject, commits)?.failures {
            [_, None] => (CommitState::Good, "it works".into()),
            [_, Some(failure)] if failure.status == status => {
                (CommitState::Bad, failure.to_string())
            }
            [_, Some(failure)] => {
                (CommitState::Skip, format!("it fails in another way ({failure})"))
            }
        },
        (Symptom::Growth(metric, whole), true) => {
            let (mut trial, halfway) = (runner.trial(subject, commits)?, whole.median.sqrt());
            match measure(runner, &mut trial, metric, halfway)?.and_then(|change| change.ratio) {
                Some(ratio) => (
                    if ratio.median > halfway { CommitState::Bad } else { CommitState::Good },
                    format!("{ratio:.0$}", metric.decimals()),
                ),
                None => (CommitState::Skip, obstacle(&trial)),
            }
        }
    })
}

/// Fresh runs of the two neighbours expose a wrong turn, or a change that crept in.
fn prove<'a>(
    runner: &Runner,
    subject: &'a Benchmark,
    symptom: Symptom,
    neighbours: [&Commit; 2],
) -> Result<Proof<'a>> {
    let mut trial = match DoesNotBuild::split(runner.trial(subject, neighbours))? {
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
    let change = measure(runner, &mut trial, metric, whole.median.powf(0.25))?;
    let Some((change, ratio)) = change.and_then(|change| Some((change, change.ratio?))) else {
        bail!(obstacle(&trial))
    };
    ensure!(
        ratio.low > 1.0,
        "its own change is {ratio}: the {} crept in over many commits, or the machine is too \
         noisy for this --budget",
        units::change(whole.median, metric.decimals()),
    );
    Ok(Proof::Grew(change, Box::new(trial)))
}

/// Samples until the ratio is clearly on one side of `limit`, or the attempts are used up.
fn measure(
    runner: &Runner,
    trial: &mut Trial,
    metric: Metric,
    limit: f64,
) -> Result<Option<Change>> {
    let is_answered = &|change: &Change| change.ratio.is_some_and(|r| r.exceeds(limit).is_some());
    let metrics = [metric];
    let question = Question::new(&metrics, TURN_ERROR_RATE, is_answered);
    let mut attempts = 0;
    loop {
        runner.sample(slice::from_mut(trial), &question)?;
        attempts += 1;
        let change = runner.change(trial, metric, TURN_ERROR_RATE);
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
