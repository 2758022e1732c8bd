//! What a run keeps of each profile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::support::units::several;

/// The profile of one tool parsing one corpus, or the reason why there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProfileRecord {
    pub tool: String,
    pub corpus: String,
    /// Why there is no profile. The fields below are then empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
    /// `pprof`, `py-spy` or `perf`.
    pub profiler: String,
    pub samples: u64,
    /// The rate that the profiler achieved, not the one that it was asked for.
    pub rate_hz: f64,
    /// How many parses the samples cover.
    pub parses: u64,
    /// Hottest first, by self samples.
    pub hottest: Vec<HotFunction>,
    /// What the profiler could not see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
    /// The samples of each phase, for our backends.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub phases: BTreeMap<Phase, u64>,
    /// The flamegraph. Like the other files, it is named relative to `results.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folded: Option<String>,
    /// The profile as pprof's protobuf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protobuf: Option<String>,
}

impl ProfileRecord {
    pub const HOTTEST_KEPT: usize = 20;
    pub const CPROFILE: &str = "cProfile";

    /// How the profile was taken, in a line.
    pub fn summary(&self) -> String {
        let Self { profiler, samples, rate_hz, parses, .. } = self;
        let parses = several(*parses, "parse");
        if profiler == Self::CPROFILE {
            format!("{profiler}: {samples} ms in one parse")
        } else {
            let caveat = self.caveat.as_ref().map_or(String::new(), |caveat| format!(", {caveat}"));
            format!("{profiler}: {samples} samples at {rate_hz:.0} Hz over {parses}{caveat}")
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HotFunction {
    pub name: String,
    /// Samples in the function itself.
    pub self_samples: u64,
    /// Samples in the function or in what it calls.
    pub total_samples: u64,
}

/// A part of reading a netlist, in the order in which they happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Read,
    Scan,
    /// One loop does both, so they cannot be told apart.
    ScanAndParse,
    Parse,
    Resolve,
    Store,
    Kernel,
    #[serde(other)]
    Other,
}
