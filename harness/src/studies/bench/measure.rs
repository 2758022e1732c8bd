//! The measurements behind the speed goals of our backends.

use std::slice;
use std::time::Instant;

use anyhow::{Result, bail};
use gatebench_hand::Hand;
use gatebench_netlist::Options;
use gatebench_netlist::backend::serial_time;

use super::{BACKENDS, BenchCase, File, FileTime, Medians, PEERS};
use crate::corpus::Corpus;
use crate::measure::{Outcome, Pace, Plan, Schedule, Task, sample_in_rounds};
use crate::store::figures::{SECONDS, TEARDOWN, WALL};
use crate::store::{Limits, Results, Row, Workload};
use crate::studies::sweep;
use crate::support::terminal::say;
use crate::tools::{Site, Tool, Toolbox};

const TIMEOUT_SECONDS: f64 = 600.0;
/// `lalr` and `regex` take many seconds each, and are far from their goals' last per cent.
const SLOW_BACKEND_RUNS: u32 = 3;

pub fn goals(size: u64, runs: u32) -> Result<Medians> {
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
        cases.push(BenchCase::Md5sum(file));
        cases.extend([1, 2].map(|threads| BenchCase::Read(file, "hand", threads)));
    }
    cases.extend(BACKENDS.map(|backend| BenchCase::Read(File::Small, backend, 1)));
    cases.extend(BACKENDS[1..].iter().map(|backend| BenchCase::Read(File::Tree, backend, 1)));

    let toolbox = Toolbox::load(None)?;
    let measurement = |case| {
        let (tool, file, runs) = match case {
            BenchCase::Md5sum(file) => (md5sum()?, file, runs),
            BenchCase::Read(file, backend, threads) => {
                let runs = if backend == "hand" { runs } else { runs.min(SLOW_BACKEND_RUNS) };
                (toolbox.get(&format!("{backend}@{threads}"))?, file, runs)
            }
        };
        Ok(Measurement { tool, corpus: corpus(file), runs })
    };
    let rows = interleaved(&cases.iter().copied().map(measurement).collect::<Result<Vec<_>>>()?)?;
    let taken = || cases.iter().copied().zip(&rows);
    let medians = taken().filter_map(|(case, row)| Some((case, row.median(WALL)?)));
    let memory = [File::Tree, File::Flat].map(|file| {
        let own =
            taken().filter(|(case, _)| matches!(case, BenchCase::Read(f, "hand", _) if *f == file));
        let peak = own.flat_map(|(_, row)| &row.samples).map(|sample| sample.peak_rss_bytes).max();
        (peak.unwrap_or(0) as f64, corpus(file).info.bytes as f64)
    });

    let written = row("hand", &tree, Workload::Write, runs)?;
    if let Some(cause) = &written.cause {
        bail!("hand could not write {}: {cause}", tree.info.name);
    }
    let mut peers = Vec::new();
    for name in PEERS {
        let read = row(name, &tree, Workload::Parse, 1)?;
        read.cause.iter().for_each(|cause| say!("warning: {name}: {cause}"));
        peers.extend(read.median(SECONDS).map(|seconds| (name, seconds)));
    }
    Ok(Medians {
        cases: medians.collect(),
        memory,
        in_turn: [&tree, &flat].map(|corpus| in_turn(corpus, runs)),
        size_ratio: tree.info.bytes as f64 / small.info.bytes as f64,
        parse: written.median(|sample| sample.parse_seconds),
        teardown: written.median(TEARDOWN),
        write: written.median(SECONDS),
        peers,
    })
}

/// Times `hand` on each corpus.
pub fn files(corpora: &[Corpus], runs: u32) -> Result<Vec<FileTime<'_>>> {
    let times = corpora.iter().map(|corpus| {
        let read = row("hand", corpus, Workload::Parse, runs)?;
        let seconds = read.median(SECONDS).ok_or(read.cause.unwrap_or_default());
        let in_turn = in_turn(corpus, runs).map(|(in_turn, all)| in_turn / all);
        Ok(FileTime { name: &corpus.info.name, size: corpus.info.bytes, seconds, in_turn })
    });
    times.collect()
}

/// The seconds that `hand`, on one thread, spends under a lock or in turn, and those of the whole
/// parse: of the run whose share is the median. The reader counts them, so it runs in this process.
fn in_turn(corpus: &Corpus, runs: u32) -> Option<(f64, f64)> {
    let mut options = Options::default();
    options.threads = 1;
    let run = |_| {
        let (before, start) = (serial_time(), Instant::now());
        let _netlist = corpus.read(&Hand::default(), options.clone()).ok()?;
        Some(((serial_time() - before).as_secs_f64(), start.elapsed().as_secs_f64()))
    };
    let mut runs: Vec<_> = (0..runs).map(run).collect::<Option<_>>()?;
    runs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    runs.get(runs.len() / 2).copied()
}

pub(super) fn md5sum() -> Result<Tool> {
    Tool::command("md5sum", &["md5sum", "{input}"])
}

/// A tool that is to read a corpus so many times.
pub(super) struct Measurement<'a> {
    pub tool: Tool,
    pub corpus: &'a Corpus,
    pub runs: u32,
}

/// A row for each measurement. Hashing the corpora has warmed the page cache, so every round counts.
pub(super) fn interleaved(measurements: &[Measurement]) -> Result<Vec<Row>> {
    let blank = |it: &Measurement| Row::new(&it.tool.name, &it.corpus.info.name, Workload::Parse);
    let mut schedule =
        RoundRobin { measurements, rows: measurements.iter().map(blank).collect(), round: 0 };
    sample_in_rounds(&mut schedule, &Limits::with_timeout(TIMEOUT_SECONDS))?;
    Ok(schedule.rows)
}

struct RoundRobin<'a> {
    measurements: &'a [Measurement<'a>],
    rows: Vec<Row>,
    round: u32,
}

impl<'a> Schedule<'a> for RoundRobin<'a> {
    fn next_round(&mut self) -> Vec<(usize, Task<'a>)> {
        self.round += 1;
        let rounds =
            self.measurements.iter().map(|measurement| measurement.runs).max().unwrap_or(0);
        if self.round <= rounds {
            say!("Round {} of {rounds}", self.round);
        }
        let due = self.measurements.iter().enumerate().filter(|(_, it)| self.round <= it.runs);
        let task = |Measurement { tool, corpus, .. }: &'a Measurement| Task {
            tool,
            corpus,
            workload: Workload::Parse,
            site: Site::default(),
        };
        due.map(|(id, measurement)| (id, task(measurement))).collect()
    }

    fn record(&mut self, id: usize, task: &Task, outcome: Outcome) -> Result<()> {
        if let Err(failure) = &outcome {
            bail!("{} failed on {}: {}", task.tool.name, task.corpus.info.name, failure.cause);
        }
        self.rows[id].record(outcome);
        Ok(())
    }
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
