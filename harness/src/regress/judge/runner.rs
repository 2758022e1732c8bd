//! Builds commits, and runs them against each other until a question is answered.

use std::collections::BTreeSet;
use std::slice;
use std::time::Duration;

use anyhow::{Result, bail};

use super::counting::{Counter, Method};
use super::growth;
use super::metric::{Metric, Thresholds};
use super::objection::Evidence;
use super::pairing::{Pairing, Want};
use super::pairs::Change;
use super::provenance::{self, OwnCode};
use super::subject::Benchmark;
use super::trial::Trial;
use super::verdict::ERROR_RATE;
use crate::measure::{callgrind, sample_in_rounds};
use crate::process::Failure;
use crate::regress::build::{Build, Builds, Commit, DoesNotBuild, Recipe, Repository};
use crate::statistics::Ratio;
use crate::store::{Limits, Status, without_folders};
use crate::support::home;
use crate::support::terminal::say;
use crate::tools::Tool;

/// How many times longer a run may take under valgrind.
const VALGRIND_SLOWDOWN: f64 = 100.0;

pub struct Settings {
    pub subjects: Vec<Benchmark>,
    pub limits: Limits,
    /// A head's first run is cut short once it has taken far longer than its base's.
    pub spot_hangs: bool,
    /// What the user named. Memory and allocations are judged too.
    pub metrics: Vec<Metric>,
    /// A tool that cannot read generated netlists is then spared growth.
    pub growth_if_readable: bool,
    pub force_valgrind: bool,
    pub thresholds: Thresholds,
    /// For one call of [`Runner::sample`].
    pub budget: Duration,
    pub least_pairs: usize,
    pub profile: bool,
}

/// What sampling is to find out.
pub struct Question<'q> {
    pub metrics: &'q [Metric],
    /// For each measure.
    pub error_rate: f64,
    /// Whether sampling goes past the budget until each measure has an interval.
    pub stretch: bool,
    /// Whether a certain regression ends the wait for the measures that the user did not name.
    pub stop_at_regression: bool,
    /// Whether a measure that has an interval needs no more pairs.
    pub is_answered: &'q dyn Fn(&Change) -> bool,
}

impl<'q> Question<'q> {
    /// One that waits for an interval of each measure, and for each answer.
    pub fn new(
        metrics: &'q [Metric],
        error_rate: f64,
        is_answered: &'q dyn Fn(&Change) -> bool,
    ) -> Self {
        Self { metrics, error_rate, stretch: true, stop_at_regression: false, is_answered }
    }
}

pub struct Runner {
    pub settings: Settings,
    builds: Builds,
    /// Those of ours that are measured, which one worker serves.
    backends: BTreeSet<&'static str>,
}

impl Runner {
    pub fn open(repository: Repository, settings: Settings) -> Result<Self> {
        let backends = settings.subjects.iter().filter_map(|subject| subject.tool.backend());
        Ok(Self { backends: backends.collect(), settings, builds: Builds::open(repository)? })
    }

    pub fn repository(&self) -> &Repository {
        &self.builds.repository
    }

    pub fn compilers(&self) -> &str {
        &self.builds.toolchain
    }

    pub fn working_tree(&self) -> Result<Commit> {
        self.builds.working_tree()
    }

    /// Builds the commit for this tool, unless that has been done.
    pub fn build(&self, tool: &Tool, commit: &Commit) -> Result<Build> {
        let recipe = tool.entry().map_or(Recipe::Worker(&self.backends), |entry| Recipe::Command {
            words: entry.build.as_deref().unwrap_or_default(),
            venv: entry.venv,
        });
        self.builds.get(commit, recipe)
    }

    /// A trial of each subject, and the chance of error that each of their measures may have.
    pub fn trials(&self, commits: [&Commit; 2]) -> Result<(Vec<Trial<'_>>, f64)> {
        let mut trials = Vec::new();
        for subject in &self.settings.subjects {
            let trial = self.trial(subject, commits)?;
            let cannot_read = |side: usize| {
                trial.failures[side].is_some() || trial.checks[side].failure.is_some()
            };
            let is_optional = subject.sizes.is_some() && self.settings.growth_if_readable;
            if is_optional && cannot_read(0) && cannot_read(1) {
                say!("Leaving out {}, which neither side can read", subject.case());
            } else {
                trials.push(trial);
            }
        }
        // Growth rests on exact counts, so it takes no share.
        let timed = trials.iter().filter(|trial| !trial.is_for(Metric::Growth)).count();
        let metrics = Metric::judged(&self.settings.metrics);
        let sampled = metrics.iter().filter(|&&metric| metric != Metric::Growth).count();
        Ok((trials, ERROR_RATE / (timed * sampled).max(1) as f64))
    }

