//! Choosing a tool's profiler.

use anyhow::{Result, ensure};

use super::record::{backend, cprofile, heap, perf, py_spy};
use super::recording::Recording;
use super::request::{Missing, Request, View};
use super::save::save;
use crate::store::ProfileRecord;
use crate::tools::Profiler;

/// Samples a tool with its profiler, and writes the flamegraph and the exports.
///
/// Whatever the tool or the profiler does gives a record, if only one that says what is `missing`.
pub fn take(request: &Request) -> Result<ProfileRecord> {
    Ok(take_view(request, View::default())?.0)
}

/// Like [`take`], for any view. In the record of a heap, a "sample" is a byte. Unless the profile
/// is `missing`, its recording comes too.
pub fn take_view(request: &Request, view: View) -> Result<(ProfileRecord, Option<Recording>)> {
    let mut kept = None;
    let record = request.record(|| {
        let recording = match request.tool.profiler() {
            Profiler::None => return Err(Missing("its entry turns profiling off".into()).into()),
            _ if view.heap => heap::profile(request)?,
            Profiler::Pprof => backend::profile(request)?,
            Profiler::Perf => perf::profile(request, view.lines)?,
            Profiler::PySpy => py_spy::profile(request)?,
        };
        let nothing = if view.heap { "saw no allocation" } else { "took no samples" };
        ensure!(recording.weight() > 0, Missing(format!("{} {nothing}", recording.profiler)));
        save(kept.insert(recording), view, request)
    })?;
    Ok((record, kept))
}

/// Like [`take`], but times every call of a Python tool with cProfile. That gives the hottest
/// functions, native ones too, and no files. A "sample" is then a millisecond.
pub fn take_cprofile(request: &Request) -> Result<ProfileRecord> {
    request.record(|| cprofile::profile(request))
}
