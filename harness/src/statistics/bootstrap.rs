//! Percentile bootstrap intervals, from a fixed seed.

use fastrand::Rng;

use super::{median, median_in_place};

/// No resample leaves the samples' range, and the range of four misses the median one time in eight.
const MIN_SAMPLES: usize = 5;
const CONFIDENCE: f64 = 0.95;
const RESAMPLES: usize = 2000;
const SEED: u64 = 1364;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// Where the true median lies. `None` with fewer than five values.
pub fn median_interval(values: &[f64]) -> Option<Interval> {
    (values.len() >= MIN_SAMPLES).then(|| interval(|rng| resampled_median(values, rng)))
}

/// The ratio of the medians of two independent sets of samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    /// `None` if either set has fewer than five values.
    pub interval: Option<Interval>,
}

impl Ratio {
    /// `None` if a set is empty, or the denominator's median is not positive.
    pub fn of(numerator: &[f64], denominator: &[f64]) -> Option<Self> {
        let value = median(numerator)? / median(denominator).filter(|&median| median > 0.0)?;
        let ratio =
            |rng: &mut Rng| resampled_median(numerator, rng) / resampled_median(denominator, rng);
        let has_enough = numerator.len().min(denominator.len()) >= MIN_SAMPLES;
        Some(Self { value, interval: has_enough.then(|| interval(ratio)) })
    }
}

fn resampled_median(values: &[f64], rng: &mut Rng) -> f64 {
    let mut drawn: Vec<f64> = values.iter().map(|_| values[rng.usize(..values.len())]).collect();
    median_in_place(&mut drawn)
}

fn interval(mut statistic: impl FnMut(&mut Rng) -> f64) -> Interval {
    let mut rng = Rng::with_seed(SEED);
    let mut estimates: Vec<f64> = (0..RESAMPLES).map(|_| statistic(&mut rng)).collect();
    estimates.sort_unstable_by(f64::total_cmp);
    let tail = ((1.0 - CONFIDENCE) / 2.0 * RESAMPLES as f64) as usize;
    Interval { low: estimates[tail], high: estimates[RESAMPLES - 1 - tail] }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Skewed towards long times, as real ones are, around a true median of `middle`.
    fn times(middle: f64, rng: &mut Rng) -> Vec<f64> {
        (0..9).map(|_| middle * (1.0 + 0.1 * (-rng.f64().ln() - 2f64.ln()))).collect()
    }

    #[test]
    fn intervals_hold_the_truth_about_as_often_as_they_claim() {
        let mut rng = Rng::with_seed(1);
        let (mut medians, mut ratios) = (0, 0);
        for _ in 0..100 {
            let (slow, fast) = (times(3.0, &mut rng), times(2.0, &mut rng));
            medians += u32::from(median_interval(&slow).unwrap().contains(3.0));
            let interval = Ratio::of(&slow, &fast).unwrap().interval.unwrap();
            ratios += u32::from(interval.contains(1.5));
            assert!(!interval.contains(1.0));
        }
        assert!(medians >= 88 && ratios >= 88, "{medians} and {ratios} of 100");
    }

    #[test]
    fn equal_samples_give_equal_intervals() {
        let values = times(1.0, &mut Rng::with_seed(2));
        assert_eq!(Ratio::of(&values, &values), Ratio::of(&values, &values));
    }

    #[test]
    fn a_time_of_zero_has_no_ratio() {
        assert_eq!(Ratio::of(&[1.0], &[0.0]), None);
    }
}
