//! What the interval of a change says.

use serde::Serialize;

use crate::statistics::Ratio;

/// The chance that any interval of one comparison misses its true value.
pub const ERROR_RATE: f64 = 0.05;

/// However lax the threshold, a change larger than this is not called `same`.
pub const WIDEST_SAME: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeVerdict {
    Slower,
    Faster,
    Same,
    Undecided,
}

impl ChangeVerdict {
    /// `threshold` is a fraction. A change under `floor` is `same` whatever the threshold.
    pub fn of(ratio: Ratio, threshold: f64, floor: f64) -> Self {
        let limit = 1.0 + threshold.min(WIDEST_SAME).max(floor);
        if ratio.low > limit {
            Self::Slower
        } else if ratio.high < 1.0 / limit {
            Self::Faster
        } else if ratio.low >= 1.0 / limit && ratio.high <= limit {
            Self::Same
        } else {
            Self::Undecided
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_interval_decides() {
        let verdict = |low, high: f64, threshold, floor| {
            ChangeVerdict::of(Ratio { median: high.midpoint(low), low, high }, threshold, floor)
        };
        assert_eq!(verdict(1.06, 1.2, 0.05, 0.0), ChangeVerdict::Slower);
        assert_eq!(verdict(0.8, 0.94, 0.05, 0.0), ChangeVerdict::Faster);
        assert_eq!(verdict(1.01, 1.04, 0.05, 0.0), ChangeVerdict::Same);
        assert_eq!(verdict(1.04, 1.2, 0.05, 0.0), ChangeVerdict::Undecided);
        assert_eq!(verdict(1.02, 1.04, 0.01, 0.0), ChangeVerdict::Slower);
        assert_eq!(verdict(1.2, 1.3, 0.5, 0.0), ChangeVerdict::Slower);
        assert_eq!(verdict(1.2, 1.3, 0.05, 0.4), ChangeVerdict::Same);
    }
}
