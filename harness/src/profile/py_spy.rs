//! Sampling a Python tool with py-spy.

use std::fs;

use anyhow::{Context, Result};
use gatebench_worker::profile::{Profile, Stacks, names};
use gatebench_worker::protocol;

use super::external::{rate, repeat, tidy, words};
use super::request::{Missing, Request};
use crate::support::home;
use crate::tools::setup;

/// py-spy stops the interpreter for each sample, and cannot keep up with much more.
const MOST_HZ: f64 = 251.0;

pub(super) fn profile(request: &Request) -> Result<Profile> {
    let py_spy = setup::installed("py-spy").or_else(|| which::which("py-spy").ok());
    let py_spy =
        py_spy.context(Missing("py-spy is not installed; run `gatebench setup`".into()))?;
    let scratch = home::scratch_folder()?;
    let folded = scratch.path().join("folded");
    let rate = rate(request, MOST_HZ);
    let options = [protocol::flag("rate", rate.to_string()), protocol::flag("output", &folded)];
    repeat(
        request,
        rate,
        &words(&py_spy, ["record", "--format=raw", "--nolineno"], options),
        |_| {
            let text = fs::read(&folded).context(Missing("py-spy wrote no profile".into()))?;
            Ok(tidy(
                &Stacks::parse(&String::from_utf8_lossy(&text))?,
                names::python,
                request.root(),
            ))
        },
    )
}
