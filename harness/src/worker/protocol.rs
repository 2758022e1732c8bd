//! What passes between the harness and a tool: arguments in, one line of JSON out.
//!
//! Today's harness measures the workers of old commits, so within a version the arguments keep
//! their meaning, and an answer may only gain fields.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::process::Invocation;
use crate::store::Counts;
use crate::sys;

pub const PROTOCOL: u32 = 1;
/// Starts the line of standard output that holds an answer.
pub const ANSWER_PREFIX: &str = "gatebench-result ";

/// What to read, and with which backend.
#[derive(Clone, Debug, clap::Args)]
pub struct Job {
    #[arg(long)]
    pub backend: String,
    #[arg(long)]
    pub cpu: Option<String>,
    /// 0 for all cores
    #[arg(long)]
    pub threads: usize,
    #[arg(long = "define")]
    pub defines: Vec<String>,
    #[arg(long = "include")]
    pub include_dirs: Vec<PathBuf>,
    #[arg(last = true, required = true)]
    pub files: Vec<PathBuf>,
}

impl Job {
    /// The command that has `executable`, or else this gatebench, do `task` for this job.
    pub fn invocation(
        &self,
        executable: Option<&Path>,
        task: impl IntoIterator<Item = OsString>,
    ) -> Invocation {
        let executable = executable.map_or_else(sys::own_executable, Path::to_owned);
        let protocol = flag("protocol", PROTOCOL.to_string());
        let mut args = vec![executable.into(), "worker".into(), protocol];
        args.extend(task);
        args.extend([flag("backend", &self.backend), flag("threads", self.threads.to_string())]);
        args.extend(self.cpu.iter().map(|cpu| flag("cpu", cpu)));
        args.extend(self.defines.iter().map(|define| flag("define", define)));
        args.extend(self.include_dirs.iter().map(|folder| flag("include", folder)));
        args.push("--".into());
        args.extend(self.files.iter().map(Into::into));
        Invocation::new(args)
    }
}

/// `--name=value`, which is safe whatever the value starts with.
pub fn flag(name: &str, value: impl Into<OsString>) -> OsString {
    let mut flag = OsString::from(format!("--{name}="));
    flag.push(value.into());
    flag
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
    /// Time spent on counting for this answer, which is taken off the process's time.
    pub check_seconds: Option<f64>,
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
}

/// Something in a netlist that makes some tools count differently, without being wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// Gate and switch primitives.
    Gates,
    /// Instance arrays.
    Arrays,
    /// Items kept as text.
    Opaque,
    /// A module that is defined twice.
    Duplicates,
    /// `ifdef`, `define` or `include`.
    Macros,
    /// `translate_off` comments, which synthesis tools obey.
    Pragmas,
}

/// The last answer in a tool's output, if there is one.
pub fn last_answer<T: DeserializeOwned>(stdout: &str) -> serde_json::Result<Option<T>> {
    let json = stdout.lines().rev().find_map(|line| line.strip_prefix(ANSWER_PREFIX));
    json.map(serde_json::from_str).transpose()
}
