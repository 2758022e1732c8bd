//! Timing every call of a Python tool, which is how pyverilog's hottest functions were published.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::profile::request::{Missing, Request};
use crate::store::{HotFunction, ProfileRecord, Workload};
use crate::support::home;
use crate::tools::Profiler;

const SCRIPT: &str = include_str!("time_calls.py");

pub fn profile(request: &Request) -> Result<ProfileRecord> {
    ensure!(
        request.tool.profiler() == Profiler::PySpy,
        Missing("cProfile is for Python tools".into())
    );
    let scratch = home::scratch_folder()?;
    let result = scratch.path().join("functions.json");
    let mut prepared = request.tool.prepare(request.corpus, Workload::Parse, request.site)?;
    // Between the interpreter and its script.
    let root = request.root().unwrap_or_default();
    let wrapper = ["-c".into(), SCRIPT.into(), result.clone().into(), root.into()];
    prepared.invocation.argv.splice(1..1, wrapper);
    request.run(&prepared.invocation)?;
    let functions = fs::read(&result).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut hottest: Vec<HotFunction> =
        functions.context(Missing("cProfile gave no result".into()))?;
    // Rounding each function down can leave their sum short of the outermost one's total.
    let own = hottest.iter().map(|function| function.self_samples).sum();
    let samples = hottest.iter().map(|function| function.total_samples).fold(own, u64::max);
    ensure!(samples > 0, Missing("the parse was too short for cProfile".into()));
    hottest.truncate(ProfileRecord::HOTTEST_KEPT);
    Ok(ProfileRecord {
        profiler: ProfileRecord::CPROFILE.into(),
        samples,
        rate_hz: 1000.0,
        parses: 1,
        hottest,
        ..ProfileRecord::default()
    })
}
