//! Where, with what and on what a run was made.

use std::env;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Counts;
use crate::support::sys;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    /// Equal for machines whose times may be compared: it hashes the CPU, cores, memory and
    /// architecture, and so outlives a new kernel or host name.
    pub key: String,
    pub cpu: String,
    /// The logical cores that the run could use.
    pub cores: usize,
    pub memory_bytes: u64,
    pub arch: String,
    /// The kernel's name and release.
    pub os: String,
}

impl Machine {
    pub fn current() -> Self {
        let (cpu, cores, arch) = (sys::cpu_model(), sys::cores(), env::consts::ARCH.to_owned());
        let memory_bytes = sys::total_memory();
        // The kernel's own share of memory varies from boot to boot.
        let gibibytes = memory_bytes.div_ceil(1 << 30);
        let hash = xxh3_64(format!("{cpu}/{cores}/{gibibytes}/{arch}").as_bytes());
        let key = format!("{:012x}", hash >> 16);
        Self { key, cpu, cores, memory_bytes, arch, os: sys::kernel() }
    }
}

/// The gatebench that measured, which is also the version of our backends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BuildInfo {
    pub version: String,
    /// The full hash, with `-dirty` if the sources differed from it. A debug build has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub compiler: String,
    /// `release`, or `debug`, whose times mean little.
    pub profile: String,
}

impl BuildInfo {
    pub fn current() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            commit: option_env!("GATEBENCH_BUILD_COMMIT").map(str::to_owned),
            compiler: env!("GATEBENCH_BUILD_COMPILER").to_owned(),
            profile: env!("GATEBENCH_BUILD_PROFILE").to_owned(),
        }
    }
}

/// What one process tree may use before it is killed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub timeout_seconds: f64,
    pub memory_bytes: u64,
}

impl Limits {
    /// For what is not being measured, such as a build.
    pub const NONE: Self = Self { timeout_seconds: f64::INFINITY, memory_bytes: u64::MAX };

    /// The given time, and as much memory as leaves the machine alive.
    pub fn with_timeout(timeout_seconds: f64) -> Self {
        Self { timeout_seconds, memory_bytes: sys::available_memory() / 5 * 4 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolInfo {
    /// As rows name it, such as `hand:avx2` or `hand@all`.
    pub name: String,
    /// One of our backends, not an external tool.
    #[serde(skip_serializing_if = "Not::not")]
    pub ours: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// What reading leaves in memory, such as "syntax tree".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builds: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_variant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CorpusInfo {
    pub name: String,
    /// Of the text of all its files, after unpacking.
    pub bytes: u64,
    pub lines: u64,
    /// XXH3-128 of that text.
    pub hash: String,
    /// Of the macros and include folders that it was read with, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options_hash: Option<String>,
    /// Of the text of the files that it includes, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub includes_hash: Option<String>,
    /// Of the text of the Liberty files that it was linked with, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub liberty_hash: Option<String>,
    /// The reference answer. Empty if there is none.
    pub counts: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<Generated>,
}

/// How a synthetic corpus was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Generated {
    /// `dc`, `yosys` or `openroad`.
    pub style: String,
    pub flat: bool,
    /// The size in bytes that was asked for, if it was a size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    pub seed: u64,
}
