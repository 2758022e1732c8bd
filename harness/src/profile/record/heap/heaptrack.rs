//! The heap of a native tool, through heaptrack.
//!
//! Its library and its interpreter are used directly. Its own script opens a window where it can,
//! and waits for ever on a tool that is linked statically.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gatebench_worker::profile::{Frame, Peak, Trace};

use crate::process::Invocation;
use crate::profile::record::external::words;
use crate::profile::record::frames;
use crate::profile::request::{Missing, Request};
use crate::support::home;

/// The data's format since heaptrack 1.3.
const FORMAT: u64 = 3;
/// Pipes the tool's allocations into the interpreter, and exits as the tool does.
const PIPELINE: &str = r#"scratch=$0 interpreter=$1 preload=$2; shift 2
{ { LD_PRELOAD="$preload${LD_PRELOAD:+:$LD_PRELOAD}" DUMP_HEAPTRACK_OUTPUT=/dev/fd/3 "$@" 3>&1 >&4
    echo $? >"$scratch/status"
  } | DEBUGINFOD_URLS= "$interpreter" >"$scratch/data" 2>/dev/null || exit
} 4>&1
read -r status <"$scratch/status"; exit "$status""#;

pub struct Heaptrack {
    preload: PathBuf,
    interpreter: PathBuf,
}

pub fn find() -> Result<Heaptrack> {
    let script = which::which("heaptrack")
        .context(Missing("heaptrack is not installed (Debian and EPEL: heaptrack)".into()))?;
    let prefix = fs::canonicalize(script)?.with_file_name("..");
    let part = |name: &str| {
        let folders = [
            "lib/heaptrack",
            "lib64/heaptrack",
            "lib/heaptrack/libexec",
            "lib64/heaptrack/libexec",
            "libexec/heaptrack",
            "libexec",
        ];
        let found =
            folders.iter().map(|folder| prefix.join(folder).join(name)).find(|path| path.exists());
        found.with_context(|| Missing(format!("heaptrack lacks its {name}; install it again")))
    };
    Ok(Heaptrack {
        preload: part("libheaptrack_preload.so")?,
        interpreter: part("heaptrack_interpret")?,
    })
}

impl Heaptrack {
    pub fn profile(&self, request: &Request, mut command: Invocation) -> Result<Vec<Trace>> {
        let scratch = home::scratch_folder()?;
        let paths = [scratch.path(), &self.interpreter, &self.preload].map(Into::into);
        command.argv.splice(..0, words("sh".as_ref(), ["-c", PIPELINE], paths));
        request.run(&command)?;
        let traces = read(BufReader::new(File::open(scratch.path().join("data"))?))?;
        ensure!(!traces.is_empty(), Missing("heaptrack saw no allocation; the tool may be linked statically, or have an allocator of its own".into()));
        Ok(traces)
    }
}

/// The tables in heaptrack's data. Its lines refer to strings, addresses and stacks from 1, with 0
/// for none.
#[derive(Default)]
struct HeaptrackTables {
    strings: Vec<String>,
    /// A module, and then a function, file and line for each frame, innermost first.
    addresses: Vec<Vec<u64>>,
    /// An address, and the stack that called it.
    stacks: Vec<(u64, u64)>,
    /// A size, and the stack that asked for it. These count from 0.
    requests: Vec<(u64, u64)>,
    peak: Peak,
}

fn read(mut text: impl BufRead) -> Result<Vec<Trace>> {
    let (mut data, mut line) = (HeaptrackTables::default(), Vec::new());
    while text.read_until(b'\n', &mut line)? > 0 {
        let entered = data.enter(String::from_utf8_lossy(&line).trim_end_matches('\n'));
        entered.context(Missing(
            "heaptrack's data is in a format that is not known; version 1.3 or later is needed"
                .into(),
        ))?;
        line.clear();
    }
    let traces = data.peak.sites().map(|(stack, held)| Trace {
        frames: data.frames(stack as u64),
        weight: held.bytes,
        allocations: held.allocations,
    });
    Ok(traces.collect())
}

impl HeaptrackTables {
    fn enter(&mut self, line: &str) -> Option<()> {
        let (kind, rest) = line.split_once(' ').unwrap_or_default();
        let mut numbers = rest.split(' ').map_while(|number| u64::from_str_radix(number, 16).ok());
        match kind {
            "v" => numbers.nth(1).filter(|&format| format == FORMAT).map(drop)?,
            "s" => self.strings.push(rest.split_once(' ')?.1.to_owned()),
            "i" => self.addresses.push(numbers.skip(1).collect()),
            "t" | "a" => {
                let is_known = |&stack: &u64| stack <= self.stacks.len() as u64;
                let entry = (numbers.next()?, numbers.next().filter(is_known)?);
                let table = if kind == "t" { &mut self.stacks } else { &mut self.requests };
                table.push(entry);
            }
            "+" | "-" => {
                let &(bytes, stack) = self.requests.get(numbers.next()? as usize)?;
                let change = if kind == "+" { Peak::allocate } else { Peak::free };
                change(&mut self.peak, stack as usize, bytes);
            }
            _ => {}
        }
        Some(())
    }

    fn frames(&self, mut stack: u64) -> Vec<Frame> {
        let string = |number: Option<&u64>| numbered(&self.strings, *number?).map(String::as_str);
        let mut frames = Vec::new();
        while let Some(&(address, caller)) = numbered(&self.stacks, stack) {
            let numbers = numbered(&self.addresses, address).map_or(&[][..], Vec::as_slice);
            let module = string(numbers.first()).unwrap_or("unknown");
            let mut functions = numbers.get(1..).unwrap_or_default().chunks(3).peekable();
            if functions.peek().is_none() {
                frames.push(frames::native(None, module, None));
            }
            while let Some(function) = functions.next() {
                let line = function.get(2).map(|&line| line as u32).filter(|&line| line > 0);
                let place = string(function.get(1)).map(str::to_owned).zip(line);
                frames.push(Frame {
                    inlined: functions.peek().is_some(),
                    ..frames::native(string(function.first()), module, place)
                });
            }
            stack = caller;
        }
        frames.reverse();
        frames
    }
}

fn numbered<T>(table: &[T], number: u64) -> Option<&T> {
    table.get((number as usize).checked_sub(1)?)
}
