//! From exact counts of instructions at small sizes to the cost at a large one.
//!
//! A quadratic term of 0.03% at 400 kB is 25% at 340 MB, and far smaller than the wobble between
//! one netlist and the next. But both sides read the same netlists, so that wobble cancels in their
//! difference. It is the difference that is projected, function by function.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::counting::{FunctionChange, function_changes};
use crate::measure::callgrind::Functions;

/// Three bends need this many sizes.
pub const FEWEST_SIZES: usize = 5;

/// What both sides executed on one netlist.
pub struct CountsAtSize {
    pub bytes: u64,
    pub functions: [Functions; 2],
}

#[derive(Clone, Serialize)]
pub struct Projection {
    pub to_bytes: u64,
    /// The size of each netlist, and the base's and the head's instructions for it.
    pub counts: Vec<(u64, [u64; 2])>,
    /// The instructions of each side at `to_bytes`.
    pub projected: [f64; 2],
    /// Where the head adds a cost that grows faster than the input, the costliest first.
    pub growing: Vec<Growing>,
    #[serde(skip)]
    pub functions: Vec<FunctionChange>,
}

#[derive(Clone, Serialize)]
pub struct Growing {
    pub function: String,
    /// The added cost goes as the size to this power.
    pub power: f64,
}

impl Projection {
    /// Each of at least [`FEWEST_SIZES`] netlists is about twice as large as the one before.
    pub fn of(counted: &[CountsAtSize], to_bytes: u64) -> Self {
        let curves = Curves {
            sizes: counted.iter().map(|it| it.bytes as f64).collect(),
            target: to_bytes as f64,
        };
        let sides = counted.iter().flat_map(|it| &it.functions);
        let names: BTreeSet<&String> = sides.flat_map(Functions::keys).collect();
        let project = |weights: [f64; 2]| {
            let cost = |it: &CountsAtSize, name: &str, side: usize| {
                weights[side] * it.functions[side].get(name).copied().unwrap_or(0) as f64
            };
            let costs =
                |name| counted.iter().map(|it| cost(it, name, 0) + cost(it, name, 1)).collect();
            curves.project_each(names.iter().map(|name| (name.as_str(), costs(name.as_str()))))
        };
        let total = |each: &BTreeMap<&str, Projected>| each.values().map(|it| it.cost).sum::<f64>();

        // The cheaper side gives the level, as the dearer one may hide a term that the difference shows.
        let added = project([-1.0, 1.0]);
        let is_dearer = total(&added) >= 0.0;
        let cheaper = project(if is_dearer { [1.0, 0.0] } else { [0.0, 1.0] });
        let both = |level: f64, added: f64| match is_dearer {
            true => [level, level + added],
            false => [level - added, level],
        };
        let functions = [0, 1].map(|side| {
            let cost = |name: &str| both(cheaper[name].cost, added[name].cost)[side].round() as u64;
            names.iter().map(|&name| (name.clone(), cost(name))).collect()
        });

        // A term that only moved from one function to another is not named.
        let mut growing: Vec<_> = added.iter().filter(|(_, it)| it.cost > 0.0).collect();
        growing.sort_by(|a, b| b.1.cost.total_cmp(&a.1.cost));
        let is_worse = total(&added) > 0.01 * total(&cheaper);
        let growing =
            growing.into_iter().filter(|(_, it)| is_worse && it.cost > 0.1 * total(&added));
        let growing = growing.filter_map(|(&name, it)| {
            Some(Growing { function: name.to_owned(), power: it.power? })
        });
        let sums =
            |it: &CountsAtSize| (it.bytes, it.functions.each_ref().map(|side| side.values().sum()));
        Self {
            to_bytes,
            counts: counted.iter().map(sums).collect(),
            projected: both(total(&cheaper).max(1.0), total(&added)),
            growing: growing.collect(),
            functions: function_changes(&functions),
        }
    }

    pub fn ratio(&self) -> f64 {
        self.projected[1] / self.projected[0]
    }
}

struct Projected {
    cost: f64,
    /// `None` if it was continued as a straight line.
    power: Option<f64>,
}

/// Continues costs, which may be negative, from `sizes` to `target`.
struct Curves {
    sizes: Vec<f64>,
    target: f64,
}

