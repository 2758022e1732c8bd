//! What the profilers that sample a tool from outside have in common.

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use gatebench_worker::profile::ENOUGH_SAMPLES;
use gatebench_worker::protocol::{self, Answer};

use crate::profile::recording::Extent;
use crate::profile::request::Request;
use crate::store::Workload;

/// A slow tool is sampled at a lower rate, for about this many samples: perf stores 64 kB for each.
const PLENTY_OF_SAMPLES: f64 = 2000.0;

/// What one run of the tool gave.
pub struct Round {
    pub samples: u64,
    /// The tool's own time for what was sampled, if it has one.
    pub seconds: Option<f64>,
}

/// Runs the tool under `profiler` until there are enough samples. `collect` reads those of one run.
pub fn repeat(
    request: &Request,
    rate: f64,
    profiler: &[OsString],
    mut collect: impl FnMut(Option<Answer>) -> Result<Round>,
) -> Result<Extent> {
    let (start, mut samples, mut seconds, mut parses) = (Instant::now(), 0, 0.0, 0);
    while samples < ENOUGH_SAMPLES
        && (parses == 0 || start.elapsed().as_secs_f64() < request.repeat_seconds)
    {
        let mut prepared = request.tool.prepare(request.corpus, Workload::Parse, request.site)?;
        prepared.invocation.argv.splice(..0, profiler.iter().cloned().chain(["--".into()]));
        let finished = request.run(&prepared.invocation)?;
        let round = collect(protocol::last_answer(&finished.stdout).ok().flatten())?;
        samples += round.samples;
        // The process's own times include the profiler's, so without a timed parse the rate is trusted.
        seconds += round.seconds.unwrap_or(round.samples as f64 / rate);
        parses += 1;
    }
    Ok(Extent::Time { seconds, parses })
}

pub fn rate(request: &Request, most_hz: f64) -> f64 {
    // With no measurement to go by, assume a reader as slow as yosys.
    let seconds = request.expected_seconds.unwrap_or(request.corpus.info.bytes as f64 / 1.5e6);
    (PLENTY_OF_SAMPLES / seconds).clamp(1.0, most_hz).round()
}

pub fn words<'a>(
    program: &Path,
    plain: impl IntoIterator<Item = &'a str>,
    flags: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    std::iter::once(program.into()).chain(plain.into_iter().map(Into::into)).chain(flags).collect()
}
