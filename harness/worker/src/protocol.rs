//! What passes between the harness and a tool: arguments in, one line of JSON out.
//!
//! Today's harness measures the workers of old commits, so within a version the arguments keep
//! their meaning, and an answer may only gain fields.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};

pub const PROTOCOL: u32 = 1;
/// Starts the line of standard output that holds an answer.
pub const ANSWER_PREFIX: &str = "gatebench-result ";

/// What to read, and with which backend.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub backend: String,
    pub cpu: Option<String>,
    /// 0 for all cores.
    pub threads: usize,
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    /// Names more files, with a NUL between them. For more than a command line can hold.
    pub files_from: Option<PathBuf>,
}

impl Job {
    /// The arguments that have a gatebench, or its worker alone, do `task` for this job.
    pub fn arguments(&self, task: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
        let mut args = vec!["worker".into(), flag("protocol", PROTOCOL.to_string())];
        args.extend(task);
        args.extend([flag("backend", &self.backend), flag("threads", self.threads.to_string())]);
        args.extend(self.cpu.iter().map(|cpu| flag("cpu", cpu)));
        args.extend(self.defines.iter().map(|define| flag("define", define)));
        args.extend(self.include_dirs.iter().map(|folder| flag("include", folder)));
        args.extend(self.files_from.iter().map(|list| flag("files-from", list)));
        args.push("--".into());
        args.extend(self.files.iter().map(Into::into));
        args
    }
}

/// `--name=value`, which is safe whatever the value starts with.
pub fn flag(name: &str, value: impl Into<OsString>) -> OsString {
    let mut flag = OsString::from(format!("--{name}="));
    flag.push(value.into());
    flag
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Workload {
    /// Read the netlist
    Parse,
    /// Write a netlist that has been read
    Write,
    /// Read, remove the commonest cell, and write
    Edit,
}

impl fmt::Display for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Workload {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.into_deserializer())
    }
}

/// Counts by the names that `stats --json` gives them. A tool may report only some.
pub type Counts = BTreeMap<String, u64>;

/// In the order in which `stats` prints them.
pub const COUNT_NAMES: [&str; 7] =
    ["modules", "ports", "instances", "connections", "assigns", "nets", "opaque"];

/// Names all the counts, given in the order of [`COUNT_NAMES`].
pub fn named_counts(values: [u64; 7]) -> Counts {
    COUNT_NAMES.map(str::to_owned).into_iter().zip(values).collect()
}

/// What a tool says of its own run. Every field is optional.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// It could not read the netlist, whatever its exit status says.
    pub refused: bool,
    /// The workload alone.
    pub seconds: Option<f64>,
    pub parse_seconds: Option<f64>,
    /// When the parse began on `CLOCK_MONOTONIC`, which lets perf leave start-up out.
    pub parse_start: Option<f64>,
    pub teardown_seconds: Option<f64>,
    /// Loading cell definitions and linking the netlist to them, where that is no part of reading.
    pub link_seconds: Option<f64>,
    /// Time spent on counting for this answer, which is taken off the process's time.
    pub check_seconds: Option<f64>,
    /// The CPU time of that counting, which is taken off the process's CPU time.
    pub check_cpu_seconds: Option<f64>,
    /// The part of `seconds` in which it was ready to run, and waited for a CPU.
    pub queued_seconds: Option<f64>,
    /// Of the workload alone.
    pub instructions: Option<u64>,
    /// The peak before counting, which replaces the process's peak.
    pub peak_rss_bytes: Option<u64>,
    pub allocations: Option<u64>,
    /// Of the netlist as it is after the workload.
    pub counts: Counts,
    pub digest: Option<String>,
}

/// What one of our backends finds in a netlist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub counts: Counts,
    pub digest: String,
    pub features: BTreeSet<Feature>,
    /// The cell that `edit` removes, and the number of its instances.
    pub commonest_cell: Option<(String, u64)>,
    /// Of the text of the files that it includes, if there are any.
    pub includes_hash: Option<String>,
}

/// Something in a netlist that makes some tools count or write differently, without being wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// Gate and switch primitives.
    Gates,
    /// Operators in an `assign` or a connection.
    Operators,
    /// Parameters, their values on instances, and delays.
    Parameters,
    /// Arrays of instances or of nets.
    Arrays,
    /// Items kept as text.
    Opaque,
    /// A module that is defined twice.
    Duplicates,
    /// `ifdef`, `define` or `include`.
    Macros,
    /// `translate_off` comments, which synthesis tools obey.
    Pragmas,
    /// The direction of an `assign` that only joins two nets, and the names of supply nets.
    Aliases,
    /// The order of a top module's ports.
    PortOrder,
}

/// The last answer in a tool's output, if there is one.
pub fn last_answer<T: DeserializeOwned>(stdout: &str) -> serde_json::Result<Option<T>> {
    let json = stdout.lines().rev().find_map(|line| line.strip_prefix(ANSWER_PREFIX));
    json.map(serde_json::from_str).transpose()
}