impl Curves {
    fn project_each<'n>(
        &self,
        functions: impl Iterator<Item = (&'n str, Vec<f64>)>,
    ) -> BTreeMap<&'n str, Projected> {
        let (mut each, mut straight) = (BTreeMap::new(), Vec::new());
        for (name, costs) in functions {
            let projected = self.project(&costs);
            straight.extend(projected.power.is_none().then_some((name, costs)));
            each.insert(name, projected);
        }
        // The wobble of a function that was renamed, or inlined, cancels only in the sum.
        let sum_at = |size: usize| straight.iter().map(|(_, costs)| costs[size]).sum();
        let sum: Vec<f64> = (0..self.sizes.len()).map(sum_at).collect();
        let Projected { cost, power } = self.project(&sum);
        let excess = cost - self.line(&sum);
        let added = |costs: &[f64]| excess * self.line(costs);
        let host = straight.iter().max_by(|a, b| added(&a.1).total_cmp(&added(&b.1)));
        if let Some(host) = host.and_then(|(name, _)| each.get_mut(name)) {
            *host = Projected { cost: host.cost + excess, power };
        }
        each
    }

    fn project(&self, costs: &[f64]) -> Projected {
        let Some(power) = self.power(costs) else {
            return Projected { cost: self.line(costs), power: None };
        };
        let term: Vec<f64> = self.sizes.iter().map(|size| size.powf(power)).collect();
        let factor = self.bends(costs)[2] / self.bends(&term)[2];
        let cost = self.line(costs) + factor * (self.target.powf(power) - self.line(&term));
        Projected { cost, power: Some(power) }
    }

    /// Through the last point and the one two before, which are far enough apart to be steady.
    fn line(&self, costs: &[f64]) -> f64 {
        let ([near, _, far], [low, _, high]) = (last(&self.sizes), last(costs));
        high + (high - low) / (far - near) * (self.target - far)
    }

    /// The power of a term that grows faster than the size, if the costs clearly have one.
    /// Noise that was taken for one would be multiplied a hundredfold.
    fn power(&self, costs: &[f64]) -> Option<f64> {
        let bends = self.bends(costs);
        let (earlier, later) = (bends[1] / bends[0], bends[2] / bends[1]);
        // The bends of size^p grow by 2^(p-1) at each doubling, whatever linear cost lies over them.
        if earlier.min(later) >= 1.3 && (0.75..=1.33).contains(&(earlier / later)) {
            return Some(match earlier * later {
                ..2.4 => 1.5,
                12.0.. => 3.0,
                _ => 2.0,
            });
        }
        // A cost that rises in steps, as when a list grows by fixed blocks, bends unevenly.
        let costs: [f64; 4] = last(costs).map(|cost| cost * bends[2].signum());
        let [.., previous, latest] = last::<2>(&self.slopes(&costs));
        let triples = costs.windows(2).all(|pair| pair[0] <= 0.0 || pair[1] >= 2.8 * pair[0]);
        (costs[2] > 0.0 && triples && latest >= 1.3 * previous).then_some(2.0)
    }

    /// The cost of one more byte, between each two of the largest sizes.
    fn slopes(&self, costs: &[f64]) -> Vec<f64> {
        let sizes = self.sizes[self.sizes.len() - costs.len()..].windows(2);
        costs.windows(2).zip(sizes).map(|(y, x)| (y[1] - y[0]) / (x[1] - x[0])).collect()
    }

    /// How much that cost rose at each of the last three doublings.
    fn bends(&self, costs: &[f64]) -> [f64; 3] {
        let [a, b, c, d] = last(&self.slopes(costs));
        [b - a, c - b, d - c]
    }
}

fn last<const N: usize>(values: &[f64]) -> [f64; N] {
    *values.last_chunk().expect("there are at least FEWEST_SIZES")
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: f64 = 340e6;
    type Costs<'a> = &'a dyn Fn(f64, f64) -> Vec<(&'static str, f64)>;

    /// Each side is given a size, and what a plain scan costs there, which wobbles by 1%.
    fn project(seed: u64, sides: [Costs; 2]) -> Projection {
        let mut rng = fastrand::Rng::with_seed(seed);
        let counted = (0..8).map(|step| {
            let bytes = f64::from(25_000 << step) * (0.995 + 0.01 * rng.f64());
            let scan = 20.0 * bytes * (0.995 + 0.01 * rng.f64());
            let named = |(name, cost): (&str, f64)| (name.to_owned(), cost as u64);
            let functions = sides.map(|side| side(bytes, scan).into_iter().map(named).collect());
            CountsAtSize { bytes: bytes as u64, functions }
        });
        Projection::of(&counted.collect::<Vec<_>>(), TARGET as u64)
    }

    /// A quarter of the scan at the target, and 0.03% of it at 400 kB.
    fn quadratic(bytes: f64) -> f64 {
        5.0 * bytes * bytes / TARGET
    }

    #[test]
    fn a_small_quadratic_is_found_wherever_it_hides() {
        let heads: [(&str, Costs); 3] = [
            ("new", &|bytes, scan| vec![("scan", scan), ("new", quadratic(bytes))]),
            ("scan", &|bytes, scan| vec![("scan", scan + quadratic(bytes))]),
            ("renamed", &|bytes, scan| vec![("renamed", scan + quadratic(bytes))]),
        ];
        for (name, head) in heads {
            let is_found = |&seed: &u64| {
                let projection = project(seed, [&|_, scan| vec![("scan", scan)], head]);
                projection.ratio() > 1.1 && projection.growing[0].function == name
            };
            assert!((0..200).filter(is_found).count() >= 196, "{name}");
        }
    }

    #[test]
    fn a_list_that_grows_by_fixed_blocks_is_quadratic() {
        for block in (100_000..800_000).step_by(7_919) {
            let copies = |bytes: f64| (1..=bytes as u64 / block).sum::<u64>() as f64 * 2e4;
            let head: Costs = &|bytes, scan| vec![("scan", scan), ("copy", copies(bytes))];
            let projection = project(1, [&|_, scan| vec![("scan", scan)], head]);
            let added = projection.projected[1] - projection.projected[0];
            assert!((0.4..2.5).contains(&(added / copies(TARGET))), "{block}: {added}");
        }
    }

    #[test]
    fn an_old_quadratic_and_a_new_linear_cost_raise_no_alarm() {
        let base: Costs = &|bytes, scan| vec![("scan", scan), ("old", 9.0 * quadratic(bytes))];
        let moved: Costs = &|bytes, scan| vec![("scan", 1.02 * scan + 9.0 * quadratic(bytes))];
        let sorted: Costs =
            &|bytes, scan| vec![("scan", scan), ("sort", bytes.log2() * bytes / 99.0)];
        for seed in 0..200 {
            assert_eq!(project(seed, [base, base]).ratio(), 1.0);
            assert!(project(seed, [&|_, scan| vec![("scan", scan)], sorted]).ratio() < 1.02);
        }
        let passes = (0..200).filter(|&seed| project(seed, [base, moved]).ratio() < 1.05);
        assert_eq!(passes.count(), 200);
    }
}
