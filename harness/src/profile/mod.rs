//! Profiles of any tool: taking them, storing them, and comparing two.
//!
//! Every profiler runs in a child process under the limits. The sampling ones end in the same
//! [`Profile`], from which the flamegraphs, tables and exports are made.

mod backend;
mod cprofile;
mod diff;
mod external;
mod files;
mod flamegraph;
mod names;
mod perf;
mod protobuf;
mod py_spy;
mod sampler;
mod stacks;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::diff::{Difference, Side, difference};
pub use self::sampler::sample;
use self::stacks::Stacks;
use crate::corpus::Corpus;
use crate::process::{Failure, Finished, Invocation, run_limited};
use crate::store::{Limits, ProfileRecord};
use crate::tools::{Profiler, Site, Tool};

/// A short parse is repeated until there are this many samples.
const ENOUGH_SAMPLES: u64 = 1000;
/// A tool that is known to need longer is not profiled. Sampling only the start of a parse would
/// leave its later phases out of the picture.
const LONGEST_PARSE_SECONDS: f64 = 120.0;

/// One tool parsing one corpus.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub tool: &'a Tool,
    pub corpus: &'a Corpus,
    /// Chooses the executable whose backends are profiled, and the folder that a tool runs in.
    pub site: &'a Site,
    pub limits: &'a Limits,
    /// How long one parse takes, if it has been measured. It sets the rate and the time-out.
    pub expected_seconds: Option<f64>,
    /// The folder that the record's file names are relative to.
    pub out: &'a Path,
    /// Where in `out` the files go, such as `profiles`. May be empty. Files are named after the
    /// tool and the corpus, so each commit needs a subfolder of its own.
    pub subfolder: &'a str,
}

/// Samples, and what it takes to turn them into time. Workers of any age send this, so it may
/// only gain fields.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    stacks: Stacks,
    /// The time that the samples cover.
    seconds: f64,
    parses: u64,
}

/// Why a tool has no profile. Unlike other errors, it ends up in the record.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Missing(String);

/// Samples a tool with its profiler, and writes the flamegraph and the exports.
///
/// Whatever the tool or the profiler does gives a record, if only one that says what is `missing`.
pub fn take(request: &Request) -> Result<ProfileRecord> {
    request.record(|| {
        let (profiler, profile) = match request.tool.profiler() {
            Profiler::Pprof => ("pprof", backend::profile(request)?),
            Profiler::Perf => ("perf", perf::profile(request)?),
            Profiler::PySpy => ("py-spy", py_spy::profile(request)?),
            Profiler::None => return Err(Missing("its entry turns profiling off".into()).into()),
        };
        ensure!(profile.stacks.samples() > 0, Missing(format!("{profiler} took no samples")));
        files::save(&profile, profiler, request)
    })
}

/// Like [`take`], but times every call of a Python tool with cProfile. That gives the hottest
/// functions, native ones too, and no files. A "sample" is then a millisecond.
pub fn take_cprofile(request: &Request) -> Result<ProfileRecord> {
    request.record(|| cprofile::profile(request))
}

impl Request<'_> {
    fn record(&self, take: impl FnOnce() -> Result<ProfileRecord>) -> Result<ProfileRecord> {
        let missing = |why| ProfileRecord { missing: Some(why), ..ProfileRecord::default() };
        let record = if let Some(failure) = self.tool.missing_at(self.site) {
            missing(failure.cause.clone())
        } else if self.expected_seconds.is_some_and(|seconds| seconds > LONGEST_PARSE_SECONDS) {
            missing(format!(
                "one parse takes over {LONGEST_PARSE_SECONDS} s; `gatebench profile` waits for it"
            ))
        } else {
            take().or_else(|error| error.downcast().map(|Missing(why)| missing(why)))?
        };
        Ok(ProfileRecord {
            tool: self.tool.name.clone(),
            corpus: self.corpus.info.name.clone(),
            ..record
        })
    }

    /// Runs a command under the limits. Its failure is a [`Missing`] profile.
    fn run(&self, invocation: &Invocation) -> Result<Finished> {
        let finished = run_limited(invocation, self.limits)?;
        match Failure::of(&finished, self.limits) {
            Some(failure) => Err(Missing(failure.cause).into()),
            None => Ok(finished),
        }
    }

    /// The Python function that holds the parse, if the tool's entry names it.
    fn root(&self) -> Option<&str> {
        self.tool.entry()?.profile_root.as_deref()
    }
}
