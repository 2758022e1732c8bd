//! Profiling one of our backends, in a child that may hang or crash without harm.

use std::fs;

use anyhow::{Context, Result, bail};
use gatebench_worker::profile::Profile;
use gatebench_worker::protocol;

use super::request::{Missing, Request};
use crate::process::{Failure, Invocation, run_limited};
use crate::store::{Limits, Status};
use crate::support::home;

const ATTEMPTS: usize = 3;

pub(super) fn profile(request: &Request) -> Result<Profile> {
    let scratch = home::scratch_folder()?;
    let result = scratch.path().join("profile.json");
    let job = request.tool.job(request.corpus).expect("only our backends use pprof");
    let worker = Invocation::of_worker(
        request.site.worker.as_deref(),
        &job,
        [protocol::flag("profile", &result)],
    );
    // A deadlock in the unwinder should not cost the whole time-out. No backend is as slow as 1 MB/s.
    let parse_seconds = request.expected_seconds.unwrap_or(request.corpus.info.bytes as f64 / 1e6);
    let timeout_seconds = request.limits.timeout_seconds.min((30.0 + 5.0 * parse_seconds).ceil());
    let limits = Limits { timeout_seconds, ..*request.limits };
    retry(|| Ok(Failure::of(&run_limited(&worker, &limits)?, &limits)))?;
    let profile = fs::read(&result).ok().and_then(|json| serde_json::from_slice(&json).ok());
    profile.context(Missing("the worker wrote no profile".into()))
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
