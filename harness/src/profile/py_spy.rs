//! Sampling a Python tool with py-spy.

use std::fs;

use anyhow::{Context, Result};

use super::external::{rate, repeat, tidy, words};
use super::stacks::Stacks;
use super::{Missing, Profile, Request, names};
use crate::tools::setup;
use crate::{home, worker};

/// py-spy stops the interpreter for each sample, and cannot keep up with much more.
const MOST_HZ: f64 = 251.0;

pub(super) fn profile(request: &Request) -> Result<Profile> {
    let py_spy = setup::installed("py-spy").or_else(|| which::which("py-spy").ok());
    let py_spy =
        py_spy.context(Missing("py-spy is not installed; run `gatebench setup`".into()))?;
    let scratch = home::scratch_folder()?;
    let folded = scratch.path().join("folded");
    let rate = rate(request, MOST_HZ);
    let options = [worker::flag("rate", rate.to_string()), worker::flag("output", &folded)];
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
