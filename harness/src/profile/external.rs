//! Sampling an external tool from outside, with perf or py-spy.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use inferno::collapse::{Collapse, perf};

use super::stacks::Stacks;
use super::{ENOUGH_SAMPLES, Missing, Profile, Request, names};
use crate::measure::{Finished, Invocation};
use crate::store::Workload;
use crate::tools::{self, setup};
use crate::worker::{self, Answer};

/// A quick tool is started again and again for more samples, but not after this long.
const PATIENCE: Duration = Duration::from_secs(6);
/// A slow tool is sampled at a lower rate, for about this many samples: perf stores 64 kB for each.
const PLENTY_OF_SAMPLES: f64 = 2000.0;
const PERF_MOST_HZ: f64 = 499.0;
/// Keeps a tool that spins from filling the disk.
const PERF_MOST_BYTES: u64 = 1 << 30;
/// py-spy stops the interpreter for each sample, and cannot keep up with much more.
const PY_SPY_MOST_HZ: f64 = 251.0;

pub(super) fn perf(request: &Request) -> Result<Profile> {
    let perf = which::which("perf")
        .context(Missing("perf is not installed (Debian: linux-perf)".into()))?;
    let scratch = tools::scratch_folder()?;
    let (data, script) = (scratch.path().join("perf.data"), scratch.path().join("script"));
    let rate = rate(request, PERF_MOST_HZ);
    // The software clock needs no hardware counters, and DWARF no frame pointers. With less
    // than the most that perf can copy of the stack, yosys's recursion loses its callers.
    let record = [
        "record",
        "--quiet",
        "--event=cpu-clock",
        "--call-graph=dwarf,65528",
        "--clockid=monotonic",
        "--no-bpf-event",
        "--no-buildid",
        "--no-buildid-cache",
    ];
    let record = words(
        &perf,
        record,
        [
            worker::flag("freq", rate.to_string()),
            worker::flag("max-size", format!("{PERF_MOST_BYTES}B")),
            worker::flag("output", &data),
        ],
    );
    repeat(request, rate, &record, |answer| {
        let whole = fs::metadata(&data).is_ok_and(|data| data.len() < PERF_MOST_BYTES);
        ensure!(whole, Missing("the tool ran on after perf had stored 1 GiB".into()));
        let fields =
            ["script", "--fields=comm,tid,time,event,ip,sym,dso", "--no-inline", "--max-stack=512"];
        let window = answer.parse_start.zip(answer.parse_seconds);
        let window = window.map(|(start, seconds)| {
            worker::flag("time", format!("{start:.6},{:.6}", start + seconds))
        });
        let print = words(&perf, fields, window.into_iter().chain([worker::flag("input", &data)]));
        // Unlike our pipes, which keep only the end, a file takes all of its output.
        let into_file =
            ["sh".into(), "-c".into(), r#"exec "$@" >"$0""#.into(), script.clone().into()];
        let mut print = Invocation::new(into_file.into_iter().chain(print));
        print.env.push(("DEBUGINFOD_URLS".into(), OsString::new()));
        request.run(&print)?;
        let mut folded = Vec::new();
        let mut options = perf::Options::default();
        options.nthreads = 1;
        let script = without_spaces_in_paths(&String::from_utf8_lossy(&fs::read(&script)?));
        perf::Folder::from(options).collapse(script.as_bytes(), &mut folded)?;
        Ok(tidy(&Stacks::parse(&String::from_utf8_lossy(&folded))?, names::readable, None))
    })
}

/// A frame's line ends in `(/its/binary)`, and inferno drops the frame if that holds a space.
fn without_spaces_in_paths(script: &str) -> String {
    let mend = |line: &str| match line.split_once(" (/") {
        Some((frame, path)) => format!("{frame} (/{}\n", path.replace(' ', "_")),
        None => format!("{line}\n"),
    };
    script.lines().map(mend).collect()
}

pub(super) fn py_spy(request: &Request) -> Result<Profile> {
    let py_spy = setup::installed("py-spy").or_else(|| which::which("py-spy").ok());
    let py_spy =
        py_spy.context(Missing("py-spy is not installed; run `gatebench setup`".into()))?;
    let scratch = tools::scratch_folder()?;
    let folded = scratch.path().join("folded");
    let rate = rate(request, PY_SPY_MOST_HZ);
    let options = [worker::flag("rate", rate.to_string()), worker::flag("output", &folded)];
    repeat(
        request,
        rate,
        &words(&py_spy, ["record", "--format=raw", "--nolineno"], options),
        |_| {
            let text = fs::read(&folded).context(Missing("py-spy wrote no profile".into()))?;
            Ok(tidy(
                &Stacks::parse(&String::from_utf8_lossy(&text))?,
                names::python,
                request.root(),
            ))
        },
    )
}

/// Runs the tool under `profiler` until there are enough samples. `collect` reads those of one run.
fn repeat(
    request: &Request,
    rate: f64,
    profiler: &[OsString],
    collect: impl Fn(&Answer) -> Result<Stacks>,
) -> Result<Profile> {
    let (start, mut profile) = (Instant::now(), Profile::default());
    let is_py_spy = request.tool.profiler() == tools::Profiler::PySpy;
    while profile.stacks.samples() < ENOUGH_SAMPLES && start.elapsed() < PATIENCE {
        let mut prepared = request.tool.prepare(request.corpus, Workload::Parse, request.site)?;
        let tool_alone = prepared.invocation.clone();
        prepared.invocation.argv.splice(..0, profiler.iter().cloned().chain(["--".into()]));
        let finished = request.run(&prepared.invocation)?;
        let answer = answer(&finished);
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

fn answer(finished: &Finished) -> Option<Answer> {
    worker::last_answer(&finished.stdout).ok().flatten()
}

fn rate(request: &Request, most_hz: f64) -> f64 {
    // With no measurement to go by, assume a reader as slow as yosys.
    let seconds = request.expected_seconds.unwrap_or(request.corpus.info.bytes as f64 / 1.5e6);
    (PLENTY_OF_SAMPLES / seconds).clamp(1.0, most_hz).round()
}

fn words<'a>(
    program: &Path,
    plain: impl IntoIterator<Item = &'a str>,
    flags: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    std::iter::once(program.into()).chain(plain.into_iter().map(Into::into)).chain(flags).collect()
}

/// Renames frames, and keeps only what lies within `root`.
fn tidy(raw: &Stacks, rename: fn(&str) -> String, root: Option<&str>) -> Stacks {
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
