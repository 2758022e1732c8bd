//! The measurements behind the speed goals of our backends.

use std::ffi::OsString;
use std::slice;

use anyhow::{Result, bail, ensure};

use super::{BACKENDS, Case, File, FileTime, Measured};
use crate::corpus::Corpus;
use crate::measure::{Pace, Plan, sweep};
use crate::process::{Failure, Invocation, Usage, run_limited};
use crate::store::figures::{SECONDS, TEARDOWN};
use crate::store::{Counts, Limits, Results, Row, Workload};
use crate::terminal::say;
use crate::tools::{Site, Toolbox};
use crate::{stats, sys};

const TIMEOUT_SECONDS: f64 = 600.0;
/// `lalr` and `regex` take many seconds each, and are far from their goals' last per cent.
const SLOW_BACKEND_RUNS: u32 = 3;

pub fn goals(size: u64, runs: u32) -> Result<Measured> {
    say!("Preparing the netlists");
    let (tree, flat) = (sweep::corpus(size, false)?, sweep::corpus(size, true)?);
    let small = sweep::corpus(size / 10, false)?;
    let corpus = |file| match file {
        File::Tree => &tree,
        File::Flat => &flat,
        File::Small => &small,
    };
    let mut cases = Vec::new();
    for file in [File::Tree, File::Flat] {
        cases.extend([
            Case::Md5sum(file),
            Case::Stats(file, "hand", 1),
            Case::Stats(file, "hand", 2),
        ]);
    }
    cases.extend(BACKENDS.map(|backend| Case::Stats(File::Small, backend, 1)));
    cases.extend(BACKENDS[1..].iter().map(|backend| Case::Stats(File::Tree, backend, 1)));

    // Hashing the corpora has just warmed the page cache, so every round counts.
    let mut usages = vec![Vec::new(); cases.len()];
    for round in 0..runs {
        say!("Round {} of {runs}", round + 1);
        for (&case, usages) in cases.iter().zip(&mut usages) {
            let (Case::Md5sum(file) | Case::Stats(file, ..)) = case;
            let is_slow = matches!(case, Case::Stats(_, backend, _) if backend != "hand");
            if !is_slow || round < SLOW_BACKEND_RUNS {
                usages.push(whole_process(case, corpus(file))?);
            }
        }
    }
    let taken = || cases.iter().copied().zip(&usages);
    let medians = taken().filter_map(|(case, usages)| {
        let times: Vec<f64> = usages.iter().map(|usage| usage.wall_seconds).collect();
        Some((case, stats::median(&times)?))
    });
    let memory = [File::Tree, File::Flat].map(|file| {
        let own =
            taken().filter(|(case, _)| matches!(case, Case::Stats(f, "hand", _) if *f == file));
        let peak = own.flat_map(|(_, usages)| usages).map(|usage| usage.peak_rss_bytes).max();
        (peak.unwrap_or(0) as f64, corpus(file).info.bytes as f64)
    });

    let written = row("hand", &tree, Workload::Write, runs)?;
    if let Some(cause) = &written.cause {
        bail!("hand could not write {}: {cause}", tree.info.name);
    }
    let peer = |name| -> Result<Option<f64>> {
        let read = row(name, &tree, Workload::Parse, 1)?;
        read.cause.iter().for_each(|cause| say!("warning: {name}: {cause}"));
        Ok(read.median(SECONDS))
    };
    Ok(Measured {
        cases: medians.collect(),
        memory,
        size_ratio: tree.info.bytes as f64 / small.info.bytes as f64,
        parse: written.median(|sample| sample.parse_seconds),
        teardown: written.median(TEARDOWN),
        write: written.median(SECONDS),
        slang: peer("slang")?,
        opensta: peer("opensta")?,
    })
}

/// Times `hand` on each corpus.
pub fn files(corpora: &[Corpus], runs: u32) -> Result<Vec<FileTime<'_>>> {
    let times = corpora.iter().map(|corpus| {
        let read = row("hand", corpus, Workload::Parse, runs)?;
        let time = read.median(SECONDS).ok_or(read.cause.unwrap_or_default());
        Ok((corpus.info.name.as_str(), corpus.info.bytes, time))
    });
    times.collect()
}

/// Runs one case, and checks the counts that it prints.
fn whole_process(case: Case, corpus: &Corpus) -> Result<Usage> {
    let mut argv: Vec<OsString> = match case {
        Case::Md5sum(_) => vec!["md5sum".into()],
        Case::Stats(_, backend, threads) => {
            let words =
                ["stats", "--json", "--backend", backend, "--threads", &threads.to_string()];
            [sys::own_executable().into()].into_iter().chain(words.map(Into::into)).collect()
        }
    };
    argv.extend(corpus.files.iter().map(Into::into));
    let limits = Limits::with_timeout(TIMEOUT_SECONDS);
    let finished = run_limited(&Invocation::new(argv), &limits)?;
    let tool = if let Case::Stats(_, backend, _) = case { backend } else { "md5sum" };
    if let Some(failure) = Failure::of(&finished, &limits) {
        bail!("{tool} failed on {}: {}", corpus.info.name, failure.cause);
    }
    if let Case::Stats(..) = case {
        let counts: Counts = serde_json::from_str(&finished.stdout)?;
        let is_right =
            corpus.info.counts.iter().all(|(name, count)| counts.get(name) == Some(count));
        ensure!(is_right, "{tool} gave wrong counts for {}", corpus.info.name);
    }
    Ok(finished.usage)
}

/// For the figures that only a tool's own clock can give.
fn row(tool: &str, corpus: &Corpus, workload: Workload, runs: u32) -> Result<Row> {
    let mut results = Results::default();
    let plan = Plan {
        tools: &[Toolbox::load(None)?.get(tool)?],
        corpora: slice::from_ref(corpus),
        workloads: &[workload],
        pace: Pace::Runs(runs),
        limits: Limits::with_timeout(TIMEOUT_SECONDS),
        site: Site { discard_output: true, ..Site::default() },
        save_to: None,
    };
    plan.measure(&mut results)?;
    Ok(results.rows.remove(0))
}
