//! Interleaved pairs of samples, and what they say about each measure.

use serde::Serialize;

use super::metric::Metric;
use super::verdict::ChangeVerdict;
use crate::statistics::{Ratio, fewest_pairs, median};
use crate::store::Sample;

/// Each pair holds the base, then the head.
#[derive(Debug, Default)]
pub struct Pairs {
    pub samples: Vec<[Sample; 2]>,
    /// From the same runs if a counter followed them, else from runs under valgrind.
    pub instructions: Vec<[u64; 2]>,
}

/// What became of one measure.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Change {
    pub metric: Metric,
    pub base: f64,
    pub head: f64,
    pub pairs: usize,
    pub ratio: Option<Ratio>,
    pub verdict: ChangeVerdict,
    /// A fraction.
    pub threshold: f64,
    /// It would be judged otherwise, were the difference not too small to mean anything.
    pub under_floor: bool,
    /// Whether it grew past the threshold. `None` if that is still open.
    pub regression: Option<bool>,
}

impl Change {
    /// The head's figure is the base's times the ratio, so that the figures show what was judged.
    pub fn new(
        metric: Metric,
        [base, head]: [f64; 2],
        pairs: usize,
        ratio: Option<Ratio>,
        threshold: f64,
    ) -> Self {
        let judge = |floor: f64| {
            let verdict = ratio
                .map_or(ChangeVerdict::Undecided, |it| ChangeVerdict::of(it, threshold, floor));
            (verdict, ratio.and_then(|ratio| ratio.exceeds(1.0 + threshold.max(floor))))
        };
        let ((verdict, regression), plain) = (judge(metric.floor() / base), judge(0.0));
        let under_floor = regression == Some(false) && (verdict, regression) != plain;
        let head = ratio.map_or(head, |ratio| base * ratio.median);
        Self { metric, base, head, pairs, ratio, verdict, threshold, under_floor, regression }
    }

    /// The whole process only guards the tool's clock, so it needs no verdict of its own.
    pub fn is_settled(&self) -> bool {
        let has_verdict =
            self.verdict != ChangeVerdict::Undecided || self.metric == Metric::Process;
        has_verdict && self.regression.is_some()
    }

    pub fn is_regression(&self) -> bool {
        self.regression == Some(true)
    }
}

/// One way to read a measure from each pair. The values are positive, so that ratios exist.
type Reading = Vec<[f64; 2]>;

impl Pairs {
    pub fn count(&self, metric: Metric) -> usize {
        if metric == Metric::Instructions { self.instructions.len() } else { self.samples.len() }
    }

    /// How many pairs it takes to bound a measure that varies.
    pub fn fewest(&self, metric: Metric, error_rate: f64) -> usize {
        fewest_pairs(error_rate / self.readings(metric).len().max(1) as f64)
    }

    /// Whether there are pairs, and a side does not report the measure.
    pub fn lack(&self, metric: Metric) -> bool {
        self.readings(metric).is_empty()
    }

    /// The median of any figure on each side.
    pub fn medians(&self, figure: impl Fn(&Sample) -> Option<f64>) -> Option<[f64; 2]> {
        medians(&self.read(figure)?)
    }

    /// `None` unless both sides have the measure.
    pub fn change(&self, metric: Metric, threshold: f64, error_rate: f64) -> Option<Change> {
        let (reading, ratio) = self.clearest(metric, error_rate)?;
        Some(Change::new(metric, medians(&reading)?, reading.len(), ratio, threshold))
    }

    /// The reading with the narrowest interval. They share the error rate, so the choice is free.
    fn clearest(&self, metric: Metric, error_rate: f64) -> Option<(Reading, Option<Ratio>)> {
        let readings = self.readings(metric);
        let error_rate = error_rate / readings.len() as f64;
        let bounded = readings.into_iter().map(|reading| {
            let ratios = reading.iter().map(|[base, head]| head / base).collect();
            let repeated =
                || Ratio::of_repeats(&reading).filter(|_| metric == Metric::Instructions);
            let ratio = Ratio::of_pairs(ratios, error_rate).or_else(repeated);
            (reading, ratio)
        });
        let width = |ratio: Option<Ratio>| ratio.map_or(f64::INFINITY, Ratio::half_width);
        bounded.min_by(|a, b| width(a.1).total_cmp(&width(b.1)))
    }

