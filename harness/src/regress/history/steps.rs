//! Finds the steps in a series: a weighted L1 fit of a piecewise constant curve.

use std::ops::Range;

use crate::statistics::{Ratio, median};

/// Separately built binaries differ by about this much, which no interval shows.
const BUILD_NOISE: f64 = 0.01;
/// An interval reaches about this many standard errors to each side.
const ERRORS_PER_HALF_WIDTH: f64 = 3.0;
/// With fewer points, their scatter cannot be told from their steps.
const POINTS_FOR_SCATTER: usize = 6;

/// A run of points on one level. Each but the first starts with a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Plateau {
    pub points: Range<usize>,
    pub level: f64,
}

/// What blurs a series, beyond the intervals of its points.
#[derive(Clone, Copy)]
pub enum Noise {
    /// Where each build's code lands in memory, and whatever else makes neighbours scatter.
    OfTime,
    /// Nothing: a figure that differs from its neighbour's has changed.
    OfIntervals,
}

/// Neighbouring plateaus differ by a share of more than `threshold`, and by more than `floor`.
pub fn plateaus(series: &[Ratio], threshold: f64, floor: f64, noise: Noise) -> Vec<Plateau> {
    let values: Vec<f64> = series.iter().map(|ratio| ratio.median.ln()).collect();
    let scatter = match noise {
        Noise::OfTime => scatter(&values).max(BUILD_NOISE),
        // Small enough that any one point past the threshold outweighs the penalty for two steps.
        Noise::OfIntervals => threshold.ln_1p() / 30.0,
    };
    let weights: Vec<f64> = series
        .iter()
        .map(|ratio| scatter.hypot(ratio.half_width() / ERRORS_PER_HALF_WIDTH).recip())
        .collect();
    let plateau = |points: Range<usize>| Plateau {
        level: median(&values[points.clone()]).map_or(1.0, f64::exp),
        points,
    };

    let mut plateaus: Vec<Plateau> = fit(&values, &weights).into_iter().map(plateau).collect();
    let height = |pair: &[Plateau]| (pair[1].level / pair[0].level).ln().abs();
    let is_small = |pair: &[Plateau]| {
        height(pair) <= threshold.ln_1p() || (pair[1].level - pair[0].level).abs() <= floor
    };
    let smallest_step = |plateaus: &[Plateau]| {
        let small = plateaus.windows(2).enumerate().filter(|(_, pair)| is_small(pair));
        small.min_by(|a, b| height(a.1).total_cmp(&height(b.1))).map(|(at, _)| at)
    };
    while let Some(at) = smallest_step(&plateaus) {
        let end = plateaus.remove(at + 1).points.end;
        plateaus[at] = plateau(plateaus[at].points.start..end);
    }
    plateaus
}

/// The standard deviation of the noise, from differences of neighbours, which few steps disturb.
pub fn scatter(values: &[f64]) -> f64 {
    /// The median distance between two draws of a standard normal distribution.
    const MEDIAN_DISTANCE: f64 = 0.954;
    let distances: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    median(&distances).filter(|_| values.len() >= POINTS_FOR_SCATTER).unwrap_or(0.0)
        / MEDIAN_DISTANCE
}

