//! The profiles that go with a run.

use std::path::Path;

use anyhow::Result;

use crate::corpus::Corpus;
use crate::measure::{Pace, Plan};
use crate::process::interrupt;
use crate::profile::{self, Request};
use crate::store::Results;
use crate::support::terminal::say;

const QUICK_PARSE_SECONDS: f64 = 30.0;
/// However small the budget, a quick tool needs this long to give a flamegraph any shape.
const LEAST_REPEAT_SECONDS: f64 = 0.5;

/// Profiles each tool on one corpus: the largest that it reads quickly, or else its quickest.
pub fn take_profiles(plan: &Plan, results: &mut Results, out: &Path) -> Result<()> {
    let _deferral = interrupt::defer()?;
    let repeat_seconds = match plan.pace {
        Pace::Budget(seconds) => {
            (2.0 * seconds).clamp(LEAST_REPEAT_SECONDS, Request::USUAL_REPEAT_SECONDS)
        }
        _ => Request::USUAL_REPEAT_SECONDS,
    };
    for tool in plan.tools {
        if results.profiles.iter().any(|done| done.tool == tool.name) {
            continue;
        }
        let parse_seconds = |corpus: &Corpus| {
            let rows = results.rows.iter();
            let rows = rows.filter(|row| row.tool == tool.name && row.corpus == corpus.info.name);
            let mut samples = rows.flat_map(|row| &row.samples);
            samples.next().map(|sample| sample.parse_seconds.unwrap_or(sample.seconds))
        };
        let read = plan.corpora.iter().filter_map(|corpus| Some((corpus, parse_seconds(corpus)?)));
        let quick = read.clone().filter(|&(_, seconds)| seconds < QUICK_PARSE_SECONDS);
        let largest = quick.max_by_key(|(corpus, _)| corpus.info.bytes);
        let chosen = largest.or_else(|| read.min_by(|a, b| a.1.total_cmp(&b.1)));
        let Some((corpus, seconds)) = chosen else { continue };
        say!("Profiling {} on {}", tool.name, corpus.info.name);
        results.profiles.push(profile::take(&Request {
            expected_seconds: Some(seconds),
            repeat_seconds,
            subfolder: "profiles",
            ..Request::new(tool, corpus, &plan.site, &plan.limits, out)
        })?);
        results.save(out)?;
    }
    Ok(())
}
