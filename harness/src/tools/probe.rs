//! Finding out whether an external tool can run here and, if not, the cause and the cure.

use anyhow::Result;

use super::command::Placeholders;
use super::config::ToolEntry;
use super::python;
use crate::process::{Failure, run_limited};
use crate::store::{Limits, Status, without_folders};
use crate::support::errors::Interrupted;
use crate::support::home;

const TIMEOUT_SECONDS: f64 = 60.0;
const ABSENT: &str = "not installed";

/// The tool's version, if its entry can tell it, or else why the tool is unavailable.
/// The only error is an interruption.
pub fn version(entry: &ToolEntry) -> Result<Result<Option<String>, Failure>> {
    ask(entry).or_else(|error| match error.is::<Interrupted>() {
        true => Err(error),
        false => Ok(Err(Failure::new(Status::Unavailable, format!("cannot be tried: {error:#}")))),
    })
}

fn ask(entry: &ToolEntry) -> Result<Result<Option<String>, Failure>> {
    let scratch = home::scratch_folder()?;
    let values = Placeholders { scratch: scratch.path().to_owned(), ..Placeholders::default() };
    let words = entry.version.as_ref().unwrap_or(&entry.command);
    let invocation = values.fill(entry, words, None)?;
    let program = invocation.argv.first().cloned().unwrap_or_default();
    let unavailable = |cause: String| {
        let cure = entry.install.clone().or_else(|| {
            let build = entry.build.as_ref()?.join(" ");
            Some(format!("run and profile do not build it; run `{build}` first"))
        });
        let unfit = python::shortfall().filter(|_| words[0] == "{python}");
        let parts: Vec<String> = [Some(cause), unfit.or(cure)].into_iter().flatten().collect();
        Failure::new(Status::Unavailable, parts.join("; "))
    };
    if which::which(&program).is_err() {
        let named = format!("{ABSENT}: there is no program `{}`", program.display());
        let cause = if entry.install.is_some() { ABSENT.into() } else { named };
        return Ok(Err(Failure { is_absent: true, ..unavailable(cause) }));
    }
    if entry.version.is_none() {
        return Ok(Ok(None));
    }
    let limits = Limits::with_timeout(TIMEOUT_SECONDS);
    let finished = run_limited(&invocation, &limits)?;
    let lines = || finished.stdout.lines().chain(finished.stderr.lines()).map(str::trim);
    let marked =
        entry.version_line.as_ref().and_then(|words| lines().find(|it| it.contains(words)));
    Ok(match Failure::of(&finished, &limits).filter(|_| marked.is_none()) {
        None => Ok(marked.or_else(|| lines().find(|line| !line.is_empty())).map(without_folders)),
        Some(Failure { cause, stderr_tail, .. }) => {
            // Before `setup`, the system's Python is tried, whatever its age.
            let before_setup = entry.built_in && words[0] == "{python}" && !python::is_installed();
            let is_absent = before_setup || cause.contains("No module named");
            let cause = match is_absent {
                true => ABSENT.to_owned(),
                false => format!("it does not start ({cause})"),
            };
            Err(Failure { stderr_tail, is_absent, ..unavailable(cause) })
        }
    })
}
