//! The one sampling loop. Tables, pairs of commits and benchmarks differ only in their [`Schedule`].

use anyhow::Result;

use super::sample::{Outcome, take_sample};
use crate::corpus::Corpus;
use crate::process::interrupt;
use crate::store::{Limits, Workload};
use crate::tools::{Site, Tool};

/// One sample that is to be taken.
pub struct Turn<'a> {
    /// The schedule's own number for it.
    pub id: usize,
    pub tool: &'a Tool,
    pub corpus: &'a Corpus,
    pub workload: Workload,
    pub site: Site,
}

/// Decides who runs next, and keeps what comes of it.
pub trait Schedule<'a> {
    /// The turns that are to run close together. None ends the sampling.
    fn next_round(&mut self) -> Vec<Turn<'a>>;

    /// Called before each turn, to show progress.
    fn announce(&self, _turn: &Turn) {}

    fn record(&mut self, turn: &Turn, outcome: Outcome) -> Result<()>;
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
        for turn in round {
            schedule.announce(&turn);
            let outcome = take_sample(turn.tool, turn.corpus, turn.workload, &turn.site, limits)?;
            schedule.record(&turn, outcome)?;
        }
    }
}
