//! The schedule by which trials take pairs of fresh processes, and share a budget.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::counting::{self, Counter};
use super::trial::{BASE, HEAD, Trial};
use crate::measure::callgrind::Executed;
use crate::measure::{Outcome, Schedule, Task};
use crate::process::Failure;
use crate::store::{Sample, Status};
use crate::support::terminal::say;
use crate::support::units;

/// What a trial still wants, given whether the budget has run out.
pub enum Want {
    Nothing,
    Pair,
    /// It will take this many more pairs whatever the budget, since fewer decide nothing.
    AtLeast(usize),
}

pub struct Pairing<'t, 'a> {
    trials: &'t mut [Trial<'a>],
    want: &'t dyn Fn(&Trial, bool) -> Want,
    /// Where valgrind writes, if the runs are to be counted and not timed.
    counts_folder: Option<&'t Path>,
    budget: Duration,
    start: Instant,
    /// The time and the pairs that each trial has had.
    spent: Vec<(Duration, u32)>,
    /// The trial whose pair is being taken, and since when.
    current: (usize, Instant),
    halves: HalfPair,
    has_warned: bool,
}

/// What each side of the pair that is being taken has given so far.
#[derive(Default)]
struct HalfPair {
    samples: [Option<Sample>; 2],
    counted: [Option<Executed>; 2],
}

impl<'t, 'a> Pairing<'t, 'a> {
    pub fn new(
        trials: &'t mut [Trial<'a>],
        want: &'t dyn Fn(&Trial, bool) -> Want,
        counts_folder: Option<&'t Path>,
        budget: Duration,
    ) -> Self {
        let (start, spent) = (Instant::now(), vec![Default::default(); trials.len()]);
        let (current, halves) = ((0, start), HalfPair::default());
        Self {
            trials,
            want,
            counts_folder,
            budget,
            start,
            spent,
            current,
            halves,
            has_warned: false,
        }
    }

    fn warn_of_overrun(&mut self, wants: &[Want]) {
        let needed = wants.iter().zip(&self.spent).map(|(want, &(time, pairs))| match want {
            Want::AtLeast(more) => Some(time.checked_div(pairs)? * *more as u32),
            Want::Nothing | Want::Pair => Some(Duration::ZERO),
        });
        let Some(needed) = needed.sum::<Option<Duration>>().filter(|time| !time.is_zero()) else {
            return;
        };
        if !self.has_warned && self.start.elapsed() + needed > self.budget {
            self.has_warned = true;
            say!(
                "The fewest pairs that can decide will take about {} more, so the budget of {} stretches",
                units::seconds(needed.as_secs_f64()),
                units::seconds(self.budget.as_secs_f64()),
            );
        }
    }

    fn keep_sample(&mut self, side: usize, outcome: Outcome) {
        let trial = &mut self.trials[self.current.0];
        match outcome {
            Ok(checked) if checked.counts != trial.counts[side] => {
                let cause = "its counts change from one run to the next";
                trial.failures[side] = Some(Failure::new(Status::Wrong, cause));
            }
            Ok(checked) => self.halves.samples[side] = Some(checked.sample),
            Err(failure) => trial.failures[side] = Some(failure),
        }
        let Some(pair) = take_both(&mut self.halves.samples) else { return };
        if let Some(method) = trial.method.as_ref().filter(|m| m.counter != Counter::Valgrind) {
            match pair.each_ref().map(|sample| method.count_in(sample)) {
                [Some(base), Some(head)] => trial.pairs.instructions.push([base, head]),
                _ => trial.uncounted = Some("a run gave no count".into()),
            }
        }
        trial.pairs.samples.push(pair);
    }

    fn keep_count(&mut self, side: usize, counted: Result<Executed, String>) {
        let trial = &mut self.trials[self.current.0];
        match counted {
            Ok(executed) => self.halves.counted[side] = Some(executed),
            Err(why) => trial.uncounted = Some(why),
        }
        let Some(runs) = take_both(&mut self.halves.counted) else { return };
        let (functions, workload_alone) = counting::comparable(runs);
        trial.functions = Some(counting::function_changes(&functions));
        if let Some(method) = trial.method.as_mut().filter(|m| m.counter == Counter::Valgrind) {
            method.workload_alone = workload_alone;
            trial.pairs.instructions.push(functions.map(|side| side.values().sum()));
        }
    }
}

impl<'a> Schedule<'a> for Pairing<'_, 'a> {
    /// The trials that are still open share the time equally.
    fn next_round(&mut self) -> Vec<(usize, Task<'a>)> {
        let overtime = self.start.elapsed() >= self.budget;
        let wants: Vec<_> = self.trials.iter().map(|trial| (self.want)(trial, overtime)).collect();
        self.warn_of_overrun(&wants);
        let open = (0..wants.len()).filter(|&index| !matches!(wants[index], Want::Nothing));
        let Some(next) = open.min_by_key(|&index| self.spent[index]) else { return Vec::new() };
        self.halves = HalfPair::default();
        self.current = (next, Instant::now());
        self.spent[next].1 += 1;
        let trial = &self.trials[next];
        let task = |side: usize| {
            let task = trial.subject.task(trial.sites[side].clone());
            match self.counts_folder {
                Some(folder) => (side, counting::under_valgrind(task, folder)),
                None => (side, task),
            }
        };
        vec![task(BASE), task(HEAD)]
    }

    fn record(&mut self, side: usize, _: &Task, outcome: Outcome) -> Result<()> {
        match self.counts_folder {
            Some(folder) => {
                self.keep_count(side, counting::collect(outcome, folder)?.map(|it| it.0))
            }
            None => self.keep_sample(side, outcome),
        }
        let (trial, since) = &mut self.current;
        self.spent[*trial].0 += std::mem::replace(since, Instant::now()).elapsed();
        Ok(())
    }
}

fn take_both<T>(halves: &mut [Option<T>; 2]) -> Option<[T; 2]> {
    halves.iter().all(Option::is_some).then_some(())?;
    Some([halves[0].take()?, halves[1].take()?])
}
