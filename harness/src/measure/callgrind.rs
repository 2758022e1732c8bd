//! Counting a command's instructions, by function, with valgrind's callgrind.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, mem};

use anyhow::{Context, Result};
use gatebench_worker::profile::names;

use crate::process::Invocation;
use crate::store::Workload;
use crate::tools::Tool;

/// A function of this name in any tool is its workload.
const WORKLOAD_FUNCTION: &str = "gatebench_workload";
/// A child starts with its parent's counts, unless those have just been written out.
const FORK: &str = "fork";

/// The instructions of each function, without those of its callees.
pub type Functions = BTreeMap<String, u64>;

/// The instructions spent in calls to the C and C++ libraries, by callee and caller.
pub type LibraryCalls = BTreeMap<(String, String), u64>;

/// What one run executed, in all its processes and threads.
#[derive(Debug, Default)]
pub struct Executed {
    pub whole: Functions,
    /// `None` if the run never entered a function that marks its workload.
    pub workload: Option<Functions>,
    pub library_calls: LibraryCalls,
}

pub fn is_installed() -> bool {
    which::which("valgrind").is_ok()
}

/// What goes in front of the tool's command, so that its counts are written to `folder`.
pub fn wrapper(tool: &Tool, workload: Workload, folder: &Path) -> Invocation {
    // Callgrind loses one of two patterns that begin alike, unless they are equal and plain.
    let [enter, leave] = if tool.is_ours() {
        ["?*", "*"].map(|start| format!("{start}work*::Reader*::{workload}"))
    } else {
        [WORKLOAD_FUNCTION; 2].map(str::to_owned)
    };
    let folder = folder.to_string_lossy().replace('%', "%%");
    let mut invocation = Invocation::new([
        "valgrind",
        "--command-line-only=yes",
        "--tool=callgrind",
        "--quiet",
        "--vgdb=no",
        "--fair-sched=try",
        "--trace-children=yes",
        "--separate-recs=1",
        "--compress-strings=no",
        &format!("--callgrind-out-file={folder}/%p"),
        &format!("--dump-before={FORK}"),
        &format!("--dump-before={enter}"),
        &format!("--dump-after={leave}"),
    ]);
    // Python would otherwise do slightly different work in each run.
    invocation.env.push(("PYTHONHASHSEED".into(), OsString::from("0")));
    invocation
}

/// Reads the files that one run left in `folder`, and deletes them.
pub fn collect(folder: &Path) -> Result<Executed> {
    let mut parts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        parts.push(Dump::parse(&String::from_utf8_lossy(&bytes)));
        fs::remove_file(path)?;
    }
    Ok(join(parts))
}

/// What one process executed between two dumps.
#[derive(Default)]
struct Dump {
    process: u64,
    number: u64,
    ends_at: Option<Boundary>,
    functions: Functions,
    library_calls: LibraryCalls,
}

#[derive(Clone, Copy, PartialEq)]
enum Boundary {
    Enter,
    Leave,
}

impl Dump {
    /// Reads the format of valgrind's manual, "Callgrind Format Specification", with one event.
    fn parse(text: &str) -> Self {
        let mut part = Self::default();
        let (mut object, mut function, mut is_call) = ("", String::new(), false);
        let (mut callee_object, mut callee) = ("", "");
        for line in text.lines() {
            if line.starts_with(|c: char| c.is_ascii_digit() || "+-*".contains(c)) {
                // The line after a call holds the callee's cost.
                let cost = line.split(' ').nth(1).and_then(|cost| cost.parse::<u64>().ok());
                let cost = cost.unwrap_or(0);
                if !mem::take(&mut is_call) {
                    *part.functions.entry(function.clone()).or_default() += cost;
                } else if let Some(library) = standard_library(mem::take(&mut callee_object)) {
                    let call = (function_name(callee, library), function.clone());
                    *part.library_calls.entry(call).or_default() += cost;
                }
            } else if let Some(path) = line.strip_prefix("cob=") {
                callee_object = path;
            } else if let Some(name) = line.strip_prefix("cfn=") {
                callee = name;
            } else if line.starts_with("calls=") {
                is_call = true;
            } else if let Some(name) = line.strip_prefix("fn=") {
                function = function_name(name, object);
            } else if let Some(path) = line.strip_prefix("ob=") {
                object = path.rsplit('/').next().unwrap_or(path);
            } else if let Some(number) = line.strip_prefix("pid: ") {
                part.process = number.parse().unwrap_or(0);
            } else if let Some(number) = line.strip_prefix("part: ") {
                part.number = number.parse().unwrap_or(0);
            } else if let Some(trigger) = line.strip_prefix("desc: Trigger: --dump-") {
                part.ends_at = match trigger.split_once('=') {
                    Some(("before", FORK)) => None,
                    Some(("before", _)) => Some(Boundary::Enter),
                    _ => Some(Boundary::Leave),
                };
            }
        }
        part
    }
}

