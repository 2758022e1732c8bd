//! Sampling a native tool with perf.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gatebench_worker::profile::{Frame, KERNEL, Owner, Trace};
use gatebench_worker::protocol;

use super::external::{Round, rate, repeat, words};
use super::probe::{first_complaint, try_out};
use super::{addr2line, frames};
use crate::profile::recording::Recording;
use crate::profile::request::{Missing, Request};
use crate::support::home;

const MOST_HZ: f64 = 499.0;
/// Keeps a tool that spins from filling the disk.
const MOST_BYTES: u64 = 1 << 30;
/// What perf calls the event where it may not sample the kernel.
const USER_TIME_ONLY: &str = "cpu-clock:u";

/// One frame as perf prints it.
struct Printed<'a> {
    /// Into the module's file.
    offset: u64,
    symbol: Option<&'a str>,
    module: &'a str,
}

/// With `lines`, each address is also looked up in its module's debug information.
pub fn profile(request: &Request, lines: bool) -> Result<Recording> {
    let scratch = home::scratch_folder()?;
    let data = scratch.path().join("perf.data");
    let rate = rate(request, MOST_HZ);
    if lines {
        addr2line::program()?;
    }
    let mut samples = BTreeMap::<String, u64>::new();
    let extent = repeat(request, rate, &record(rate, &data)?, |answer| {
        let whole = fs::metadata(&data).is_ok_and(|data| data.len() < MOST_BYTES);
        ensure!(whole, Missing("the tool ran on after perf had stored 1 GiB".into()));
        let window = answer.and_then(|answer| answer.parse_start.zip(answer.parse_seconds));
        let time = window.map(|(start, seconds)| {
            protocol::flag("time", format!("{start:.6},{:.6}", start + seconds))
        });
        let fields =
            ["script", "--fields=comm,misc,event,ip,sym,dso", "--no-inline", "--max-stack=512"];
        let flags = time.into_iter().chain([protocol::flag("input", &data)]);
        let script = request.output_of(words(&program()?, fields, flags))?;
        let mut round = Round { samples: 0, seconds: window.map(|(_, seconds)| seconds) };
        for sample in script.split("\n\n").map(str::trim).filter(|sample| !sample.is_empty()) {
            *samples.entry(sample.to_owned()).or_default() += 1;
            round.samples += 1;
        }
        Ok(round)
    });
    let extent = extent.or_else(|error| check().and(Err(error)))?;

    let mut offsets = BTreeMap::<&str, BTreeSet<u64>>::new();
    if lines {
        let printed = samples.keys().flat_map(|sample| sample.lines().skip(1).filter_map(printed));
        for frame in printed.filter(|frame| frames::native(None, frame.module, None).is_own()) {
            offsets.entry(frame.module).or_default().insert(frame.offset);
        }
    }
    let (mut known, mut built) = (BTreeMap::new(), None);
    for (module, offsets) in offsets {
        for (offset, frames) in addr2line::look_up(request, module, &offsets)? {
            known.insert((module, offset), frames);
        }
        if known.keys().any(|key| key.0 == module) {
            built = built.max(fs::metadata(module).and_then(|file| file.modified()).ok());
        }
    }
    let traces = samples.iter().map(|(sample, &weight)| Trace {
        frames: stack(sample, &known),
        weight,
        allocations: 0,
    });
    let caveat = samples
        .keys()
        .any(|sample| sample.contains(USER_TIME_ONLY))
        .then_some("without time in the kernel, which this user may not sample");
    Ok(Recording { built, caveat, ..Recording::new("perf", traces.collect(), extent) })
}

/// Fails with the cause and the cure if perf cannot run here.
pub fn check() -> Result<()> {
    let scratch = home::scratch_folder()?;
    let record = record(MOST_HZ, &scratch.path().join("perf.data"))?;
    let Some(output) = try_out(record.into_iter().chain(["--".into(), "true".into()]))? else {
        return Ok(());
    };
    let paranoid = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").ok();
    bail!(Missing(explain(&output, paranoid.and_then(|level| level.trim().parse().ok()))))
}

