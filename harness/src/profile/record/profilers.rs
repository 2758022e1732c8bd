//! Which profilers can run on this machine.

use anyhow::Result;

use super::heap::{dhat, heaptrack, memray};
use super::{addr2line, perf, py_spy};
use crate::support::errors::Interrupted;

#[derive(serde::Serialize)]
pub struct Availability {
    pub name: &'static str,
    /// What it is used for.
    pub purpose: &'static str,
    /// Why it cannot run, and the cure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

/// Tries each sampler on a program that does nothing, and looks for the other profilers.
pub fn profilers() -> Result<Vec<Availability>> {
    let checked = [
        ("pprof", "time of our backends", Ok(())),
        ("perf", "time of native tools", perf::check()),
        ("addr2line", "lines of native tools", addr2line::program().map(drop)),
        ("py-spy", "time and lines of Python tools", py_spy::check()),
        ("heaptrack", "heap of native tools", heaptrack::find().map(drop)),
        ("valgrind", "heap of native tools behind a script", dhat::find().map(drop)),
        ("memray", "heap of Python tools", memray::check()),
    ];
    let availability = |(name, purpose, checked): (_, _, Result<()>)| {
        let missing = match checked {
            Err(error) if error.is::<Interrupted>() => return Err(error),
            checked => checked.err().map(|why| format!("{why:#}")),
        };
        Ok(Availability { name, purpose, missing })
    };
    checked.into_iter().map(availability).collect()
}
