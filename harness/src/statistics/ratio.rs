//! Ratios with their intervals.
//!
//! Between two commits, one observation is the ratio within a pair of fresh processes. The interval is a confidence
//! sequence for the median of those ratios: it holds at all sample counts at once, so sampling may
//! stop as soon as the answer is clear. It rests on ranks alone, so outliers carry no extra weight.

use serde::{Deserialize, Serialize};

use super::intervals::{ERROR_RATE, Interval, between_ranks, median};
use crate::support::units;

/// Counts repeat if those of each side lie within this share of each other.
const REPEATING: f64 = 0.0005;

/// How many times larger one figure is than another, and where the true value lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

impl Ratio {
    /// Of two sets of samples that were not taken in pairs. With fewer than seven values in either,
    /// it has no bounds. `None` if a set is empty, or the denominator's median is not positive.
    pub fn of_medians(numerator: &[f64], denominator: &[f64]) -> Option<Self> {
        let median = median(numerator)? / median(denominator).filter(|&median| median > 0.0)?;
        // The ratio is within these bounds whenever both medians are within theirs.
        Some(match [numerator, denominator].map(|set| between_ranks(set, ERROR_RATE / 2.0)) {
            [Some(above), Some(below)] if below.low > 0.0 => {
                Self { median, low: above.low / below.high, high: above.high / below.low }
            }
            _ => Self::unbounded(median),
        })
    }

    pub fn unbounded(median: f64) -> Self {
        Self { median, low: 0.0, high: f64::INFINITY }
    }

    pub fn interval(self) -> Option<Interval> {
        self.high.is_finite().then_some(Interval { low: self.low, high: self.high })
    }

    /// `None` while there are too few pairs to bound the median at this error rate.
    pub fn of_pairs(mut ratios: Vec<f64>, error_rate: f64) -> Option<Self> {
        let outside = ranks_outside(ratios.len(), error_rate)?;
        ratios.sort_by(f64::total_cmp);
        let median = median(&ratios)?;
        Some(Self { median, low: ratios[outside], high: ratios[ratios.len() - 1 - outside] })
    }

    /// For two or more pairs of counts that repeat: all that they allow, and three times their spread
    /// to each side. Counts that vary need [`Self::of_pairs`].
    pub fn of_repeats(pairs: &[[f64; 2]]) -> Option<Self> {
        let [base, head] = [0, 1].map(|side| {
            let counts = pairs.iter().map(|pair| pair[side]);
            (counts.clone().fold(f64::INFINITY, f64::min), counts.fold(0.0, f64::max))
        });
        let spread = (base.1 / base.0).max(head.1 / head.0) - 1.0;
        let margin = 1.0 + 3.0 * spread;
        let median = median(&pairs.iter().map(|[base, head]| head / base).collect::<Vec<_>>())?;
        let ratio = Self { median, low: head.0 / base.1 / margin, high: head.1 / base.0 * margin };
        (pairs.len() >= 2 && spread <= REPEATING).then_some(ratio)
    }

    pub fn exactly(ratio: f64) -> Self {
        Self { median: ratio, low: ratio, high: ratio }
    }

    pub fn is_possible(self) -> bool {
        0.0 < self.low && self.low <= self.median && self.median <= self.high
    }

    /// Whether the true ratio is above `limit`, once the interval is on one side of it.
    pub fn exceeds(self, limit: f64) -> Option<bool> {
        (self.low > limit || self.high <= limit).then_some(self.low > limit)
    }

    /// Half the interval's width, as a difference of logarithms.
    pub fn half_width(self) -> f64 {
        (self.high / self.low).ln() / 2.0
    }
}

impl std::fmt::Display for Ratio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let decimals = f.precision().unwrap_or(1);
        let [median, low, high] =
            [self.median, self.low, self.high].map(|r| units::change(r, decimals));
        write!(f, "{median} ({low} to {high})")
    }
}

/// How many pairs it takes before [`Ratio::of_pairs`] gives an interval.
pub fn fewest_pairs(error_rate: f64) -> usize {
    (2..).find(|&pairs| ranks_outside(pairs, error_rate).is_some()).expect("evidence has no bound")
}

/// How many of `n` sorted observations lie beyond each end of the interval.
///
/// Observations fall below the true median like tosses of a fair coin. Against that, a coin of
/// uniformly unknown bias has the likelihood ratio `2^n / ((n + 1) * C(n, k))` after `k` of `n`.
/// This is a martingale, so by Ville's inequality it ever reaches `1 / error_rate` with probability
/// at most `error_rate`. Candidates for the median that take it that far are left out.
fn ranks_outside(n: usize, error_rate: f64) -> Option<usize> {
    let mut evidence = n as f64 * std::f64::consts::LN_2 - (n as f64 + 1.0).ln();
    (0..n / 2)
        .take_while(|&k| {
            let refuted = evidence >= -error_rate.ln();
            evidence -= ((n - k) as f64 / (k + 1) as f64).ln();
            refuted
        })
        .last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_pairs_are_the_fewest_that_bound_the_median() {
        // 2^7 / 8 = 16 is short of 20, and 2^8 / 9 = 28 is not.
        assert_eq!((Ratio::of_pairs(vec![1.0; 7], 0.05), fewest_pairs(0.05)), (None, 8));
        let ratios = (1..=8).map(f64::from).collect();
        assert_eq!(Ratio::of_pairs(ratios, 0.05), Some(Ratio { median: 4.5, low: 1.0, high: 8.0 }));
    }

    #[test]
    fn looking_after_every_pair_keeps_the_error_rate() {
        // Exact: the chance of each count of heads among the walks that have not yet erred.
        let mut alive = vec![1.0];
        for n in 1..=2000 {
            alive.push(0.0);
            for heads in (0..=n).rev() {
                alive[heads] =
                    (alive[heads] + if heads > 0 { alive[heads - 1] } else { 0.0 }) / 2.0;
            }
            if let Some(outside) = ranks_outside(n, 0.05) {
                alive[..=outside].fill(0.0);
                alive[n - outside..].fill(0.0);
            }
        }
        let erred = 1.0 - alive.iter().sum::<f64>();
        assert!((0.025..0.05).contains(&erred), "{erred}");
    }
}
