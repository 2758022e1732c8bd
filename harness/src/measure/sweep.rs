//! Measuring over growing sizes, and leaving out what would only run into a limit.

use std::slice;

use anyhow::Result;
use gatebench_corpora::{Size, Spec, Style};

use super::{Corpus, Pace, Plan};
use crate::report::units::{bytes, seconds};
use crate::store::figures::{MEMORY, WALL};
use crate::store::{CorpusInfo, Limits, Results, Skipped, Status, Workload};

const STEPS: u32 = 7;
/// Three samples of a quick tool and one of a slow one: a curve gains more from another size.
pub const PACE: Pace = Pace::Budget(0.15);
/// A projection may be this much too high, so a read that close to a limit gets its chance.
const MARGIN: f64 = 1.15;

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

/// Measures those of the plan's tools that stand a chance, and records why the others do not.
pub fn measure_within_limits(
    plan: &Plan,
    corpus: &Corpus,
    workload: Workload,
    results: &mut Results,
) -> Result<()> {
    let name = &corpus.info.name;
    let mut tools = Vec::new();
    for tool in plan.tools.iter().filter(|tool| tool.supports(workload)) {
        let stale = results.study.skipped(&tool.name, name, workload).cloned();
        results.study.skipped.retain(|skipped| Some(skipped) != stale.as_ref());
        match obstacle(results, &tool.name, &corpus.info, workload, &plan.limits) {
            Some(cause) if results.row(&tool.name, name, workload).is_none() => {
                let (tool, corpus) = (tool.name.clone(), name.clone());
                results.study.skipped.push(Skipped { tool, corpus, workload, cause });
            }
            _ => tools.push(tool.clone()),
        }
    }
    let corpora = slice::from_ref(corpus);
    Plan { tools: &tools, corpora, workloads: &[workload], ..plan.clone() }.measure(results)
}

/// Why `tool` would not finish `corpus`, going by the smaller ones.
pub fn obstacle(
    results: &Results,
    tool: &str,
    corpus: &CorpusInfo,
    workload: Workload,
    limits: &Limits,
) -> Option<String> {
    let is_parse = workload == Workload::Parse;
    let past = |figure, limit: f64, show: fn(f64) -> String| {
        let need = results.projection(tool, corpus, workload, figure)?;
        (need > limit * if is_parse { MARGIN } else { 1.0 })
            .then(|| format!("its projected {} is past the limit of {}", show(need), show(limit)))
    };
    let original = results.original_of(corpus).unwrap_or(corpus);
    let smaller =
        |other: &&CorpusInfo| other.is_shaped_like(original) && other.bytes <= original.bytes;
    let failure = results.corpora.iter().filter(smaller).find_map(|other| {
        let status = results.row(tool, &other.name, workload)?.status;
        (!matches!(status, Status::Ok | Status::Unavailable))
            .then(|| format!("it failed at {} ({status})", bytes(other.bytes as f64)))
    });
    past(MEMORY, limits.memory_bytes as f64, bytes)
        .or_else(|| past(WALL, limits.timeout_seconds, seconds))
        .or(failure)
        .or_else(|| {
            (!is_parse).then(|| obstacle(results, tool, corpus, Workload::Parse, limits))?
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Generated, Row, Sample};

    fn info(megabytes: u64, flat: bool) -> CorpusInfo {
        let generated = Some(Generated { flat, ..Generated::default() });
        let name = format!("{megabytes} {flat}");
        CorpusInfo { name, bytes: megabytes * 1_000_000, generated, ..CorpusInfo::default() }
    }

    /// A tool whose time is quadratic and whose memory is linear, on flat corpora.
    fn measured() -> Results {
        let mut results = Results::default();
        for size in [1, 2, 4] {
            let (corpus, seconds) = (info(size, true), (size * size) as f64);
            let peak_rss_bytes = size * 100_000_000;
            let mut row = Row::new("t", &corpus.name, Workload::Parse);
            row.samples = vec![Sample {
                seconds,
                wall_seconds: seconds,
                peak_rss_bytes,
                ..Sample::default()
            }];
            results.rows.push(row);
            results.corpora.push(corpus);
        }
        results
    }

    fn why(results: &Results, corpus: CorpusInfo, timeout_seconds: f64) -> Option<String> {
        let limits = Limits { timeout_seconds, memory_bytes: 2_000_000_000 };
        obstacle(results, "t", &corpus, Workload::Parse, &limits)
    }

    #[test]
    fn a_tool_is_left_out_only_when_well_past_a_limit() {
        let why = |corpus, timeout| why(&measured(), corpus, timeout);
        assert_eq!(why(info(8, true), 60.0), None);
        assert_eq!(
            why(info(8, true), 30.0).unwrap(),
            "its projected 64.0 s is past the limit of 30.0 s"
        );
        assert!(why(info(30, true), 1e6).unwrap().contains("3.00 GB is past"));
        assert_eq!(why(info(30, false), 1.0), None, "another shape has another curve");
    }

    #[test]
    fn a_tool_that_hit_a_limit_gets_nothing_larger() {
        let mut results = measured();
        results.rows[1].status = Status::Timeout;
        results.rows.truncate(2);
        assert_eq!(why(&results, info(4, true), 1e6).unwrap(), "it failed at 2.00 MB (timeout)");
    }
}