fn explain(output: &str, paranoid: Option<i32>) -> String {
    let is_denied = ["perf_event_paranoid", "not permitted", "No permission"]
        .iter()
        .any(|words| output.contains(words));
    match paranoid {
        _ if output.contains("perf_event_mlock_kb") && output.contains("mapping pages") => {
            "perf may not lock the memory that it needs; raise `ulimit -l`, or end your other runs of perf".into()
        }
        Some(level @ 3..) if is_denied => format!(
            "perf is barred by kernel.perf_event_paranoid = {level}; ask for `sysctl kernel.perf_event_paranoid=2`"
        ),
        Some(level) if is_denied => format!(
            "perf is barred by a container or a security policy, since kernel.perf_event_paranoid = {level} allows it; \
             a container needs `--cap-add PERFMON`"
        ),
        None => "this kernel offers no perf events; profile on another machine".into(),
        _ => format!("perf cannot run: {}", first_complaint(output)),
    }
}

fn program() -> Result<PathBuf> {
    which::which("perf").context(Missing(
        "perf is not installed (Debian and conda-forge: linux-perf; RHEL: perf)".into(),
    ))
}

fn record(rate: f64, output: &Path) -> Result<Vec<OsString>> {
    // The software clock needs no hardware counters, and DWARF no frame pointers. With less than
    // the most that perf can copy of the stack, yosys's recursion loses its callers. Only root may
    // ask for the kernel's stack.
    let options = [
        "record",
        "--quiet",
        "--event=cpu-clock",
        "--call-graph=dwarf,65528",
        "--user-callchains",
        "--clockid=monotonic",
        "--no-bpf-event",
        "--no-buildid",
        "--no-buildid-cache",
    ];
    let flags = [
        protocol::flag("freq", rate.to_string()),
        protocol::flag("max-size", format!("{MOST_BYTES}B")),
        protocol::flag("output", output),
    ];
    Ok(words(&program()?, options, flags))
}

/// A sample is a line of `command mode event:`, and then a line for each frame, innermost first.
fn stack(sample: &str, known: &BTreeMap<(&str, u64), Vec<Frame>>) -> Vec<Frame> {
    let (head, rest) = sample.split_once('\n').unwrap_or((sample, ""));
    let head = head.rsplit_once("cpu-clock").map_or(head, |(head, _)| head).trim_end();
    let (command, mode) = head.rsplit_once(' ').unwrap_or((head, ""));
    let mut stack = vec![Frame::new(command.trim(), Owner::Library)];
    for Printed { offset, symbol, module } in rest.lines().rev().filter_map(printed) {
        match known.get(&(module, offset)) {
            Some(frames) => stack.extend_from_slice(frames),
            None => stack.push(frames::native(symbol, module, None)),
        }
    }
    stack.extend((mode == "K").then(|| Frame::new(KERNEL, Owner::Kernel)));
    stack
}

/// Reads `offset symbol (module)`. Both the symbol and the module may hold spaces and brackets.
fn printed(line: &str) -> Option<Printed<'_>> {
    let (offset, rest) = line.trim().strip_suffix(')')?.split_once(' ')?;
    let (symbol, module) = rest.split_at(rest.find(" (/").or_else(|| rest.rfind(" ("))?);
    let symbol = Some(symbol).filter(|&symbol| symbol != "[unknown]");
    Some(Printed { offset: u64::from_str_radix(offset, 16).ok()?, symbol, module: &module[2..] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_read_whatever_its_names_hold() {
        let sample = "my tool K     cpu-clock: \n\t  16e0ba [unknown] (/lib/libc.so.6)\n\t  108e A::operator() (/my (old) tools/a)";
        let names: Vec<_> =
            stack(sample, &BTreeMap::new()).into_iter().map(|frame| frame.function).collect();
        assert_eq!(names, ["my tool", "A::operator()", "[libc.so.6]", KERNEL]);
    }

    #[test]
    fn a_refusal_is_blamed_on_what_caused_it() {
        let denied = "Error:\nAccess to performance monitoring is limited.\nConsider adjusting perf_event_paranoid";
        assert!(explain(denied, Some(4)).contains("sysctl kernel.perf_event_paranoid=2"));
        assert!(explain(denied, Some(2)).contains("container"));
        assert_eq!(
            explain("WARNING: perf not found for kernel 6.8\n\nadvice", Some(4)),
            "perf cannot run: WARNING: perf not found for kernel 6.8"
        );
    }
}
