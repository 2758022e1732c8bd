//! Choosing a tool's profiler.

use anyhow::{Result, ensure};

use super::request::{Missing, Request};
use super::{backend, cprofile, files, perf, py_spy};
use crate::store::ProfileRecord;
use crate::tools::Profiler;

/// Samples a tool with its profiler, and writes the flamegraph and the exports.
///
/// Whatever the tool or the profiler does gives a record, if only one that says what is `missing`.
pub fn take(request: &Request) -> Result<ProfileRecord> {
    request.record(|| {
        let (profiler, profile) = match request.tool.profiler() {
            Profiler::Pprof => ("pprof", backend::profile(request)?),
            Profiler::Perf => ("perf", perf::profile(request)?),
            Profiler::PySpy => ("py-spy", py_spy::profile(request)?),
            Profiler::None => return Err(Missing("its entry turns profiling off".into()).into()),
        };
        ensure!(profile.stacks.samples() > 0, Missing(format!("{profiler} took no samples")));
        files::save(&profile, profiler, request)
    })
}

/// Like [`take`], but times every call of a Python tool with cProfile. That gives the hottest
/// functions, native ones too, and no files. A "sample" is then a millisecond.
pub fn take_cprofile(request: &Request) -> Result<ProfileRecord> {
    request.record(|| cprofile::profile(request))
}