    /// Builds both commits and warms each up, which also shows whether it works at all.
    /// Fails with [`DoesNotBuild`] if the head does not.
    pub fn trial<'a>(&self, subject: &'a Benchmark, commits: [&Commit; 2]) -> Result<Trial<'a>> {
        let (settings, tool) = (&self.settings, &subject.tool);
        let base = match DoesNotBuild::split(self.build(tool, commits[0]))? {
            Ok(build) => Ok(build),
            Err(error) if error.is_commits_fault => Err(Failure {
                stderr_tail: Some(without_folders(&error.log)),
                ..Failure::new(Status::Unavailable, "it does not build")
            }),
            Err(error) => bail!(error),
        };
        let mut trial = Trial::new(subject, commits, [base, Ok(self.build(tool, commits[1])?)]);
        let samples = trial.warm_up(&settings.limits, settings.spot_hangs)?;
        if let [base, head] = &samples[..]
            && settings.metrics.contains(&Metric::Instructions)
            && trial.is_for(Metric::Instructions)
        {
            let method = Method::choose(tool, [base, head], settings.force_valgrind)?;
            if method.counter == Counter::Hardware {
                trial.sites.iter_mut().for_each(|site| site.cpu = method.cpu_variant.clone());
            }
            trial.method = Some(method);
        }
        Ok(trial)
    }

    pub fn own_code(&self, trial: &Trial) -> Result<Evidence<OwnCode>> {
        provenance::own_code(trial, &self.builds, &self.settings.limits)
    }

    /// `None` if the trial does not have that measure.
    pub fn change(&self, trial: &Trial, metric: Metric, error_rate: f64) -> Option<Change> {
        let threshold = self.settings.thresholds.of(metric);
        if metric == Metric::Growth {
            let growth = trial.projection.as_ref()?;
            let (sizes, ratio) = (growth.counts.len(), Some(Ratio::exactly(growth.ratio())));
            return Some(Change::new(metric, growth.projected, sizes, ratio, threshold));
        }
        trial.pairs.change(metric, threshold, error_rate).filter(|_| trial.can_measure(metric))
    }

    /// Takes pairs until the question is answered for each trial, or the budget ends.
    pub fn sample(&self, trials: &mut [Trial], question: &Question) -> Result<()> {
        let Settings { limits, budget, thresholds, .. } = &self.settings;
        let timed = |trial: &Trial, overtime| self.want(trial, question, false, overtime);
        sample_in_rounds(&mut Pairing::new(trials, &timed, None, *budget), limits)?;
        self.count(trials, &|trial, overtime| self.want(trial, question, true, overtime))?;
        for trial in trials.iter_mut().filter(|it| !it.has_failed() && it.projection.is_none()) {
            if let Some(sizes) = trial.subject.sizes {
                let threshold = thresholds.of(Metric::Growth);
                growth::measure(trial, sizes, threshold, &self.valgrind_limits())?;
            }
        }
        Ok(())
    }

    /// Runs a pair under valgrind for the sake of its functions, if another counter has judged.
    pub fn count_functions(&self, trial: &mut Trial) -> Result<()> {
        let uncounted = trial.uncounted.take();
        self.count(slice::from_mut(trial), &|trial, _| {
            let is_open = trial.functions.is_none() && trial.uncounted.is_none();
            if is_open && callgrind::is_installed() { Want::Pair } else { Want::Nothing }
        })?;
        trial.uncounted = uncounted;
        Ok(())
    }

    fn count(&self, trials: &mut [Trial], want: &dyn Fn(&Trial, bool) -> Want) -> Result<()> {
        if trials.iter().all(|trial| matches!(want(trial, false), Want::Nothing)) {
            return Ok(());
        }
        say!("Counting instructions under valgrind, which is 50 to 200 times as slow");
        let folder = home::scratch_folder()?;
        let mut pairing = Pairing::new(trials, want, Some(folder.path()), self.settings.budget);
        sample_in_rounds(&mut pairing, &self.valgrind_limits())
    }

    fn valgrind_limits(&self) -> Limits {
        Limits::with_timeout(self.settings.limits.timeout_seconds * VALGRIND_SLOWDOWN)
    }

    /// For the measures that come from runs under valgrind, or else for the others.
    fn want(&self, trial: &Trial, question: &Question, valgrind: bool, overtime: bool) -> Want {
        // Two counts of each side show whether they repeat.
        let least = if valgrind { 2 } else { self.settings.least_pairs };
        let (mut missing, mut is_open) = (0, false);
        let change = |&metric: &Metric| (metric, self.change(trial, metric, question.error_rate));
        let changes: Vec<_> = question.metrics.iter().map(change).collect();
        let is_decided = question.stop_at_regression
            && changes.iter().flat_map(|it| &it.1).any(Change::is_regression);
        for (metric, change) in changes {
            if trial.needs_valgrind_for(metric) != valgrind || !trial.can_measure(metric) {
                continue;
            }
            let (pairs, rate) = (&trial.pairs, question.error_rate);
            let count = pairs.count(metric);
            is_open |= count < least;
            let is_spared = is_decided && !self.settings.metrics.contains(&metric);
            match change.filter(|change| change.ratio.is_some()) {
                Some(change) if is_spared && !change.is_regression() => {}
                Some(change) => is_open |= !overtime && !(question.is_answered)(&change),
                None if question.stretch && count >= least => {
                    missing = missing.max(pairs.fewest(metric, rate).saturating_sub(count));
                }
                None => is_open |= !overtime,
            }
        }
        match (missing, is_open) {
            (0, false) => Want::Nothing,
            (0, true) => Want::Pair,
            _ => Want::AtLeast(missing),
        }
    }
}
