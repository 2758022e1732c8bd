//! Medians, and intervals from ranks, whose confidence holds for any distribution and any count.

pub(super) const ERROR_RATE: f64 = 0.05;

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

/// The middle value, or the mean of the two middle ones. `None` if there are no values.
pub fn median(values: &[f64]) -> Option<f64> {
    let sorted = sorted(values);
    Some(sorted.get(values.len() / 2)?.midpoint(sorted[(values.len() - 1) / 2]))
}

/// Where the true median lies, with 95% confidence or more. `None` with fewer than six values.
pub fn median_interval(values: &[f64]) -> Option<Interval> {
    between_ranks(values, ERROR_RATE)
}

/// Each value falls below the true median like a fair coin. So an interval that leaves `k` values out
/// at each end misses it as often as `k` or fewer of all the coins show one face.
pub(super) fn between_ranks(values: &[f64], error_rate: f64) -> Option<Interval> {
    let count = values.len();
    // As a logarithm, since 2^-count may be too small for a float.
    let (mut exactly, mut at_most) = (-(count as f64) * std::f64::consts::LN_2, 0.0);
    let is_safe = |&k: &usize| {
        at_most += exactly.exp();
        exactly += ((count - k) as f64 / (k + 1) as f64).ln();
        2.0 * at_most <= error_rate
    };
    let outside = (0..count / 2).take_while(is_safe).last()?;
    let sorted = sorted(values);
    Some(Interval { low: sorted[outside], high: sorted[count - 1 - outside] })
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::statistics::Ratio;

    /// Skewed towards long times, as real ones are, around a true median of `middle`.
    fn times(count: usize, middle: f64, rng: &mut Rng) -> Vec<f64> {
        (0..count).map(|_| middle * (1.0 + 0.1 * (-rng.f64().ln() - 2f64.ln()))).collect()
    }

    #[test]
    fn intervals_hold_the_truth_at_least_as_often_as_they_claim() {
        const TRIES: u32 = 2000;
        let mut rng = Rng::with_seed(1);
        for count in (7..=16).chain([25, 40]) {
            let (mut medians, mut ratios) = (0, 0);
            for _ in 0..TRIES {
                let (slow, fast) = (times(count, 3.0, &mut rng), times(count, 2.0, &mut rng));
                medians += u32::from(median_interval(&slow).unwrap().contains(3.0));
                ratios += u32::from(
                    Ratio::of_medians(&slow, &fast).unwrap().interval().unwrap().contains(1.5),
                );
            }
            assert!(medians.min(ratios) >= TRIES / 100 * 95, "{count}: {medians} and {ratios}");
        }
    }

    #[test]
    fn the_ranks_are_those_of_the_sign_test() {
        let ranks = |count: u32| {
            let interval = median_interval(&(1..=count).map(f64::from).collect::<Vec<_>>())?;
            Some((interval.low as u32, interval.high as u32))
        };
        assert_eq!(ranks(5), None, "the range of five holds the median 93.75% of the time");
        let found = [6, 9, 20, 100, 2000].map(|count| ranks(count).unwrap());
        assert_eq!(found, [(1, 6), (2, 8), (6, 15), (40, 61), (956, 1045)]);
    }

    #[test]
    fn a_time_of_zero_has_no_ratio() {
        assert_eq!(Ratio::of_medians(&[1.0], &[0.0]), None);
    }
}
