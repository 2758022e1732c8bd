//! Telling a function that grew from one that only seems to.

use std::collections::BTreeMap;

use super::hottest::functions;
use crate::profile::stacks::Stacks;

/// Standard errors of sampling. A profile has dozens of functions, and each is a chance to be wrong.
const ERRORS: f64 = 3.5;
/// How much one function's time varies between two runs, beyond what the whole run does.
const FUNCTION_DRIFT: f64 = 1.15;
/// A whole run that is slower by up to this much may only have met a busier machine.
const MACHINE_DRIFT: f64 = 1.4;
/// With fewer samples than this, the other functions say nothing of the machine's speed.
const BASELINE_SAMPLES: f64 = 100.0;
/// Threads and hash seeds move a heap's sites by less than this share of the peak.
const HEAP_DRIFT: f64 = 0.01;

/// Stacks, and what one count in them stands for.
#[derive(Clone, Copy)]
pub struct Scaled<'a> {
    pub stacks: &'a Stacks,
    pub unit: CountUnit,
}

#[derive(Clone, Copy)]
pub enum CountUnit {
    /// A sample is this many seconds of one parse.
    Sample(f64),
    Byte,
}

/// A function's own seconds per parse, or its own bytes, on both sides.
pub struct SizeChange {
    pub name: String,
    pub before: f64,
    pub after: f64,
}

impl Scaled<'_> {
    pub fn size(&self, count: u64) -> f64 {
        match self.unit {
            CountUnit::Sample(seconds) => count as f64 * seconds,
            CountUnit::Byte => count as f64,
        }
    }

    pub fn total(&self) -> f64 {
        self.size(self.stacks.samples())
    }
}

/// The functions that grew beyond noise, most first.
pub fn grown(old: Scaled, new: Scaled) -> Vec<SizeChange> {
    let earlier: BTreeMap<_, _> =
        functions(old.stacks).into_iter().map(|old| (old.name, old.self_samples)).collect();
    let changes = functions(new.stacks).into_iter().map(|function| SizeChange {
        before: old.size(earlier.get(&function.name).copied().unwrap_or(0)),
        after: new.size(function.self_samples),
        name: function.name,
    });
    let totals = (old.total(), new.total());
    let mut grown: Vec<SizeChange> = changes
        .filter(|change| change.after > ceiling(change, (old.unit, new.unit), totals))
        .collect();
    grown.sort_by(|a, b| (b.after - b.before).total_cmp(&(a.after - a.before)));
    grown
}

/// The most that a function may take afterwards without having changed.
fn ceiling(
    &SizeChange { before, after, .. }: &SizeChange,
    units: (CountUnit, CountUnit),
    totals: (f64, f64),
) -> f64 {
    let (CountUnit::Sample(old_sample), CountUnit::Sample(new_sample)) = units else {
        return before + HEAP_DRIFT * totals.0;
    };
    let (old_rest, new_rest) = (totals.0 - before, totals.1 - after);
    let has_baseline = old_rest / old_sample >= BASELINE_SAMPLES;
    let machine =
        if has_baseline { (new_rest / old_rest).clamp(1.0, MACHINE_DRIFT) } else { MACHINE_DRIFT };
    // A count of samples varies by about its square root.
    let error = (before * old_sample + after * new_sample).sqrt();
    before * machine * FUNCTION_DRIFT + ERRORS * error
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A thousand samples of 40 functions with falling shares, on a machine of uneven speed. The
    /// third function takes `factor` times its usual time.
    fn simulated(random: &mut fastrand::Rng, factor: f64) -> (Stacks, CountUnit) {
        let time = |rank: usize| {
            (0.95 + 0.1 * random.f64()) * if rank == 3 { factor } else { 1.0 } / rank as f64
        };
        let times: Vec<f64> = (1..=40).map(time).collect();
        let (total, mut stacks) = (times.iter().sum::<f64>(), Stacks::default());
        for _ in 0..1000 {
            let mut left = random.f64() * total;
            let index = times.iter().position(|time| {
                left -= time;
                left <= 0.0
            });
            stacks.add([format!("f{}", index.unwrap_or(0) + 1)], 1);
        }
        (stacks, CountUnit::Sample(total * (1.0 + 0.4 * random.f64()) / 1000.0))
    }

    #[test]
    fn noise_is_not_growth_and_a_tripled_function_is() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut names = |factor| {
            let [old, new] = [1.0, factor].map(|factor| simulated(&mut random, factor));
            let grown = grown(
                Scaled { stacks: &old.0, unit: old.1 },
                Scaled { stacks: &new.0, unit: new.1 },
            );
            grown.into_iter().map(|change| change.name).collect::<Vec<_>>()
        };
        assert!((0..60).filter(|_| !names(1.0).is_empty()).count() <= 1);
        assert!((0..20).filter(|_| names(3.0) == ["f3"]).count() >= 19);
    }
}