    fn readings(&self, metric: Metric) -> Vec<Reading> {
        let count = |count: u64| count.max(1) as f64;
        let all = |test: fn(&Sample) -> bool| self.samples.as_flattened().iter().all(test);
        let readings = match metric {
            Metric::Time if all(Sample::has_own_clock) => return self.own_clocks(),
            Metric::Process if !all(Sample::has_own_clock) => None,
            Metric::Time | Metric::Process => self.read(|sample| Some(whole_process(sample))),
            Metric::Instructions => Some(self.instructions.iter().map(|p| p.map(count)).collect()),
            Metric::Memory if all(|sample| sample.process_peak_rss_bytes.is_some()) => {
                self.read(|sample| Some(count(sample.peak_rss_bytes)))
            }
            Metric::Memory => {
                self.read(|it| Some(count(it.process_peak_rss_bytes.unwrap_or(it.peak_rss_bytes))))
            }
            Metric::Allocations => self.read(|sample| sample.allocations.map(count)),
            Metric::Growth => None,
        };
        readings.into_iter().collect()
    }

    /// Time is the clock less the wait for a CPU. Sleep and input stay in it.
    ///
    /// Unless a tool reports its wait, its share of the process's is a guess. That is a poor one for
    /// a part so short that it seldom waits, and then the plain clock is clearer.
    fn own_clocks(&self) -> Vec<Reading> {
        let less_wait = self.read(|sample| Some((sample.seconds - sample.wait()?).max(1e-9)));
        let is_known = self.read(|sample| sample.workload_queued_seconds).is_some();
        let plain = self.read(|sample| Some(sample.seconds)).filter(|_| !is_known);
        less_wait.into_iter().chain(plain).collect()
    }

    fn read(&self, figure: impl Fn(&Sample) -> Option<f64>) -> Option<Reading> {
        self.samples.iter().map(|[base, head]| Some([figure(base)?, figure(head)?])).collect()
    }
}

/// With what the tool says that it spent on counting, since work could hide there too.
fn whole_process(sample: &Sample) -> f64 {
    let running = 1.0 - sample.queued_seconds.unwrap_or(0.0) / sample.wall_seconds;
    (sample.process_seconds() * running).max(1e-9)
}