fn standard_library(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    ["libc.", "libc-", "libstdc++."].iter().any(|stem| name.starts_with(stem)).then_some(name)
}

/// Addresses and the linker's suffixes differ between builds, so neither may be part of a name.
fn function_name(name: &str, object: &str) -> String {
    match (name.starts_with("0x"), object) {
        (true, "???") => "[unnamed]".to_owned(),
        (true, _) => format!("[{object}]"),
        (false, _) => names::readable(name.split(".llvm.").next().unwrap_or(name)),
    }
}

/// A process that marks no workload counts whole, since the workload may have started it.
fn join(mut parts: Vec<Dump>) -> Executed {
    parts.sort_by_key(|part| (part.process, part.number));
    let enters = |part: &Dump| part.ends_at == Some(Boundary::Enter);
    let (mut whole, mut workload) = (Functions::new(), Functions::new());
    for process in parts.chunk_by(|a, b| a.process == b.process) {
        let mut depth = u32::from(!process.iter().any(enters));
        let least = depth;
        for part in process {
            for (name, count) in &part.functions {
                *whole.entry(name.clone()).or_default() += count;
                if depth > 0 {
                    *workload.entry(name.clone()).or_default() += count;
                }
            }
            match part.ends_at {
                Some(Boundary::Enter) => depth += 1,
                Some(Boundary::Leave) => depth = depth.saturating_sub(1).max(least),
                None => {}
            }
        }
    }
    let mut library_calls = LibraryCalls::new();
    for (call, count) in parts.iter().flat_map(|part| &part.library_calls) {
        *library_calls.entry(call.clone()).or_default() += count;
    }
    Executed { whole, workload: parts.iter().any(enters).then_some(workload), library_calls }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(process: u32, number: u32, trigger: &str, body: &str) -> Dump {
        Dump::parse(&format!("pid: {process}\npart: {number}\ndesc: Trigger: {trigger}\n{body}"))
    }

    #[test]
    fn a_function_is_not_charged_with_its_callees() {
        let body = "ob=/lib/libc.so.6\nfn=0x01ab\n0 2\nfn=scan.llvm.77\n5 10\ncfn=inner\n\
                    calls=1 9\n* 400\n+1 3\nfi=inline.h\n-2 1\ntotals: 16";
        let functions = part(1, 1, "Program termination", body).functions;
        assert_eq!(functions, [("[libc.so.6]".into(), 2), ("scan".into(), 14)].into());
    }

    #[test]
    fn the_workload_holds_its_children_but_neither_start_nor_exit() {
        let executed = join(vec![
            part(7, 4, "Program termination", "fn=exit\n0 1"),
            part(7, 1, "--dump-before=gatebench_workload", "fn=start\n0 2"),
            part(7, 2, "--dump-before=fork", "fn=work\n0 4"),
            part(8, 1, "--dump-after=gatebench_workload", "fn=child\n0 8"),
            part(8, 2, "Program termination", "fn=child\n0 16"),
            part(7, 3, "--dump-after=gatebench_workload", "fn=work\n0 32"),
        ]);
        assert_eq!(executed.whole.values().sum::<u64>(), 63);
        assert_eq!(executed.workload, Some([("child".into(), 24), ("work".into(), 36)].into()));
        assert_eq!(join(vec![part(7, 1, "--dump-before=fork", "fn=a\n0 1")]).workload, None);
    }
}
