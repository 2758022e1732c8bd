//! The newest result of each case, in the JSON that other trackers take.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::records::Measured;
use super::series::Series;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Export {
    /// Bencher Metric Format, for its `json` adapter
    Bencher,
    /// For its tool `customSmallerIsBetter`
    GithubActionBenchmark,
}

impl Export {
    /// `series` are of one machine, since neither format has a place for it.
    pub fn render(self, series: &[Series]) -> Value {
        let newest = series.iter().filter_map(|series| {
            let case = series.case;
            let name = format!("{}/{}/{}", case.tool, case.corpus, case.workload);
            let point = series.points.last()?;
            Some((name, (point.commit, point.measured()?)))
        });
        let newest = newest.collect::<BTreeMap<_, _>>().into_iter();
        match self {
            Self::Bencher => newest.map(|(name, (_, result))| (name, bencher(result))).collect(),
            Self::GithubActionBenchmark => newest
                .flat_map(|(name, (commit, result))| {
                    measures(result).map(move |(measure, unit, value)| {
                        let mut entry = json!({
                            "name": format!("{name} {measure}"),
                            "unit": unit,
                            "value": value,
                            "extra": format!("{} pairs at {}", result.pairs, commit.hash),
                        });
                        if measure == RELATIVE {
                            let half = (result.ratio.high - result.ratio.low) / 2.0;
                            entry["range"] = format!("± {half:.4}").into();
                        }
                        entry
                    })
                })
                .collect(),
        }
    }
}

/// The measure to set alerts on, as the machine's drift has been divided out of it.
const RELATIVE: &str = "relative-time";

/// Name, unit and value. Bencher's built-in `latency` is in nanoseconds.
fn measures(result: &Measured) -> impl Iterator<Item = (&'static str, &'static str, f64)> {
    let always = [
        (RELATIVE, "× reference", result.ratio.median),
        ("latency", "ns", result.seconds * 1e9),
        ("peak-memory", "bytes", result.peak_rss_bytes as f64),
    ];
    always.into_iter().chain(result.allocations.map(|count| ("allocations", "calls", count as f64)))
}

fn bencher(result: &Measured) -> Value {
    let mut all: Value =
        measures(result).map(|(name, _, value)| (name, json!({ "value": value }))).collect();
    all[RELATIVE]["lower_value"] = result.ratio.low.into();
    all[RELATIVE]["upper_value"] = result.ratio.high.into();
    all
}
