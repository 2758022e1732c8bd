//! What a set of samples says, and whether two sets differ.

use super::intervals::{Interval, median, median_interval};
use super::ratio::Ratio;

/// A spread above this says more about the machine than about the tool.
const NOISY_SPREAD: f64 = 0.10;
/// Without an interval, only a gap of this factor is believed.
const PLAIN_GAP: f64 = 1.5;

/// The median distance from the median, as a share of it. Fewer than three values have none.
fn spread(values: &[f64]) -> Option<f64> {
    let middle = median(values).filter(|&middle| values.len() >= 3 && middle > 0.0)?;
    let distances: Vec<f64> = values.iter().map(|value| (value - middle).abs()).collect();
    Some(median(&distances)? / middle)
}

/// What a set of samples says about its median.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub median: f64,
    pub spread: Option<f64>,
    pub interval: Option<Interval>,
}

impl Summary {
    /// `None` if there are no values.
    pub fn of(values: &[f64]) -> Option<Self> {
        let interval = median_interval(values);
        Some(Self { median: median(values)?, spread: spread(values), interval })
    }

    pub fn is_noisy(&self) -> bool {
        self.spread.is_some_and(|spread| spread > NOISY_SPREAD)
    }
}

/// Whether two sets of samples have different medians.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Significance {
    Clear,
    /// The interval of their ratio holds 1.
    CannotBeToldApart,
    /// They are close, and there is no interval.
    TooFewSamples,
}

impl Ratio {
    pub fn difference(&self) -> Significance {
        match self.interval() {
            Some(interval) if interval.contains(1.0) => Significance::CannotBeToldApart,
            None if self.median.max(self.median.recip()) < PLAIN_GAP => Significance::TooFewSamples,
            _ => Significance::Clear,
        }
    }
}

/// `None` if any value is missing, since a mean of the others could not be compared.
pub fn geometric_mean(values: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = values.len() as f64;
    Some((values.map(|value| Some(value?.ln())).sum::<Option<f64>>()? / count).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_neither_median_nor_spread() {
        let summary = Summary::of(&[10.0, 9.0, 11.0, 10.0, 500.0]).unwrap();
        assert_eq!((summary.median, summary.spread), (10.0, Some(0.1)));
        assert!(!summary.is_noisy());
        assert!(Summary::of(&[10.0, 7.0, 13.0]).unwrap().is_noisy());
    }

    #[test]
    fn one_or_two_samples_claim_no_precision() {
        assert_eq!(Summary::of(&[]), None);
        for values in [&[3.0][..], &[2.0, 4.0]] {
            let summary = Summary::of(values).unwrap();
            assert_eq!(summary, Summary { median: 3.0, spread: None, interval: None });
        }
    }

    #[test]
    fn a_difference_needs_an_interval_or_a_plain_gap() {
        let difference = |a: &[f64], b: &[f64]| Ratio::of_medians(a, b).unwrap().difference();
        let base = [1.0, 1.02, 0.98, 1.01, 0.99, 1.03, 1.0];
        assert_eq!(difference(&base.map(|x| x * 1.005), &base), Significance::CannotBeToldApart);
        assert_eq!(difference(&base.map(|x| x * 1.1), &base), Significance::Clear);
        assert_eq!(difference(&[1.1], &base), Significance::TooFewSamples);
        assert_eq!(difference(&[0.2], &base), Significance::Clear);
    }
}
