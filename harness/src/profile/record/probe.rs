//! Trying a profiler on a program that does nothing.

use std::ffi::OsString;

use anyhow::Result;

use crate::process::{Ending, Failure, Invocation, run_limited};
use crate::store::{Limits, without_folders};
use crate::tools::python;

const TIMEOUT_SECONDS: f64 = 60.0;

/// What a command printed, if it failed.
pub fn try_out(argv: impl IntoIterator<Item = OsString>) -> Result<Option<String>> {
    let limits = Limits::with_timeout(TIMEOUT_SECONDS);
    let invocation = Invocation { env_remove: python::foreign_settings(), ..Invocation::new(argv) };
    let finished = run_limited(&invocation, &limits)?;
    Ok(Failure::of(&finished, &limits).map(|failure| match finished.ending {
        Ending::Exited(_) => format!("{}\n{}\n{}", finished.stderr, finished.stdout, failure.cause),
        _ => failure.cause,
    }))
}

/// Profilers state the cause first, and follow it with pages of advice.
pub fn first_complaint(output: &str) -> String {
    let mut lines = output.lines().map(|line| line.trim().trim_start_matches("Error:").trim());
    without_folders(lines.find(|line| !line.is_empty()).unwrap_or_default())
}