fn medians(reading: &Reading) -> Option<[f64; 2]> {
    let side = |side: usize| median(&reading.iter().map(|pair| pair[side]).collect::<Vec<_>>());
    Some([side(0)?, side(1)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: f64 = 0.05 / 3.0;

    /// Samples until time is settled, or there are `most` pairs. `run` gives a side's sample.
    fn verdict(most: usize, seed: u64, mut run: impl FnMut(usize) -> Sample) -> ChangeVerdict {
        let (mut coin, mut pairs) = (fastrand::Rng::with_seed(!seed), Pairs::default());
        loop {
            for _ in 0..20 {
                let first = coin.usize(..2);
                let mut pair = [run(first), run(1 - first)];
                pair.rotate_left(first);
                pairs.samples.push(pair);
            }
            let time = pairs.change(Metric::Time, 0.05, RATE).unwrap();
            if time.is_settled() || pairs.samples.len() >= most {
                return time.verdict;
            }
        }
    }

    /// On a machine whose speed wanders, that favours whoever runs second, and that stalls a share
    /// of all runs without saying so.
    fn when_drifting(slowdown: f64, stalls: f64, seed: u64) -> ChangeVerdict {
        let (mut rng, mut speed, mut second) = (fastrand::Rng::with_seed(seed), 1.0, true);
        verdict(1000, seed, |side| {
            speed *= 0.99 + 0.02 * rng.f64();
            second = !second;
            let stall = if rng.f64() < stalls { 1.0 / (0.01 + rng.f64()) } else { 1.0 };
            let noise = (1.0 + 0.1 * rng.f64()) * stall * if second { 0.97 } else { 1.0 };
            Sample { wall_seconds: speed * noise * [1.0, slowdown][side], ..Sample::default() }
        })
    }

    #[test]
    fn verdicts_survive_drift_order_and_stalls() {
        let cases = [
            (1.0, ChangeVerdict::Same),
            (1.015, ChangeVerdict::Same),
            (1.1, ChangeVerdict::Slower),
        ];
        for (slowdown, expected) in cases.into_iter().chain([(0.9, ChangeVerdict::Faster)]) {
            for stalls in [0.0, 0.2] {
                let right = (0..40).filter(|&s| when_drifting(slowdown, stalls, s) == expected);
                assert_eq!(right.count(), 40, "{slowdown} with {stalls} stalled");
            }
        }
    }

    #[test]
    fn a_change_right_on_the_threshold_stays_undecided() {
        let open =
            (0..8).filter(|&seed| when_drifting(1.05, 0.1, seed) == ChangeVerdict::Undecided);
        assert!(open.count() >= 7);
    }

    #[test]
    fn on_a_busy_machine_work_and_sleep_both_show_and_the_plain_clock_shows_neither() {
        let when_busy = |work: f64, sleep: f64, knows_the_wait: bool, seed| {
            let mut rng = fastrand::Rng::with_seed(seed);
            verdict(40, seed, |side| {
                let cpu = [1.0, work][side] * (1.0 + 0.05 * rng.f64());
                let queued = 3.0 * rng.f64() * cpu;
                let seconds = cpu + queued + [0.0, sleep][side];
                let queued_seconds = knows_the_wait.then_some(queued);
                Sample { seconds, wall_seconds: seconds, queued_seconds, ..Sample::default() }
            })
        };
        for seed in 0..20 {
            assert_eq!(when_busy(1.0, 0.0, true, seed), ChangeVerdict::Same);
            assert_eq!(when_busy(1.1, 0.0, true, seed), ChangeVerdict::Slower);
            assert_eq!(when_busy(1.0, 0.1, true, seed), ChangeVerdict::Slower);
            assert_eq!(when_busy(1.0, 0.1, false, seed), ChangeVerdict::Undecided);
        }
    }

    #[test]
    fn the_figures_are_those_that_the_ratio_judged() {
        // The medians of the sides are 60 and 70, though the head is quicker in two pairs of three.
        let sample = |wall_seconds| Sample { wall_seconds, ..Sample::default() };
        let samples = [[50.0, 45.0], [60.0, 70.0], [100.0, 90.0]].map(|pair| pair.map(sample));
        let pairs = Pairs { samples: [&samples[..]; 9].concat(), ..Pairs::default() };
        let time = pairs.change(Metric::Time, 0.05, RATE).unwrap();
        assert_eq!([time.base, time.head, time.ratio.unwrap().median], [60.0, 54.0, 0.9]);
    }

    #[test]
    fn memory_and_allocations_must_grow_by_an_amount_that_matters() {
        let judged = |bytes: [u64; 2], allocations: [u64; 2]| {
            let sample = |side: usize| Sample {
                peak_rss_bytes: bytes[side],
                allocations: Some(allocations[side]),
                ..Sample::default()
            };
            let pairs = Pairs { samples: vec![[sample(0), sample(1)]; 12], ..Pairs::default() };
            [Metric::Memory, Metric::Allocations].map(|metric| {
                let change = pairs.change(metric, 0.05, RATE).unwrap();
                (change.regression.unwrap(), change.under_floor)
            })
        };
        assert_eq!(judged([7_400_000, 9_250_000], [0, 50]), [(false, true); 2]);
        assert_eq!(judged([7_400_000, 7_400_100], [50, 50]), [(false, false); 2]);
        assert_eq!(judged([50_000_000, 60_000_000], [0, 500]), [(true, false); 2]);
    }

    #[test]
    fn two_pairs_of_counts_decide_only_if_they_repeat() {
        let regression = |instructions: &[[u64; 2]]| {
            let pairs = Pairs { instructions: instructions.to_vec(), ..Pairs::default() };
            pairs.change(Metric::Instructions, 0.005, RATE).unwrap().regression
        };
        assert_eq!(regression(&[[100_000, 101_000]]), None);
        assert_eq!(regression(&[[100_000, 101_000], [100_001, 101_002]]), Some(true));
        assert_eq!(regression(&[[100_000, 100_400], [100_001, 100_402]]), Some(false));
        assert_eq!(regression(&[[100_000, 103_000], [100_900, 103_002]]), None);
        assert_eq!(regression(&[[100_000, 103_000], [100_900, 103_002]].repeat(6)), Some(true));
    }
}
