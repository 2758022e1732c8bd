//! One subject on two commits, with all that has been seen of it.

use anyhow::Result;

use super::counting::{Counter, FunctionChange, Method};
use super::metric::Metric;
use super::pairs::Pairs;
use super::projection::Projection;
use super::subject::Benchmark;
use crate::measure::{Check, CheckedSample, check_pins, take_sample};
use crate::process::Failure;
use crate::regress::build::{Build, Commit};
use crate::store::{Counts, Limits, Sample, Status};
use crate::tools::Site;

pub const BASE: usize = 0;
pub const HEAD: usize = 1;
pub const SIDES: [&str; 2] = ["the base", "the head"];

/// A head hangs if it takes this many times as long as its base, and at least that many seconds.
const HANG: (f64, f64) = (20.0, 10.0);

/// Each array holds the base, then the head.
pub struct Trial<'a> {
    pub subject: &'a Benchmark,
    pub commits: [Commit; 2],
    /// A base may have none, since it does not build.
    pub builds: [Option<Build>; 2],
    pub sites: [Site; 2],
    pub pairs: Pairs,
    pub counts: [Counts; 2],
    pub checks: [Check; 2],
    /// One failure ends the trial and voids its samples.
    pub failures: [Option<Failure>; 2],
    /// How instructions are counted, if they were asked for.
    pub method: Option<Method>,
    /// From the latest pair of runs under valgrind, or as growth projects them.
    pub functions: Option<Vec<FunctionChange>>,
    pub projection: Option<Projection>,
    /// Why valgrind gave no count. That is never held against the tool.
    pub uncounted: Option<String>,
}

impl<'a> Trial<'a> {
    pub fn new(
        subject: &'a Benchmark,
        commits: [&Commit; 2],
        builds: [Result<Build, Failure>; 2],
    ) -> Self {
        let site = |build: &Result<Build, _>| match (build, subject.tool.entry()) {
            (Err(_), _) => Site::default(),
            (Ok(build), None) => Site { worker: Some(build.worker()), ..Site::default() },
            (Ok(build), Some(entry)) => {
                let (folder, venv) = (Some(build.checkout()), entry.venv.then(|| build.venv()));
                Site { folder, venv, ..Site::default() }
            }
        };
        Self {
            subject,
            commits: commits.map(Commit::clone),
            sites: builds.each_ref().map(site),
            failures: builds.clone().map(Result::err),
            builds: builds.map(Result::ok),
            pairs: Pairs::default(),
            counts: Default::default(),
            checks: Default::default(),
            method: None,
            functions: None,
            projection: None,
            uncounted: None,
        }
    }

    /// Runs each side once and checks its pins. Returns the samples of those that work.
    /// With `spot_hangs`, the head is cut short once it has taken far longer than the base.
    pub fn warm_up(&mut self, limits: &Limits, spot_hangs: bool) -> Result<Vec<Sample>> {
        let mut samples: Vec<Sample> = Vec::new();
        for side in [BASE, HEAD].into_iter().filter(|&side| self.builds[side].is_some()) {
            let (task, mut cut_short) = (self.subject.task(self.sites[side].clone()), *limits);
            if let Some(base) = samples.first().filter(|_| spot_hangs) {
                let hang = (HANG.0 * base.wall_seconds).max(HANG.1).ceil();
                cut_short.timeout_seconds = limits.timeout_seconds.min(hang);
            }
            match check_pins(take_sample(&task, &cut_short)?, &task, limits)? {
                Ok(CheckedSample { sample, check, counts }) => {
                    (self.counts[side], self.checks[side]) = (counts, check);
                    samples.push(sample);
                }
                Err(failure) => self.failures[side] = Some(failure),
            }
        }
        // Watching has a small cost, which must fall on both sides or on neither.
        let is_watched = samples.iter().any(|sample| sample.workload_queued_seconds.is_none());
        for site in &mut self.sites {
            // What it writes has been read back once; from here on the disk would only be noise.
            (site.discard_output, site.wrapper.watch_closely) = (true, is_watched);
        }
        self.blame_a_miscounting_base()?;
        Ok(samples)
    }

    /// Where the sides differ and the head has the reference's counts, the base is the wrong one.
    fn blame_a_miscounting_base(&mut self) -> Result<()> {
        let (right, changed) = (&self.subject.corpus.reference()?.counts, self.changed_counts());
        let is_mended = |&(name, [_, head]): &(&str, [Option<u64>; 2])| {
            head.is_some() && head == right.get(name).copied()
        };
        if let [(name, [Some(base), Some(head)]), ..] = changed[..]
            && !self.has_failed()
            && changed.iter().all(is_mended)
        {
            let cause = format!("it reported {base} {name}; there should be {head}");
            self.failures[BASE] = Some(Failure::new(Status::Wrong, cause));
        }
        Ok(())
    }

    /// Each count that the base reports, and that the head does not repeat.
    pub fn changed_counts(&self) -> Vec<(&str, [Option<u64>; 2])> {
        let both = |name: &String| self.counts.each_ref().map(|counts| counts.get(name).copied());
        let counts = self.counts[BASE].keys().map(|name| (name.as_str(), both(name)));
        counts.filter(|(_, [base, head])| base != head).collect()
    }

    pub fn has_failed(&self) -> bool {
        self.failures.iter().any(Option::is_some)
    }

    /// Whether the measure comes from runs of its own.
    pub fn needs_valgrind_for(&self, metric: Metric) -> bool {
        let counter = self.method.as_ref().map(|method| method.counter);
        metric == Metric::Instructions && counter == Some(Counter::Valgrind)
    }

    /// Whether the subject is one that the measure is taken on.
    pub fn is_for(&self, metric: Metric) -> bool {
        self.subject.sizes.is_some() == (metric == Metric::Growth)
    }

    /// Whether more pairs would tell more about the measure.
    pub fn can_measure(&self, metric: Metric) -> bool {
        let uncounted =
            metric == Metric::Instructions && (self.method.is_none() || self.uncounted.is_some());
        self.is_for(metric) && !self.has_failed() && !uncounted && !self.pairs.lack(metric)
    }

    /// Failures, and counts that differ.
    pub fn behaviour(&self) -> Vec<String> {
        const CHANGED: &str = "change of behaviour";
        match &self.failures {
            [Some(base), Some(head)] if base.cause == head.cause => {
                vec![format!("both sides fail ({head})")]
            }
            [Some(base), Some(head)] => {
                vec![format!("{CHANGED}: the base fails ({base}), the head otherwise ({head})")]
            }
            [Some(base), None] => vec![format!("{CHANGED}: only the base fails ({base})")],
            [None, Some(head)] => vec![format!("{CHANGED}: only the head fails ({head})")],
            [None, None] => {
                let changed = self.changed_counts().into_iter().map(|(name, counts)| {
                    let [base, head] = counts.map(|it| it.map_or("none".into(), |n| n.to_string()));
                    format!("{CHANGED}: {name} went from {base} to {head}")
                });
                changed.collect()
            }
        }
    }
}
