//! What is to be profiled, and why that may not work.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::corpus::Corpus;
use crate::process::{Finished, Invocation, run_checked};
use crate::store::{Limits, ProfileRecord, Workload};
use crate::support::home;
use crate::tools::{Site, Tool};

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
    /// For how long an outside tool is started again, while it has too few samples.
    pub repeat_seconds: f64,
    /// The folder that the record's file names are relative to.
    pub out: &'a Path,
    /// Where in `out` the files go, such as `profiles`. May be empty. Files are named after the
    /// tool and the corpus, so each commit needs a subfolder of its own.
    pub subfolder: &'a str,
}

/// What a profile shows. The default is time, by real function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The bytes that are live at the peak, in place of time.
    pub heap: bool,
    /// Inlined functions are frames of their own.
    pub lines: bool,
}

/// Why a tool has no profile. Unlike other errors, it ends up in the record.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Missing(pub String);

impl<'a> Request<'a> {
    pub const USUAL_REPEAT_SECONDS: f64 = 6.0;

    /// For a parse of unknown length, whose files go straight into `out`.
    pub fn new(
        tool: &'a Tool,
        corpus: &'a Corpus,
        site: &'a Site,
        limits: &'a Limits,
        out: &'a Path,
    ) -> Self {
        let (expected_seconds, repeat_seconds) = (None, Self::USUAL_REPEAT_SECONDS);
        Self { tool, corpus, site, limits, expected_seconds, repeat_seconds, out, subfolder: "" }
    }

    pub(super) fn record(
        &self,
        take: impl FnOnce() -> Result<ProfileRecord>,
    ) -> Result<ProfileRecord> {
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
    pub(super) fn run(&self, invocation: &Invocation) -> Result<Finished> {
        Ok(run_checked(invocation, self.limits)?.map_err(|failure| Missing(failure.cause))?)
    }

    /// One parse without a profiler.
    pub(super) fn run_alone(&self) -> Result<Finished> {
        self.run(&self.tool.prepare(self.corpus, Workload::Parse, self.site)?.invocation)
    }

    /// All that a program prints which reads debug information. It may not fetch any.
    pub(super) fn output_of(&self, argv: Vec<OsString>) -> Result<String> {
        let scratch = home::scratch_folder()?;
        let output = scratch.path().join("output");
        let env = vec![("DEBUGINFOD_URLS".into(), OsString::new())];
        let invocation =
            Invocation { env, stdout_to: Some(output.clone()), ..Invocation::new(argv) };
        self.run(&invocation)?;
        Ok(String::from_utf8_lossy(&fs::read(&output)?).into_owned())
    }

    /// The Python function that holds the parse, if the tool's entry names it.
    pub(super) fn root(&self) -> Option<&str> {
        self.tool.entry()?.profile_root.as_deref()
    }
}
