//! The heap profiler that fits a tool.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use gatebench_worker::profile::Trace;
use gatebench_worker::protocol::{self, Answer};

use super::{dhat, heaptrack, memray};
use crate::process::Invocation;
use crate::profile::record::backend;
use crate::profile::recording::{Extent, Recording};
use crate::profile::request::{Missing, Request};
use crate::store::Workload;
use crate::tools::Profiler;

/// Programs that only start the one that matters.
const WRAPPERS: [&str; 10] =
    ["bash", "csh", "dash", "env", "ksh", "nice", "sh", "taskset", "tcsh", "zsh"];

pub fn profile(request: &Request) -> Result<Recording> {
    // Every heap profiler takes memory of its own, so the peak comes from a run without one.
    let alone = request.run_alone()?;
    let answer: Option<Answer> = protocol::last_answer(&alone.stdout).ok().flatten();
    let peak_rss_bytes =
        answer.and_then(|answer| answer.peak_rss_bytes).unwrap_or(alone.usage.peak_rss_bytes);
    let extent = Extent::Heap { peak_rss_bytes };

    if request.tool.is_ours() {
        return backend::heap(request, extent);
    }
    let prepared = request.tool.prepare(request.corpus, Workload::Parse, request.site)?;
    let command = prepared.invocation.clone();
    let (profiler, traces) = match request.tool.profiler() {
        Profiler::PySpy => ("memray", memray::profile(request, command)?),
        _ => native(request, command)?,
    };
    Ok(Recording::new(profiler, traces, extent))
}

/// heaptrack is many times faster, but sees only the first process.
fn native(request: &Request, command: Invocation) -> Result<(&'static str, Vec<Trace>)> {
    let is_wrapped = is_wrapped(&command);
    match (heaptrack::find(), dhat::find()) {
        (Ok(heaptrack), _) if !is_wrapped => {
            Ok(("heaptrack", heaptrack.profile(request, command)?))
        }
        (_, Ok(valgrind)) => Ok(("valgrind", dhat::profile(&valgrind, request, command)?)),
        (_, Err(why)) if is_wrapped => bail!(Missing(format!(
            "a script starts the tool, and only valgrind can follow that, but {why}"
        ))),
        (Err(why), Err(nor)) => bail!(Missing(format!("{why}, and {nor}. Either would do"))),
        (Ok(_), Err(why)) => Err(why),
    }
}

fn is_wrapped(command: &Invocation) -> bool {
    let program = Path::new(&command.argv[0]);
    let folder = command.folder.as_deref().unwrap_or(Path::new("."));
    let file = which::which(program).ok().filter(|_| program.components().count() == 1);
    let mut start = [0; 2];
    let read = File::open(file.unwrap_or_else(|| folder.join(program)))
        .and_then(|mut file| file.read_exact(&mut start));
    (read.is_ok() && start == *b"#!") || WRAPPERS.iter().any(|wrapper| program.ends_with(wrapper))
}
