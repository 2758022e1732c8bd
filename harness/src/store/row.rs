//! What one tool did with one corpus.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Workload;

/// One tool, corpus and workload. Only a row whose status is `ok` may be ranked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub tool: String,
    pub corpus: String,
    pub workload: Workload,
    pub status: Status,
    /// Why the status is not `ok`, in one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The end of the error output of a tool that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr_tail: Option<String>,
    /// The tool reported nothing that could be compared with the reference.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unverified: bool,
    pub checked: Depth,
    /// What the check of its pins left out, or why there was none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_note: Option<String>,
    /// The bytes of a smaller corpus on which its pins were checked, as that takes too long on this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pins_checked_at: Option<u64>,
    /// Loading cell definitions and linking, from one run. It is in no sample's `seconds`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link_seconds: Option<f64>,
    /// What was put in place of the user's input, such as "stubs for 12 cells".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// A `parse` row whose samples are the reading half of the `write` row's processes.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub from_write: bool,
    /// In the order taken, without the warm-up.
    #[serde(default)]
    pub samples: Vec<Sample>,
}

impl Row {
    /// An `ok` row with no samples yet.
    pub fn new(tool: &str, corpus: &str, workload: Workload) -> Self {
        Self {
            tool: tool.to_owned(),
            corpus: corpus.to_owned(),
            workload,
            status: Status::Ok,
            cause: None,
            stderr_tail: None,
            unverified: false,
            checked: Depth::None,
            check_note: None,
            pins_checked_at: None,
            link_seconds: None,
            given: Vec::new(),
            from_write: false,
            samples: Vec::new(),
        }
    }

    /// What no two rows of a run share: the tool, the corpus and the workload.
    pub fn key(&self) -> (&str, &str, Workload) {
        (&self.tool, &self.corpus, self.workload)
    }

    pub fn seconds(&self) -> Vec<f64> {
        self.samples.iter().map(Sample::ranked_seconds).collect()
    }
}

/// How closely a tool's answer was compared with the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    #[default]
    None,
    Counts,
    Pins,
}

impl fmt::Display for Depth {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One fresh process. Time spent on checking its answer is in none of the other durations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The workload alone where the tool reports it, else the whole process.
    pub seconds: f64,
    /// `seconds` less the wait for a CPU, if it was starved. On a quiet machine the clock is exact.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub net_seconds: Option<f64>,
    /// The whole process.
    pub wall_seconds: f64,
    pub peak_rss_bytes: u64,
    /// The whole process's peak, if the tool reported `peak_rss_bytes` itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process_peak_rss_bytes: Option<u64>,
    /// What the tool says that it spent on counting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_seconds: Option<f64>,
    /// What lies outside reading, the workload and teardown. Absent if the tool has no clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub startup_seconds: Option<f64>,
    /// Reading the netlist: all of `parse`, a part of `edit`, and before the clock of `write`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parse_seconds: Option<f64>,
    /// Freeing what was built.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teardown_seconds: Option<f64>,
    /// User and system time of the whole process.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_seconds: Option<f64>,
    /// The part of `wall_seconds` that was lost in waiting for a CPU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued_seconds: Option<f64>,
    /// The same for `seconds`, if the tool reports it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workload_queued_seconds: Option<f64>,
    /// The machine's load average over the last minute.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<f64>,
    /// Minor and major faults of the whole process.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page_faults: Option<u64>,
    /// Calls that asked the allocator for memory during the workload. Our backends only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocations: Option<u64>,
    /// Of the workload alone, if the tool reports them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<u64>,
    /// Hardware counters of the whole process, by `perf`'s names, where the kernel offers them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub counters: BTreeMap<String, u64>,
}

impl Sample {
    pub fn has_own_clock(&self) -> bool {
        self.startup_seconds.is_some()
    }

    /// The part of `seconds` that was lost in waiting for a CPU: as reported, or else its share.
    pub fn wait(&self) -> Option<f64> {
        let share = || Some(self.queued_seconds? * self.seconds / self.wall_seconds);
        self.workload_queued_seconds.or_else(share)
    }

    /// Whether it waited for a CPU for more than a tenth of its time.
    pub fn is_starved(&self) -> bool {
        self.wait().is_some_and(|wait| wait > 0.1 * self.seconds)
    }

    /// The whole process, with what it says that it spent on counting.
    pub fn process_seconds(&self) -> f64 {
        self.wall_seconds + self.check_seconds.unwrap_or(0.0)
    }

    pub fn ranked_seconds(&self) -> f64 {
        self.net_seconds.unwrap_or(self.seconds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    Wrong,
    Refused,
    Crashed,
    Timeout,
    MemoryLimit,
    Unavailable,
}

impl Status {
    pub fn is_a_limit(self) -> bool {
        matches!(self, Self::Timeout | Self::MemoryLimit)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
