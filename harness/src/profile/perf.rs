//! Sampling a native tool with perf.

use std::ffi::OsString;
use std::fs;

use anyhow::{Context, Result, ensure};
use gatebench_worker::profile::{Profile, Stacks, names};
use gatebench_worker::protocol;
use inferno::collapse::{Collapse, perf};

use super::external::{rate, repeat, tidy, words};
use super::request::{Missing, Request};
use crate::process::Invocation;
use crate::support::home;

const MOST_HZ: f64 = 499.0;
/// Keeps a tool that spins from filling the disk.
const MOST_BYTES: u64 = 1 << 30;

pub(super) fn profile(request: &Request) -> Result<Profile> {
    let perf = which::which("perf")
        .context(Missing("perf is not installed (Debian: linux-perf)".into()))?;
    let scratch = home::scratch_folder()?;
    let (data, script) = (scratch.path().join("perf.data"), scratch.path().join("script"));
    let rate = rate(request, MOST_HZ);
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
            protocol::flag("freq", rate.to_string()),
            protocol::flag("max-size", format!("{MOST_BYTES}B")),
            protocol::flag("output", &data),
        ],
    );
    repeat(request, rate, &record, |answer| {
        let whole = fs::metadata(&data).is_ok_and(|data| data.len() < MOST_BYTES);
        ensure!(whole, Missing("the tool ran on after perf had stored 1 GiB".into()));
        let fields =
            ["script", "--fields=comm,tid,time,event,ip,sym,dso", "--no-inline", "--max-stack=512"];
        let window = answer.parse_start.zip(answer.parse_seconds);
        let window = window.map(|(start, seconds)| {
            protocol::flag("time", format!("{start:.6},{:.6}", start + seconds))
        });
        let print =
            words(&perf, fields, window.into_iter().chain([protocol::flag("input", &data)]));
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
