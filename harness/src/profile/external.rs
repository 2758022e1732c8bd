//! What the profilers that sample a tool from outside have in common.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use gatebench_worker::profile::{ENOUGH_SAMPLES, Profile, Stacks, names};
use gatebench_worker::protocol::{self, Answer};

use super::request::{Missing, Request};
use crate::store::Workload;
use crate::tools::Profiler;

/// A quick tool is started again and again for more samples, but not after this long.
const PATIENCE: Duration = Duration::from_secs(6);
/// A slow tool is sampled at a lower rate, for about this many samples: perf stores 64 kB for each.
const PLENTY_OF_SAMPLES: f64 = 2000.0;

/// Runs the tool under `profiler` until there are enough samples. `collect` reads those of one run.
pub(super) fn repeat(
    request: &Request,
    rate: f64,
    profiler: &[OsString],
    collect: impl Fn(&Answer) -> Result<Stacks>,
) -> Result<Profile> {
    let (start, mut profile) = (Instant::now(), Profile::default());
    let is_py_spy = request.tool.profiler() == Profiler::PySpy;
    while profile.stacks.samples() < ENOUGH_SAMPLES && start.elapsed() < PATIENCE {
        let mut prepared = request.tool.prepare(request.corpus, Workload::Parse, request.site)?;
        let tool_alone = prepared.invocation.clone();
        prepared.invocation.argv.splice(..0, profiler.iter().cloned().chain(["--".into()]));
        let finished = request.run(&prepared.invocation)?;
        let answer: Option<Answer> = protocol::last_answer(&finished.stdout).ok().flatten();
        // py-spy succeeds even if the tool fails, so without an answer only the tool can tell.
        if answer.is_none() && profile.parses == 0 && is_py_spy {
            request.run(&tool_alone)?;
        }
        let answer = answer.unwrap_or_default();
        let stacks = collect(&answer)?;
        if stacks.samples() == 0
            && request.root().is_some()
            && answer.parse_seconds.is_some_and(|seconds| seconds > 1.0)
        {
            bail!(Missing("no sample fell within the entry's `profile-root`".into()));
        }
        stacks.iter().for_each(|(stack, samples)| profile.stacks.add(stack.split(';'), samples));
        // The process's own times include the profiler's, so without a timed parse the rate is trusted.
        let sampled_parse_alone =
            if is_py_spy { request.root().is_some() } else { answer.parse_start.is_some() };
        let seconds = answer.parse_seconds.filter(|_| sampled_parse_alone);
        profile.seconds += seconds.unwrap_or(stacks.samples() as f64 / rate);
        profile.parses += 1;
    }
    Ok(profile)
}

pub(super) fn rate(request: &Request, most_hz: f64) -> f64 {
    // With no measurement to go by, assume a reader as slow as yosys.
    let seconds = request.expected_seconds.unwrap_or(request.corpus.info.bytes as f64 / 1.5e6);
    (PLENTY_OF_SAMPLES / seconds).clamp(1.0, most_hz).round()
}

pub(super) fn words<'a>(
    program: &Path,
    plain: impl IntoIterator<Item = &'a str>,
    flags: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    std::iter::once(program.into()).chain(plain.into_iter().map(Into::into)).chain(flags).collect()
}

/// Renames frames, and keeps only what lies within `root`.
pub(super) fn tidy(raw: &Stacks, rename: fn(&str) -> String, root: Option<&str>) -> Stacks {
    let mut stacks = Stacks::default();
    for (stack, samples) in raw.iter() {
        let mut frames: Vec<String> = stack.split(';').map(rename).collect();
        names::merge_unnamed(&mut frames);
        stacks.add(
            frames.iter().skip_while(|frame| root.is_some_and(|root| !is_root(frame, root))),
            samples,
        );
    }
    stacks
}

/// Newer Pythons put a method's class before its name.
fn is_root(frame: &str, root: &str) -> bool {
    frame.strip_suffix(root).is_some_and(|class| class.is_empty() || class.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn start_up_is_left_out_of_a_python_profile() {
        let raw = "main (d.py);parse (re/_parser.py) 5\nmain (d.py);Parser.parse (lib/parser.py);token (ply/lex.py) 7";
        let stacks = tidy(&Stacks::parse(raw).unwrap(), names::python, Some("parse (parser.py)"));
        assert_eq!(stacks.to_string(), "Parser.parse (parser.py);token (lex.py) 7\n");
    }
}
