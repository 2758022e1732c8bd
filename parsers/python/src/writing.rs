//! Writes files so that an interruption leaves no draft, and replaces nothing after the call.

use crate::background::{self, Stop};
use crate::errors::Failure;
use gatebench_netlist::Drafts;
use pyo3::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{fs, io};

/// Learns the path of each draft before it is made.
pub type Announce<'a> = &'a mut dyn FnMut(&Path) -> io::Result<()>;

/// `draft` works on a thread of its own. Only the caller's thread puts its files in their places.
pub fn write(
    py: Python<'_>,
    target: &Path,
    draft: impl FnOnce(&Path, Stop, Announce<'_>) -> io::Result<Drafts> + Send + 'static,
) -> PyResult<Vec<PathBuf>> {
    let deferral = py.import("gatebench._signals")?.call_method0("Deferral")?;
    let ((announcer, announced), shown) = (mpsc::channel(), target.to_owned());
    let drafts = background::run(py, move |stop| {
        let announce =
            &mut |path: &Path| announcer.send(std::path::absolute(path)?).map_err(io::Error::other);
        draft(&shown, stop, announce).map_err(|error| Failure::of_writing(&shown, error))
    });
    let written = drafts.and_then(|drafts| {
        py.check_signals()?;
        Ok(drafts.commit().map_err(|error| Failure::of_writing(target, error))?)
    });
    if written.is_err() {
        // The work may still be under way, but can announce no more drafts.
        announced.try_iter().for_each(|draft| drop(fs::remove_file(draft)));
    }
    drop(announced);
    deferral.call_method0("end")?;
    written
}