/// The partition with the least weighted absolute error plus a penalty per step.
///
/// The best level of a run is one of its values, so it is enough to follow, for each value, the
/// cheapest curve that ends on it. That takes quadratic time.
fn fit(values: &[f64], weights: &[f64]) -> Vec<Range<usize>> {
    #[derive(Clone, Copy, Default)]
    struct StepCurve {
        cost: f64,
        last_step: usize,
    }
    let penalty = 2.0 + 1.5 * (values.len() as f64).ln();
    let mut ending_on = vec![StepCurve::default(); values.len()];
    let mut cheapest = vec![StepCurve::default()];
    for (at, (value, weight)) in values.iter().zip(weights).enumerate() {
        let stepped = StepCurve { cost: cheapest[at].cost + penalty, last_step: at };
        for (curve, level) in ending_on.iter_mut().zip(values) {
            if stepped.cost < curve.cost {
                *curve = stepped;
            }
            curve.cost += weight * (value - level).abs();
        }
        cheapest.extend(ending_on.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)));
    }

    let mut runs = Vec::new();
    let mut end = values.len();
    while end > 0 {
        runs.push(cheapest[end].last_step..end);
        end = cheapest[end].last_step;
    }
    runs.reverse();
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps found in `(length, level)` runs under roughly normal noise of deviation `noise`.
    fn steps(runs: &[(usize, f64)], noise: f64, seed: u64) -> Vec<usize> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let series: Vec<Ratio> = runs
            .iter()
            .flat_map(|&(length, level)| std::iter::repeat_n(level, length))
            .map(|level| {
                let normal = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
                point(level * (noise * normal).exp(), 1.0 + noise)
            })
            .collect();
        starts(&series)
    }

    fn point(median: f64, spread: f64) -> Ratio {
        Ratio { median, low: median / spread, high: median * spread }
    }

    fn starts(series: &[Ratio]) -> Vec<usize> {
        plateaus(series, 0.05, 0.0, Noise::OfTime)
            .iter()
            .skip(1)
            .map(|plateau| plateau.points.start)
            .collect()
    }

    #[test]
    fn noise_alone_has_no_steps() {
        for (length, noise) in [(4, 0.01), (16, 0.02), (100, 0.02), (100, 0.06)] {
            let alarms = (0..100).filter(|&seed| !steps(&[(length, 1.0)], noise, seed).is_empty());
            assert!(alarms.count() <= 1, "{length} points, noise {noise}");
        }
    }

    #[test]
    fn steps_are_found_at_their_commits() {
        let runs = [(12, 1.0), (9, 1.1), (15, 0.8)];
        let exact = (0..100).filter(|&seed| steps(&runs, 0.015, seed) == [12, 21]).count();
        assert!(exact >= 97, "{exact}");
    }

    #[test]
    fn the_newest_commit_can_be_a_step() {
        let found = (0..100).filter(|&seed| steps(&[(15, 1.0), (1, 1.15)], 0.01, seed) == [15]);
        assert!(found.count() >= 97);
        assert_eq!(steps(&[(1, 1.0), (1, 1.15)], 0.005, 0), [1]);
    }

    #[test]
    fn a_step_under_the_threshold_is_not_marked() {
        assert_eq!(steps(&[(30, 1.0), (30, 1.03)], 0.002, 0), [0; 0]);
    }

    #[test]
    fn a_spike_counts_only_if_its_interval_is_tight() {
        let mut series = vec![point(1.0, 1.01); 12];
        series[5] = point(1.3, 1.4);
        assert_eq!(starts(&series), [0; 0]);
        series[5] = point(1.3, 1.01);
        assert_eq!(starts(&series), [5, 6]);
    }

    #[test]
    fn short_series_are_flat() {
        let plateaus = |series| plateaus(series, 0.05, 0.0, Noise::OfTime);
        assert_eq!(plateaus(&[]), []);
        assert_eq!(plateaus(&[point(1.0, 1.1)]), [Plateau { points: 0..1, level: 1.0 }]);
    }

    #[test]
    fn exact_figures_step_wherever_they_pass_the_threshold_and_the_floor() {
        let series = [1.0, 1.001, 1.011, 1.3, 0.7, 0.9, 0.901, 0.908].map(Ratio::exactly);
        let starts = |floor| {
            let plateaus = plateaus(&series, 0.005, floor, Noise::OfIntervals).into_iter();
            plateaus.skip(1).map(|plateau| plateau.points.start).collect::<Vec<_>>()
        };
        assert_eq!(starts(0.0), [2, 3, 4, 5, 7]);
        assert_eq!(starts(0.25), [3, 4]);
    }
}
