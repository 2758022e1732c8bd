//! Measuring over growing sizes.

use anyhow::Result;
use gatebench_corpora::{Size, Spec, Style};

use crate::corpus::Corpus;
use crate::measure::{Pace, Plan};
use crate::store::Results;
use crate::studies::forecast::measure_within_limits;
use crate::support::units::bytes;

const STEPS: u32 = 7;
/// Three samples of a quick tool and one of a slow one: a curve gains more from another size.
pub const PACE: Pace = Pace::Budget(0.15);

/// Measures the plan's tools and workloads at sizes that double up to `largest` bytes,
/// hierarchical and flat. The plan's own corpora are not used.
pub fn sweep(plan: &Plan, largest: u64, results: &mut Results) -> Result<()> {
    for halvings in (0..STEPS).rev() {
        for flat in [false, true] {
            let corpus = corpus(largest >> halvings, flat)?;
            add_point(&corpus, results);
            for &workload in plan.workloads {
                measure_within_limits(plan, &corpus, workload, results)?;
            }
        }
    }
    Ok(())
}

/// A netlist in Design Compiler's style, named for its size.
pub fn corpus(size: u64, flat: bool) -> Result<Corpus> {
    Corpus::generated(&name(size, flat), spec(size, flat))
}

pub fn spec(size: u64, flat: bool) -> Spec {
    let mut spec = Spec::new(Style::Dc, Size::Bytes(size));
    spec.flat = flat;
    spec
}

pub fn name(size: u64, flat: bool) -> String {
    let shape = if flat { "flat-" } else { "" };
    format!("dc-{shape}{}", bytes(size as f64).replace(' ', ""))
}

/// Marks a corpus as a point of a curve, which needs no table of its own.
pub fn add_point(corpus: &Corpus, results: &mut Results) {
    if !results.study.sweep.contains(&corpus.info.name) {
        results.study.sweep.push(corpus.info.name.clone());
    }
}
