//! The measures that are judged, and how much each may grow.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::support::units;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    Time,
    Instructions,
    Memory,
    Allocations,
    /// The instructions that small generated netlists project for a large one
    Growth,
    /// The time of the whole process, where `Time` is by the tool's own clock.
    #[value(skip)]
    Process,
}

impl Metric {
    /// Those that the history keeps.
    pub const RECORDED: [Self; 4] =
        [Self::Time, Self::Instructions, Self::Memory, Self::Allocations];

    /// Those that were asked for, and those that cost nothing more.
    pub fn judged(asked: &[Self]) -> Vec<Self> {
        let process = asked.contains(&Self::Time).then_some(Self::Process);
        let free = [Self::Memory, Self::Allocations].into_iter().chain(process);
        BTreeSet::from_iter(free.chain(asked.iter().copied())).into_iter().collect()
    }

    /// A difference that means nothing, however large a share it is of a small figure.
    pub fn floor(self) -> f64 {
        match self {
            Self::Time | Self::Instructions | Self::Growth => 0.0,
            // Starting a process takes that much longer with a larger binary or a colder cache.
            Self::Process => 0.002,
            // How much of a binary is resident depends on its layout and on the page cache.
            Self::Memory => 2e6,
            Self::Allocations => 100.0,
        }
    }

    pub fn show(self) -> fn(f64) -> String {
        match self {
            Self::Time | Self::Process => units::seconds,
            Self::Memory => units::bytes,
            Self::Instructions | Self::Allocations | Self::Growth => units::whole,
        }
    }

    /// How many decimals of a percentage mean something.
    pub fn decimals(self) -> usize {
        if self == Self::Instructions { 2 } else { 1 }
    }

    /// Its name in a sentence.
    pub fn noun(self) -> String {
        match self {
            Self::Growth => "the projected cost".into(),
            Self::Process => "the whole process's time".into(),
            _ => self.to_string(),
        }
    }

    /// The word for a change in this measure.
    pub fn direction(self, grew: bool) -> &'static str {
        match (self, grew) {
            (Self::Time | Self::Process, true) => "slower",
            (Self::Time | Self::Process, false) => "faster",
            (_, true) => "more",
            (_, false) => "less",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The least change of each measure that counts, as a fraction.
#[derive(Clone, Debug, Default)]
pub struct Thresholds {
    all: Option<f64>,
    each: BTreeMap<Metric, f64>,
}

impl Thresholds {
    pub fn of(&self, metric: Metric) -> f64 {
        let metric = if metric == Metric::Process { Metric::Time } else { metric };
        let default = if metric == Metric::Instructions { 0.005 } else { 0.05 };
        self.each.get(&metric).copied().or(self.all).unwrap_or(default)
    }
}

/// Reads `5`, `0.5%` or `10,instructions=1`.
impl FromStr for Thresholds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected a positive percentage, such as 5 or time=10,instructions=0.5";
        let fraction = |text: &str| {
            let number = text.trim().trim_end_matches('%').parse::<f64>().ok();
            Ok(number.filter(|number| number.is_finite() && *number > 0.0).ok_or(EXPECTED)? / 100.0)
        };
        let mut thresholds = Self::default();
        for part in text.split(',') {
            if let Some((name, number)) = part.split_once('=') {
                let metric = Metric::from_str(name.trim(), true).map_err(|_| EXPECTED)?;
                thresholds.each.insert(metric, fraction(number)?);
            } else if thresholds.all.replace(fraction(part)?).is_some() {
                // As in `1,5`, with a decimal comma.
                return Err(EXPECTED);
            }
        }
        Ok(thresholds)
    }
}

/// A threshold with all its digits: `5.0%`, `0.25%`.
pub fn threshold_text(fraction: f64) -> String {
    format!("{:?}%", (fraction * 1e8).round() / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_holds_for_all_measures_or_for_one() {
        let read = |text: &str| {
            let thresholds = text.parse::<Thresholds>().ok()?;
            Some(Metric::RECORDED.map(|metric| threshold_text(thresholds.of(metric))).join(" "))
        };
        assert_eq!(read("0.25%").unwrap(), "0.25% 0.25% 0.25% 0.25%");
        assert_eq!(read("time=7").unwrap(), "7.0% 0.5% 5.0% 5.0%");
        assert_eq!(read("instructions=1, 10").unwrap(), "10.0% 1.0% 10.0% 10.0%");
        assert_eq!(["0", "1,5", "speed=3", "", "nan"].map(read), [const { None }; 5]);
    }
}
