//! The heap of a Python tool, through memray.

use std::ffi::OsString;
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use gatebench_worker::profile::{Frame, Owner, Trace};
use serde::Deserialize;

use super::processes::largest_process;
use crate::process::Invocation;
use crate::profile::record::frames;
use crate::profile::record::probe::try_out;
use crate::profile::request::{Missing, Request};
use crate::support::home;
use crate::tools::python;

const SCRIPT: &str = include_str!("track_heap.py");

/// A function, its file and a line.
type Call = (String, String, i64);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum MemrayAnswer {
    /// Bytes, allocations, and the stack, innermost first.
    Sites(Vec<(u64, u64, Vec<Call>)>),
    /// The version of an interpreter that cannot import memray.
    Lacking(String),
}

pub fn profile(request: &Request, mut command: Invocation) -> Result<Vec<Trace>> {
    let scratch = home::scratch_folder()?;
    // Python runs a module of this name at its start, however the tool's command starts Python.
    fs::write(scratch.path().join("sitecustomize.py"), SCRIPT)?;
    let own =
        command.env.iter().rfind(|(name, _)| name == "PYTHONPATH").map(|(_, path)| path.clone());
    let mut path = OsString::from(scratch.path());
    let inherited =
        env::var_os("PYTHONPATH").filter(|_| !command.env_remove.contains(&"PYTHONPATH".into()));
    if let Some(rest) = own.or(inherited).filter(|rest| !rest.is_empty()) {
        path.extend([":".into(), rest]);
    }
    command.env.push(("PYTHONPATH".into(), path));
    command.env.push(("GATEBENCH_PYTHON".into(), python::interpreter().into()));
    request.run(&command)?;
    let traces = largest_process(scratch.path(), |file| {
        match serde_json::from_slice(&fs::read(file)?)? {
            MemrayAnswer::Sites(sites) => Ok(sites.into_iter().map(trace).collect()),
            MemrayAnswer::Lacking(version) => {
                check()?;
                bail!(Missing(format!(
                    "the tool's Python {version} has no memray; install it there with `pip install memray`"
                )))
            }
        }
    })?;
    ensure!(!traces.is_empty(), Missing("memray wrote no profile; Python must start without -E, -I or -S, and not end by `os._exit`".into()));
    Ok(traces)
}

/// Fails with the cause and the cure if memray cannot run here.
pub fn check() -> Result<()> {
    let failed = try_out([python::interpreter().into(), "-c".into(), "import memray".into()])?;
    ensure!(failed.is_none(), Missing("memray is not installed; run `gatebench setup`".into()));
    Ok(())
}

fn trace((weight, allocations, stack): (u64, u64, Vec<Call>)) -> Trace {
    let frames = stack.iter().rev().filter_map(|(function, file, line)| {
        frames::python(function, file, u32::try_from(*line).unwrap_or(0))
    });
    let mut frames: Vec<Frame> = frames.collect();
    let is_tracker = |frame: &Frame| frame.function.ends_with("(sitecustomize.py)");
    if frames.is_empty() || frames.iter().any(is_tracker) {
        frames = vec![Frame::new("[interpreter]", Owner::Library)];
    }
    Trace { frames, weight, allocations }
}
