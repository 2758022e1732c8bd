//! A tool of several processes has a heap in each.

use std::fs;
use std::path::Path;

use anyhow::Result;
use gatebench_worker::profile::Trace;

/// Reads each process's `.json` file in `folder`, and keeps the largest heap. Their peaks need not
/// fall together, so a sum would overstate.
pub fn largest_process(
    folder: &Path,
    read: impl Fn(&Path) -> Result<Vec<Trace>>,
) -> Result<Vec<Trace>> {
    let mut heaps = Vec::new();
    for file in fs::read_dir(folder)? {
        let file = file?.path();
        if file.extension().is_some_and(|extension| extension == "json") {
            heaps.push(read(&file)?);
        }
    }
    let bytes = |traces: &Vec<Trace>| traces.iter().map(|trace| trace.weight).sum::<u64>();
    Ok(heaps.into_iter().max_by_key(bytes).unwrap_or_default())
}
