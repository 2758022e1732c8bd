//! Finding out whether an external tool can run here.

use anyhow::{Context, Result};

use super::command::Values;
use super::config::Entry;
use crate::process::{Failure, run_limited};
use crate::store::{Limits, Status, without_folders};
use crate::support::home;

const TIMEOUT_SECONDS: f64 = 60.0;

/// The tool's version, if its entry can tell it, or else why the tool is unavailable.
pub fn version(entry: &Entry) -> Result<Option<String>, Failure> {
    let unavailable = |error| Failure::new(Status::Unavailable, format!("{error:#}"));
    let probed = ask(entry).unwrap_or_else(|error| Err(unavailable(error)));
    probed.map_err(|failure| Failure {
        status: Status::Unavailable,
        cause: entry.install.as_ref().map_or(failure.cause, |how| format!("not installed; {how}")),
        stderr_tail: failure.stderr_tail,
    })
}

fn ask(entry: &Entry) -> Result<Result<Option<String>, Failure>> {
    let scratch = home::scratch_folder()?;
    let values = Values { scratch: scratch.path().to_owned(), ..Values::default() };
    let words = entry.version.as_ref().unwrap_or(&entry.command);
    let invocation = values.fill(entry, words, None)?;
    let program = invocation.argv.first().context("its command names no program")?;
    which::which(program).with_context(|| format!("`{}`", program.display()))?;
    if entry.version.is_none() {
        return Ok(Ok(None));
    }
    let limits = Limits::with_timeout(TIMEOUT_SECONDS);
    let finished = run_limited(&invocation, &limits)?;
    let lines = finished.stdout.lines().chain(finished.stderr.lines());
    let version = lines.map(str::trim).find(|line| !line.is_empty()).map(without_folders);
    Ok(Failure::of(&finished, &limits).map_or(Ok(version), Err))
}
