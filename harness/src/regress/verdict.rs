//! What paired samples say about a change, however often one looks.
//!
//! One observation is the ratio within a pair of fresh processes. The interval is a confidence
//! sequence for the median of those ratios: it holds at all sample counts at once, so sampling may
//! stop as soon as the answer is clear. It rests on ranks alone, so outliers carry no extra weight.

use serde::{Deserialize, Serialize};

use crate::statistics::median;

/// The chance that any interval of one comparison misses its true value.
pub const ERROR_RATE: f64 = 0.05;

/// However lax the threshold, a change larger than this is not called `same`.
pub const WIDEST_SAME: f64 = 0.05;

/// Counts repeat if those of each side lie within this share of each other.
const REPEATING: f64 = 0.0005;

/// How many times larger the head is than the base.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Slower,
    Faster,
    Same,
    Undecided,
}

impl Ratio {
    /// `None` while there are too few pairs to bound the median at this error rate.
    pub fn of(mut ratios: Vec<f64>, error_rate: f64) -> Option<Self> {
        let outside = ranks_outside(ratios.len(), error_rate)?;
        ratios.sort_by(f64::total_cmp);
        let median = median(&ratios)?;
        Some(Self { median, low: ratios[outside], high: ratios[ratios.len() - 1 - outside] })
    }

    /// For two or more pairs of counts that repeat: all that they allow, and three times their spread
    /// to each side. Counts that vary need [`Self::of`].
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

    /// `threshold` is a fraction. A change under `floor` is `same` whatever the threshold.
    pub fn verdict(self, threshold: f64, floor: f64) -> Verdict {
        let limit = 1.0 + threshold.min(WIDEST_SAME).max(floor);
        if self.low > limit {
            Verdict::Slower
        } else if self.high < 1.0 / limit {
            Verdict::Faster
        } else if self.low >= 1.0 / limit && self.high <= limit {
            Verdict::Same
        } else {
            Verdict::Undecided
        }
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
        let [median, low, high] = [self.median, self.low, self.high].map(|r| percent(r, decimals));
        write!(f, "{median} ({low} to {high})")
    }
}

/// A ratio as a signed change: 1.1 is `+10.0%`.
pub fn percent(ratio: f64, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    // Adding zero turns a rounded -0.0 into 0.0.
    format!("{:+.decimals$}%", ((ratio - 1.0) * 100.0 * scale).round() / scale + 0.0)
}

/// How many pairs it takes before [`Ratio::of`] gives an interval.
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
        assert_eq!((Ratio::of(vec![1.0; 7], 0.05), fewest_pairs(0.05)), (None, 8));
        let ratios = (1..=8).map(f64::from).collect();
        assert_eq!(Ratio::of(ratios, 0.05), Some(Ratio { median: 4.5, low: 1.0, high: 8.0 }));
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

    #[test]
    fn the_whole_interval_decides() {
        let verdict = |low, high: f64, threshold, floor| {
            Ratio { median: high.midpoint(low), low, high }.verdict(threshold, floor)
        };
        assert_eq!(verdict(1.06, 1.2, 0.05, 0.0), Verdict::Slower);
        assert_eq!(verdict(0.8, 0.94, 0.05, 0.0), Verdict::Faster);
        assert_eq!(verdict(1.01, 1.04, 0.05, 0.0), Verdict::Same);
        assert_eq!(verdict(1.04, 1.2, 0.05, 0.0), Verdict::Undecided);
        assert_eq!(verdict(1.02, 1.04, 0.01, 0.0), Verdict::Slower);
        assert_eq!(verdict(1.2, 1.3, 0.5, 0.0), Verdict::Slower);
        assert_eq!(verdict(1.2, 1.3, 0.05, 0.4), Verdict::Same);
    }

    #[test]
    fn no_change_has_no_minus_sign() {
        assert_eq!(
            [0.99999, 0.9, 1.1].map(|ratio| percent(ratio, 1)),
            ["+0.0%", "-10.0%", "+10.0%"]
        );
    }
}
