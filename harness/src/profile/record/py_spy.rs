//! Sampling a Python tool with py-spy.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gatebench_worker::profile::{Frame, Trace};
use gatebench_worker::protocol;

use super::external::{Round, rate, repeat, words};
use super::frames;
use super::probe::{first_complaint, try_out};
use crate::profile::recording::Recording;
use crate::profile::request::{Missing, Request};
use crate::profile::stacks::Stacks;
use crate::support::home;
use crate::tools::python;

/// py-spy stops the interpreter for each sample, and cannot keep up with much more.
const MOST_HZ: f64 = 251.0;

pub fn profile(request: &Request) -> Result<Recording> {
    let scratch = home::scratch_folder()?;
    let folded = scratch.path().join("folded");
    let rate = rate(request, MOST_HZ);
    let (mut traces, mut is_first) = (Vec::new(), true);
    let extent = repeat(request, rate, &record(rate, &folded)?, |answer| {
        // py-spy succeeds even if the tool fails, so without an answer only the tool can tell.
        if std::mem::take(&mut is_first) && answer.is_none() {
            request.run_alone()?;
        }
        let text = fs::read(&folded).context(Missing("py-spy wrote no profile".into()))?;
        let new = traces_within(&Stacks::parse(&String::from_utf8_lossy(&text))?, request.root());
        let samples = new.iter().map(|trace| trace.weight).sum();
        traces.extend(new);
        let seconds =
            answer.and_then(|answer| answer.parse_seconds).filter(|_| request.root().is_some());
        ensure!(
            samples > 0 || seconds.is_none_or(|seconds| seconds <= 1.0),
            Missing("no sample fell within the entry's `profile-root`".into())
        );
        Ok(Round { samples, seconds })
    });
    Ok(Recording::new("py-spy", traces, extent.or_else(|error| check().and(Err(error)))?))
}

/// Fails with the cause and the cure if py-spy cannot run here.
pub fn check() -> Result<()> {
    let scratch = home::scratch_folder()?;
    let mut command = record(MOST_HZ, &scratch.path().join("folded"))?;
    command.push("--".into());
    command.extend(words(&python::interpreter(), ["-c", "import time; time.sleep(0.2)"], []));
    let Some(output) = try_out(command)? else { return Ok(()) };
    let says = |words: &&str| output.to_lowercase().contains(words);
    if ["permission denied", "not permitted"].iter().any(says) {
        bail!(Missing(
            "py-spy may not trace its own child here; it needs kernel.yama.ptrace_scope at 1 or less, and in a \
             container SYS_PTRACE. `profile --cprofile` needs neither".into()
        ));
    }
    // A program this short may be gone before py-spy has found its way around it.
    let was_too_short = ["no such process", "failed to find python version", "no child process"];
    let cause = format!("py-spy cannot run: {}", first_complaint(&output));
    ensure!(was_too_short.iter().any(says), Missing(cause));
    Ok(())
}

fn record(rate: f64, output: &Path) -> Result<Vec<OsString>> {
    let py_spy = python::installed("py-spy").or_else(|| which::which("py-spy").ok());
    let py_spy =
        py_spy.context(Missing("py-spy is not installed; run `gatebench setup`".into()))?;
    let options = [protocol::flag("rate", rate.to_string()), protocol::flag("output", output)];
    Ok(words(&py_spy, ["record", "--format=raw", "--full-filenames"], options))
}

/// Reads frames of the form `function (file:line)`, and keeps what lies within `root`.
fn traces_within(raw: &Stacks, root: Option<&str>) -> Vec<Trace> {
    let frame = |text: &str| {
        let (function, place) = text.strip_suffix(')')?.split_once(" (")?;
        let (file, line) = frames::place(place).unwrap_or((place.trim_end_matches(":0").into(), 0));
        frames::python(function, &file, line)
    };
    let is_outside = |frame: &Frame| root.is_some_and(|root| !is_root(&frame.function, root));
    let traces = raw.iter().map(|(stack, weight)| Trace {
        frames: stack.split(';').filter_map(frame).skip_while(is_outside).collect(),
        weight,
        allocations: 0,
    });
    traces.filter(|trace| !trace.frames.is_empty()).collect()
}

/// `root` may leave out the class that newer Pythons put before a method, and the file's package.
fn is_root(frame: &str, root: &str) -> bool {
    let ends_with = |whole: &str, end: &str, separator: char| {
        whole.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with(separator))
    };
    let both = frame.split_once(" (").zip(root.split_once(" ("));
    both.is_some_and(|(frame, root)| {
        ends_with(frame.0, root.0, '.') && ends_with(frame.1, root.1, '/')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn start_up_is_left_out_of_a_python_profile() {
        let raw = "main (d.py:1);parse (re/_parser.py:2) 5\nmain (d.py:3);Parser.parse (lib/parser.py:4);token (my (old) ply/lex.py:5) 7";
        let [trace] = &traces_within(&Stacks::parse(raw).unwrap(), Some("parse (parser.py)"))[..]
        else {
            panic!()
        };
        let names: Vec<_> = trace.frames.iter().map(|frame| &frame.function).collect();
        assert_eq!(names, ["Parser.parse (parser.py)", "token (lex.py)"]);
        assert_eq!(trace.frames[1].place, Some(("my (old) ply/lex.py".into(), 5)));

        let raw = Stacks::parse("main (d.py:1);parse (/lib/mine/__init__.py:2) 5").unwrap();
        for root in ["parse (__init__.py)", "parse (mine/__init__.py)"] {
            assert_eq!(
                traces_within(&raw, Some(root))[0].frames[0].function,
                "parse (mine/__init__.py)"
            );
        }
    }
}
