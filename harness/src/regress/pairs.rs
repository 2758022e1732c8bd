//! Interleaved pairs of samples, and what they say about each measure.

use serde::Serialize;

use super::verdict::{Ratio, Verdict};
use crate::statistics::median;
use crate::store::Sample;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    Time,
    Memory,
    Allocations,
}

impl Metric {
    pub const ALL: [Self; 3] = [Self::Time, Self::Memory, Self::Allocations];

    /// Always positive, so that ratios exist.
    fn of(self, sample: &Sample) -> Option<f64> {
        match self {
            Self::Time => Some(sample.seconds.max(1e-9)),
            Self::Memory => Some(sample.peak_rss_bytes.max(1) as f64),
            Self::Allocations => sample.allocations.map(|count| count.max(1) as f64),
        }
    }

    /// A difference that means nothing, however large a share it is of a small figure.
    fn negligible(self) -> f64 {
        match self {
            Self::Time => 0.0,
            // How much of a binary is resident depends on its layout and on the page cache.
            Self::Memory => 2e6,
            Self::Allocations => 100.0,
        }
    }
}

impl std::fmt::Display for Metric {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Samples of the base and the head, in that order.
#[derive(Debug, Default, Serialize)]
pub struct Pairs(Vec<[Sample; 2]>);

/// What became of one measure.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Change {
    pub metric: Metric,
    pub base: f64,
    pub head: f64,
    pub ratio: Option<Ratio>,
    pub verdict: Verdict,
    /// Whether it grew past the threshold. `None` if that is still open.
    pub regression: Option<bool>,
}

impl Change {
    pub fn is_settled(&self) -> bool {
        self.verdict != Verdict::Undecided && self.regression.is_some()
    }

    pub fn is_regression(&self) -> bool {
        self.regression == Some(true)
    }
}

impl Pairs {
    pub fn push(&mut self, pair: [Sample; 2]) {
        self.0.push(pair);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn ratio(&self, metric: Metric, error_rate: f64) -> Option<Ratio> {
        let ratios = self.0.iter().map(|[base, head]| Some(metric.of(head)? / metric.of(base)?));
        Ratio::of(ratios.collect::<Option<_>>()?, error_rate)
    }

    /// `None` if the side has no samples with that measure.
    pub fn median(&self, metric: Metric, side: usize) -> Option<f64> {
        median(&self.0.iter().map(|pair| metric.of(&pair[side])).collect::<Option<Vec<_>>>()?)
    }

    /// Each measure that both sides have. They share `error_rate` equally.
    pub fn changes(&self, threshold: f64, error_rate: f64) -> Vec<Change> {
        let change = |metric: Metric| {
            let (base, head) = (self.median(metric, 0)?, self.median(metric, 1)?);
            let ratio = self.ratio(metric, error_rate / Metric::ALL.len() as f64);
            let floor = metric.negligible() / base;
            let verdict = ratio.map_or(Verdict::Undecided, |ratio| ratio.verdict(threshold, floor));
            let regression = ratio.and_then(|ratio| ratio.exceeds(1.0 + threshold.max(floor)));
            Some(Change { metric, base, head, ratio, verdict, regression })
        };
        Metric::ALL.into_iter().filter_map(change).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::regress::verdict::ERROR_RATE;

    /// The verdict on a head that is `slowdown` times slower, on a simulated machine whose speed
    /// wanders, that favours whoever runs second, and that stalls a share of all runs.
    fn verdict(slowdown: f64, stalls: f64, seed: u64) -> Verdict {
        let (mut coin, mut rng) = (fastrand::Rng::with_seed(!seed), fastrand::Rng::with_seed(seed));
        let (mut pairs, mut speed, mut second) = (Pairs::default(), 1.0, true);
        let mut run = |side: usize| {
            speed *= 0.99 + 0.02 * rng.f64();
            second = !second;
            let stall = if rng.f64() < stalls { 1.0 / (0.01 + rng.f64()) } else { 1.0 };
            let noise = (1.0 + 0.1 * rng.f64()) * stall * if second { 0.97 } else { 1.0 };
            Sample { seconds: speed * noise * [1.0, slowdown][side], ..Sample::default() }
        };
        loop {
            for _ in 0..10 {
                let first = coin.usize(..2);
                let mut pair = [run(first), run(1 - first)];
                pair.swap(0, first);
                pairs.push(pair);
            }
            let time = pairs.changes(0.05, ERROR_RATE)[0];
            if time.is_settled() || pairs.len() >= 1000 {
                return time.verdict;
            }
        }
    }

    #[test]
    fn verdicts_survive_drift_order_and_stalls() {
        let cases = [(1.0, Verdict::Same), (1.015, Verdict::Same), (1.1, Verdict::Slower)];
        for (slowdown, expected) in cases.into_iter().chain([(0.9, Verdict::Faster)]) {
            for stalls in [0.0, 0.2] {
                let right = (0..40).filter(|&seed| verdict(slowdown, stalls, seed) == expected);
                assert_eq!(right.count(), 40, "{slowdown} with {stalls} stalled");
            }
        }
    }

    #[test]
    fn a_change_right_on_the_threshold_stays_undecided() {
        let open = (0..8).filter(|&seed| verdict(1.05, 0.1, seed) == Verdict::Undecided);
        assert!(open.count() >= 7);
    }

    #[test]
    fn memory_and_allocations_must_grow_by_an_amount_that_matters() {
        let regressions = |bytes: [u64; 2], allocations: [u64; 2]| {
            let sample = |side: usize| Sample {
                peak_rss_bytes: bytes[side],
                allocations: Some(allocations[side]),
                ..Sample::default()
            };
            let changes = Pairs(vec![[sample(0), sample(1)]; 12]).changes(0.05, ERROR_RATE);
            changes.iter().map(|change| change.regression.unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(regressions([5_000_000, 6_000_000], [0, 50]), [false; 3]);
        assert_eq!(regressions([50_000_000, 60_000_000], [0, 500]), [false, true, true]);
    }
}
