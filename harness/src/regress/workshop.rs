//! Builds commits, and runs them against each other until a question is answered.

use std::collections::BTreeSet;
use std::slice;
use std::time::Duration;

use anyhow::Result;

use super::builds::{Builds, Recipe};
use super::counting::{Counter, Method};
use super::git::{Commit, Repository};
use super::metric::{Metric, Thresholds};
use super::pairing::{Pairing, Want};
use super::pairs::{Change, Pairs};
use super::trial::{Subject, Trial};
use crate::measure::{callgrind, check_pins, sample_in_rounds, take_sample};
use crate::store::{Limits, Sample};
use crate::support::home;
use crate::support::terminal::say;
use crate::tools::{Site, Tool};

/// How many times longer a run may take under valgrind.
const VALGRIND_SLOWDOWN: f64 = 100.0;
/// A head hangs if it takes this many times as long as its base, and at least that many seconds.
const HANG: (f64, f64) = (20.0, 10.0);

pub struct Settings {
    pub subjects: Vec<Subject>,
    pub limits: Limits,
    /// A head's first run is cut short once it has taken far longer than its base's.
    pub spot_hangs: bool,
    /// What the user named. Memory and allocations are judged too.
    pub metrics: Vec<Metric>,
    pub force_valgrind: bool,
    pub thresholds: Thresholds,
    /// For one call of [`Workshop::sample`].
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
    /// Whether a measure that has an interval needs no more pairs.
    pub is_answered: &'q dyn Fn(&Change) -> bool,
}

pub struct Workshop {
    pub settings: Settings,
    builds: Builds,
    /// Those of ours that are measured, which one worker serves.
    backends: BTreeSet<&'static str>,
}

impl Workshop {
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
    pub fn site(&self, tool: &Tool, commit: &Commit) -> Result<Site> {
        let built = |recipe| self.builds.get(commit, recipe).map(Some);
        Ok(match tool.entry() {
            None => Site { worker: built(Recipe::Worker(&self.backends))?, ..Site::default() },
            Some(entry) => {
                let recipe = Recipe::Command(entry.build.as_deref().unwrap_or_default());
                Site { folder: built(recipe)?, ..Site::default() }
            }
        })
    }

    /// A trial of each subject.
    pub fn trials(&self, commits: [&Commit; 2]) -> Result<Vec<Trial<'_>>> {
        self.settings.subjects.iter().map(|subject| self.trial(subject, commits)).collect()
    }

    /// Builds both commits and warms each up, which also shows whether it works at all.
    pub fn trial<'a>(&self, subject: &'a Subject, commits: [&Commit; 2]) -> Result<Trial<'a>> {
        let (settings, Subject { tool, corpus, workload }) = (&self.settings, subject);
        let mut trial = Trial {
            subject,
            commits: commits.map(Commit::clone),
            sites: [self.site(tool, commits[0])?, self.site(tool, commits[1])?],
            pairs: Pairs::default(),
            counts: Default::default(),
            failures: Default::default(),
            method: None,
            functions: None,
            uncounted: None,
        };
        let mut warm_ups: Vec<Sample> = Vec::new();
        for (side, site) in trial.sites.iter_mut().enumerate() {
            let mut limits = settings.limits;
            if let Some(base) = warm_ups.first().filter(|_| settings.spot_hangs) {
                let patience = (HANG.0 * base.wall_seconds).max(HANG.1).ceil();
                limits.timeout_seconds = limits.timeout_seconds.min(patience);
            }
            let outcome = take_sample(tool, corpus, *workload, site, &limits)?;
            match check_pins(outcome, tool, corpus, *workload, site, &settings.limits)? {
                Ok(checked) => {
                    trial.counts[side] = checked.counts;
                    warm_ups.push(checked.sample);
                }
                Err(failure) => trial.failures[side] = Some(failure),
            }
            // What it writes has now been read back once; from here on the disk would only be noise.
            site.discard_output = true;
        }
        // Watching has a small cost, which must fall on both sides or on neither.
        let is_watched = warm_ups.iter().any(|sample| sample.workload_queued_seconds.is_none());
        trial.sites.iter_mut().for_each(|site| site.wrapper.watch_closely = is_watched);
        if let [base, head] = &warm_ups[..]
            && settings.metrics.contains(&Metric::Instructions)
        {
            let method = Method::choose(tool, [base, head], settings.force_valgrind)?;
            if method.counter == Counter::Hardware {
                trial.sites.iter_mut().for_each(|site| site.cpu = method.cpu_variant.clone());
            }
            trial.method = Some(method);
        }
        Ok(trial)
    }

    /// `None` if the trial does not have that measure.
    pub fn change(&self, trial: &Trial, metric: Metric, error_rate: f64) -> Option<Change> {
        let change = trial.pairs.change(metric, self.settings.thresholds.of(metric), error_rate);
        change.filter(|_| trial.can_measure(metric))
    }

    /// Takes pairs until the question is answered for each trial, or the budget ends.
    pub fn sample(&self, trials: &mut [Trial], question: &Question) -> Result<()> {
        let Settings { limits, budget, .. } = &self.settings;
        let timed = |trial: &Trial, overtime| self.want(trial, question, false, overtime);
        sample_in_rounds(&mut Pairing::new(trials, &timed, None, *budget), limits)?;
        self.count(trials, &|trial, overtime| self.want(trial, question, true, overtime))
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
        let Settings { limits, budget, .. } = &self.settings;
        let limits = Limits::with_timeout(limits.timeout_seconds * VALGRIND_SLOWDOWN);
        let folder = home::scratch_folder()?;
        sample_in_rounds(&mut Pairing::new(trials, want, Some(folder.path()), *budget), &limits)
    }

    /// For the measures that come from runs under valgrind, or else for the others.
    fn want(&self, trial: &Trial, question: &Question, valgrind: bool, overtime: bool) -> Want {
        // Two counts of each side show whether they repeat.
        let least = if valgrind { 2 } else { self.settings.least_pairs };
        let (mut missing, mut is_open) = (0, false);
        for &metric in question.metrics {
            if trial.needs_valgrind_for(metric) != valgrind || !trial.can_measure(metric) {
                continue;
            }
            let (pairs, rate) = (&trial.pairs, question.error_rate);
            let count = pairs.count(metric);
            is_open |= count < least;
            match self.change(trial, metric, rate).filter(|change| change.ratio.is_some()) {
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
