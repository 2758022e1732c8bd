//! How many samples a row needs.

use crate::statistics::{Interval, median_interval};
use crate::store::Sample;

/// A first run this long is kept: what a warm-up saves is lost in it.
const LONG_RUN_SECONDS: f64 = 1.0;
/// Below this many samples, the budget stretches by `BUDGET_FACTOR`.
const FEW_SAMPLES: usize = 3;
const BUDGET_FACTOR: f64 = 10.0;
const MIN_SAMPLES_TO_JUDGE: usize = 10;
const MAX_SAMPLES: usize = 200;
/// A row is tight when the 95% interval of its median is within ±1%.
const TIGHT_WIDTH: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Exactly this many samples.
    Runs(u32),
    /// One sample without a warm-up, whose time means little.
    Once,
    /// Until the row is tight, or has had this many seconds.
    Budget(f64),
}

impl Pace {
    pub const DEFAULT_BUDGET_SECONDS: f64 = 3.0;

    pub fn wants_more(self, samples: &[Sample]) -> bool {
        let budget = match self {
            Self::Runs(runs) => return samples.len() < runs as usize,
            Self::Once => return samples.is_empty(),
            Self::Budget(seconds) => seconds,
        };
        let spent: f64 = samples.iter().map(|sample| sample.wall_seconds).sum();
        match samples.len() {
            0 => true,
            1..FEW_SAMPLES => spent < budget * BUDGET_FACTOR,
            MAX_SAMPLES.. => false,
            _ => spent < budget && !is_tight(samples),
        }
    }
}

/// Whether a tool's first run is only a warm-up.
pub fn is_warm_up(first: &Sample) -> bool {
    first.wall_seconds < LONG_RUN_SECONDS
}

fn is_tight(samples: &[Sample]) -> bool {
    let seconds: Vec<f64> = samples.iter().map(Sample::ranked_seconds).collect();
    let interval = median_interval(&seconds).filter(|_| samples.len() >= MIN_SAMPLES_TO_JUDGE);
    interval.is_some_and(|Interval { low, high }| high - low <= TIGHT_WIDTH * low)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many samples a tool gets whose runs take `times`, over and over.
    fn samples_taken(pace: Pace, times: &[f64]) -> usize {
        let mut samples = Vec::new();
        while pace.wants_more(&samples) {
            let seconds = times[samples.len() % times.len()];
            samples.push(Sample { seconds, wall_seconds: seconds, ..Sample::default() });
        }
        samples.len()
    }

    #[test]
    fn samples_go_where_they_are_needed_and_affordable() {
        let pace = Pace::Budget(3.0);
        assert_eq!(samples_taken(pace, &[0.01]), MIN_SAMPLES_TO_JUDGE, "steady");
        assert_eq!(samples_taken(pace, &[0.001, 0.002]), MAX_SAMPLES, "noisy and quick");
        assert_eq!(samples_taken(pace, &[0.0625, 0.125]), 32, "noisy, until the time is up");
        assert_eq!(samples_taken(pace, &[5.0]), FEW_SAMPLES, "slow");
        assert_eq!(samples_taken(pace, &[300.0]), 1, "very slow");
        assert_eq!(samples_taken(Pace::Runs(4), &[300.0]), 4);
    }
}
