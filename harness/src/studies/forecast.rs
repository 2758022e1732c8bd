//! Leaving out what would only run into a limit, going by smaller corpora.

use std::slice;

use anyhow::Result;

use crate::corpus::Corpus;
use crate::measure::Plan;
use crate::store::figures::{Curve, Figure, MEMORY, WALL};
use crate::store::{CorpusInfo, Limits, Results, Row, Skipped, Status, Workload};
use crate::support::units::{bytes, seconds};

/// A projection may be this much too high, so a read that close to a limit gets its chance.
const MARGIN: f64 = 1.15;

/// Measures those of the plan's tools that stand a chance, and records why the others do not.
pub fn measure_within_limits(
    plan: &Plan,
    corpus: &Corpus,
    workload: Workload,
    results: &mut Results,
) -> Result<()> {
    measure_unless(plan, corpus, workload, results, |results, tool| {
        obstacle(results, tool, &corpus.info, workload, &plan.limits)
    })
}

/// Measures the plan's corpora, the smallest first, and gives a tool up once it has passed a limit.
pub fn measure_until_a_limit(plan: &Plan, results: &mut Results) -> Result<()> {
    let mut corpora: Vec<&Corpus> = plan.corpora.iter().collect();
    corpora.sort_by_key(|corpus| corpus.info.bytes);
    for (index, corpus) in corpora.iter().enumerate() {
        for &workload in plan.workloads {
            measure_unless(plan, corpus, workload, results, |results, tool| {
                let row = |smaller: &&Corpus| results.row(tool, &smaller.info.name, workload);
                let mut rows = corpora[..index].iter().filter_map(row);
                let Row { corpus, status, .. } = rows.find(|row| row.status.is_a_limit())?;
                Some(format!("it failed on the smaller {corpus} ({status})"))
            })?;
        }
    }
    Ok(())
}

fn measure_unless(
    plan: &Plan,
    corpus: &Corpus,
    workload: Workload,
    results: &mut Results,
    obstacle: impl Fn(&Results, &str) -> Option<String>,
) -> Result<()> {
    let name = &corpus.info.name;
    let mut tools = Vec::new();
    for tool in plan.tools.iter().filter(|tool| tool.supports(workload)) {
        results.study.skipped.retain(|skipped| skipped.key() != (&tool.name, name, workload));
        match obstacle(results, &tool.name) {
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

/// A stored cause may quote a projection that later samples have moved.
pub fn with_current_causes(results: &Results) -> Results {
    let mut current = results.clone();
    for Skipped { tool, corpus, workload, cause } in &mut current.study.skipped {
        let now = || obstacle(results, tool, results.corpus(corpus)?, *workload, &results.limits?);
        if let Some(now) = now() {
            *cause = now;
        }
    }
    current
}

/// What a run is expected to need, for deciding whether to start it. The exponent of a few small
/// sizes magnifies their noise, so beyond one doubling the need grows at most in proportion.
pub fn expected(curve: Curve, figure: Figure, bytes: u64) -> Option<f64> {
    let mut sizes = curve.points(figure).into_iter().map(|point| point.0 as u64);
    let near = bytes.min(2 * sizes.rfind(|&size| size < bytes)?);
    let proportional = curve.project(figure, near)? * bytes as f64 / near as f64;
    Some(proportional.min(curve.project(figure, bytes)?))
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
        let need =
            expected(Curve { results, tool, workload, shape: corpus }, figure, corpus.bytes)?;
        (need > limit * if is_parse { MARGIN } else { 1.0 })
            .then(|| format!("it would pass the limit of {}", show(limit)))
    };
    let smaller = |other: &&CorpusInfo| other.is_shaped_like(corpus) && other.bytes <= corpus.bytes;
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
    use crate::store::{Generated, Sample};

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
        assert_eq!(why(info(8, true), 30.0).unwrap(), "it would pass the limit of 30.0 s");
        assert_eq!(why(info(16, true), 150.0), None, "an exponent is trusted for one doubling");
        assert_eq!(why(info(30, true), 1e6).unwrap(), "it would pass the limit of 2.00 GB");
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
