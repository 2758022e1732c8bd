//! Profiling one of our backends, in a child that may hang or crash without harm.

use std::fs;

use anyhow::{Context, Result, bail};
use gatebench_worker::profile::{Frame, Profile, Trace};
use gatebench_worker::protocol;
use serde::de::DeserializeOwned;

use crate::process::{Failure, Invocation, run_checked};
use crate::profile::recording::{Extent, Recording};
use crate::profile::request::{Missing, Request};
use crate::store::{Limits, Status};
use crate::support::{home, sys};

const ATTEMPTS: usize = 3;

pub fn profile(request: &Request) -> Result<Recording> {
    // A deadlock in the unwinder should not cost the whole time-out. No backend is as slow as 1 MB/s.
    let parse_seconds = request.expected_seconds.unwrap_or(request.corpus.info.bytes as f64 / 1e6);
    let timeout_seconds = request.limits.timeout_seconds.min((30.0 + 5.0 * parse_seconds).ceil());
    let Profile { traces, seconds, parses } =
        ask(request, "profile", &Limits { timeout_seconds, ..*request.limits })?;
    Ok(recording(request, "pprof", traces, Extent::Time { seconds, parses }))
}

pub fn heap(request: &Request, extent: Extent) -> Result<Recording> {
    let mut traces: Vec<Trace> = ask(request, "heap", request.limits)?;
    // What the worker allocates for itself is not the backend's.
    traces.retain(|trace| trace.frames.iter().any(Frame::is_own));
    Ok(recording(request, "our allocator", traces, extent))
}

/// A recording of a worker, without the frames that lead to its parse: those differ between commits.
fn recording(
    request: &Request,
    profiler: &'static str,
    mut traces: Vec<Trace>,
    extent: Extent,
) -> Recording {
    let is_reader = |frame: &Frame| !frame.is_own() && frame.function.ends_with("::Reader::parse");
    for Trace { frames, .. } in &mut traces {
        let reader = frames.iter().position(is_reader).unwrap_or(0);
        let first_own = frames[reader..].iter().position(|frame| frame.is_own() && !frame.inlined);
        frames.drain(..reader + first_own.unwrap_or(0));
    }
    let worker = request.site.worker.clone().unwrap_or_else(sys::own_executable);
    let built = fs::metadata(worker).and_then(|file| file.modified()).ok();
    Recording { built, ..Recording::new(profiler, traces, extent) }
}

/// What the worker writes into the file that `flag` names.
fn ask<T: DeserializeOwned>(request: &Request, flag: &str, limits: &Limits) -> Result<T> {
    let scratch = home::scratch_folder()?;
    let result = scratch.path().join("profile.json");
    let job = request.tool.job(request.corpus).expect("it is one of our backends");
    let task = [protocol::flag(flag, &result)];
    let worker = Invocation::of_worker(request.site.worker.as_deref(), &job, task);
    retry(|| Ok(run_checked(&worker, limits)?.err()))?;
    let written = fs::read(&result).ok().and_then(|json| serde_json::from_slice(&json).ok());
    written.context(Missing("the worker wrote no profile".into()))
}

/// Sampling can cause a hang or a crash. Any other failure would only happen again.
fn retry(mut attempt: impl FnMut() -> Result<Option<Failure>>) -> Result<()> {
    let mut attempts = 1;
    while let Some(failure) = attempt()? {
        if attempts == ATTEMPTS || !matches!(failure.status, Status::Timeout | Status::Crashed) {
            bail!(Missing(failure.cause));
        }
        attempts += 1;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn succeeds_after(failures: &[Status]) -> bool {
        let mut failures = failures.iter().map(|&status| Failure::new(status, "cause"));
        retry(|| Ok(failures.next())).is_ok()
    }

    #[test]
    fn only_hangs_and_crashes_are_tried_again_and_not_for_ever() {
        assert!(succeeds_after(&[Status::Timeout, Status::Crashed]));
        assert!(!succeeds_after(&[Status::Crashed; ATTEMPTS]));
        assert!(!succeeds_after(&[Status::Refused]));
    }
}
