//! The one sampling loop. Tables, pairs of commits and benchmarks differ only in their [`Schedule`].

use anyhow::Result;

use super::sample::{Outcome, take_sample};
use super::task::Task;
use crate::process::interrupt;
use crate::store::Limits;

/// Decides who runs next, and keeps what comes of it.
pub trait Schedule<'a> {
    /// The tasks that are to run close together, each with the schedule's own number for it. None
    /// ends the sampling.
    fn next_round(&mut self) -> Vec<(usize, Task<'a>)>;

    /// Called before each sample, to show progress.
    fn announce(&self, _task: &Task) {}

    fn record(&mut self, id: usize, task: &Task, outcome: Outcome) -> Result<()>;
}

/// Takes round after round, so that a slow spell of the machine hits all alike.
///
/// Each round runs in random order. That is what makes verdicts valid on a machine that drifts: of
/// two equal tools, each is as likely as the other to come out ahead.
pub fn sample_in_rounds<'a>(schedule: &mut impl Schedule<'a>, limits: &Limits) -> Result<()> {
    let _deferral = interrupt::defer()?;
    loop {
        let mut round = schedule.next_round();
        if round.is_empty() {
            return Ok(());
        }
        fastrand::shuffle(&mut round);
        for (id, task) in round {
            schedule.announce(&task);
            schedule.record(id, &task, take_sample(&task, limits)?)?;
        }
    }
}
