//! The measurements that repeat the published comparison, the quickest first.
//!
//! At full size a slow tool takes many minutes. So it runs once there, its pins are checked on a
//! small netlist, and nothing is started that would only run into a limit.

use std::path::Path;
use std::slice;

use anyhow::{Result, ensure};
use gatebench_corpora::Style;

use super::published::PUBLISHED;
use crate::corpus::Corpus;
use crate::measure::{Pace, Plan};
use crate::profile::{self, Request};
use crate::store::figures::{Curve, MEMORY, SECONDS, WALL};
use crate::store::{Depth, Reproduction, Results, Row, Sample, Status, Workload};
use crate::studies::forecast::{expected, measure_within_limits, obstacle};
use crate::studies::profiles::take_profiles;
use crate::studies::sweep;
use crate::tools::{Site, Tool};

/// The size that every tool reads and writes. Below it the generator's modules still grow with the file.
const COMMON_BYTES: u64 = 10_000_000;
/// One module of a large generated netlist.
const MODULE_BYTES: u64 = 2_000_000;
/// The share of each limit that a reduced size is chosen to use.
const HEADROOM: f64 = 0.9;
/// Peers that read faster than this take turns with our backends, and have their pins checked.
const QUICK_SECONDS: f64 = 5.0;
/// Enough samples to give an interval.
const QUICK_PACE: Pace = Pace::Runs(7);
/// One sample of anything over five seconds.
const SLOW_PACE: Pace = Pace::Budget(0.5);
/// Writing a large netlist is left out if it takes longer.
const BRIEF_SECONDS: f64 = 60.0;

/// How much to measure.
pub struct Coverage<'a> {
    pub size: u64,
    /// The tools that go on beyond the common size.
    pub tools: &'a [Tool],
    /// Replaces the pace that each tool's speed would choose.
    pub pace: Option<Pace>,
    /// Slower published tools also run at a reduced size, and every tool on the full design in
    /// yosys's layout.
    pub thorough: bool,
}

pub struct Timetable<'a> {
    plan: Plan<'a>,
    steps: Vec<Stage>,
    common: Corpus,
    /// What to profile: small, but as long as the full netlist's modules, which some costs depend on.
    one_module: Corpus,
}

/// Tools that take turns on one corpus.
struct Stage {
    corpus: Corpus,
    tools: Vec<Tool>,
    /// Of reading.
    pace: Pace,
    /// That of the other workloads, if they are measured.
    writes: Option<Pace>,
    /// A slow peer is timed in the process that writes, or else is checked only by counts.
    is_slow: bool,
    /// Roughly how long its tools run.
    seconds: f64,
}

impl<'a> Timetable<'a> {
    /// Measures a short sweep up to the common size, and plans the rest from it.
    pub fn pilot(plan: Plan<'a>, scope: &Coverage<'a>, results: &mut Results) -> Result<Self> {
        let size = scope.size;
        let mut parts = results.study.reproduction.clone().unwrap_or_default();
        let is_same = parts.full.is_empty() || parts.full == sweep::name(size, false);
        ensure!(is_same, "to resume, give the same --size: the run is of {}", parts.full);
        let small = COMMON_BYTES.min(size / 4);
        let one_module = sweep::corpus(MODULE_BYTES.min(size / 5), true)?;
        let pilot = Plan { tools: scope.tools, pace: sweep::PACE, ..plan.clone() };
        let points = [sweep::corpus(small / 4, false)?, sweep::corpus(small / 2, false)?];
        for corpus in points.iter().chain([&relaid(small)?, &one_module]) {
            sweep::add_point(corpus, results);
            measure_within_limits(&pilot, corpus, Workload::Parse, results)?;
        }

        let common = sweep::corpus(small, false)?;
        (parts.full, parts.relaid) = (sweep::name(size, false), relaid_name(size));
        parts.common = Some(common.info.name.clone());
        results.study.reproduction = Some(parts.clone());
        let all = Plan { pace: scope.pace.unwrap_or(sweep::PACE), ..plan.clone() };
        let unread = write(&all, &common, true, results)?;
        measure_within_limits(&Plan { tools: &unread, ..all }, &common, Workload::Parse, results)?;

        let plan = Plan { tools: scope.tools, ..plan };
        let mut schedule = Self { plan, steps: Vec::new(), common, one_module };
        schedule.add_steps(scope, &mut parts, results)?;
        results.study.reproduction = Some(parts);
        // An empty plan stores a corpus, which the report and a resumed run need.
        for step in &schedule.steps {
            let corpora = slice::from_ref(&step.corpus);
            Plan { corpora, workloads: &[], ..schedule.plan.clone() }.measure(results)?;
        }
        Ok(schedule)
    }

    fn add_steps(
        &mut self,
        scope: &Coverage,
        parts: &mut Reproduction,
        results: &Results,
    ) -> Result<()> {
        let full = &sweep::corpus(scope.size, false)?;
        // In proportion to the common size. A tool that failed there takes no time.
        let seconds = |tool: &Tool, workload, corpus: &Corpus| {
            let time = results.median(&tool.name, &self.common.info.name, workload, SECONDS);
            time.unwrap_or(0.0) * corpus.info.bytes as f64 / self.common.info.bytes as f64
        };
        let read = |tool: &Tool| seconds(tool, Workload::Parse, full);
        let is_slow = |tool: &Tool| !tool.is_ours() && read(tool) >= QUICK_SECONDS;
        let step = |corpus: &Corpus, tools: Vec<Tool>, pace, may_write: bool| {
            let is_brief = |tool| seconds(tool, Workload::Write, corpus) < BRIEF_SECONDS;
            let runs = if pace == QUICK_PACE { 10.0 } else { 1.0 };
            Stage {
                corpus: corpus.clone(),
                pace: scope.pace.unwrap_or(pace),
                writes: (may_write && tools.iter().all(is_brief))
                    .then(|| scope.pace.unwrap_or(SLOW_PACE)),
                is_slow: tools.iter().any(is_slow),
                seconds: tools
                    .iter()
                    .map(|tool| runs * seconds(tool, Workload::Parse, corpus))
                    .sum(),
                tools,
            }
        };
        let (slow, quick): (Vec<_>, Vec<_>) = scope.tools.iter().cloned().partition(is_slow);
        let mut steps = vec![step(full, quick, QUICK_PACE, true)];
        steps.extend(slow.into_iter().map(|tool| step(full, vec![tool], SLOW_PACE, true)));
        let (stopped, able): (Vec<_>, Vec<_>) =
            scope.tools.iter().partition(|tool| self.is_stopped(tool, full, results));
        if scope.thorough {
            let relaid = relaid(scope.size)?;
            let read = |tool: &Tool| step(&relaid, vec![tool.clone()], SLOW_PACE, false);
            steps.extend(able.into_iter().map(read));
        }
        for tool in stopped {
            // A resumed run keeps its choice, whatever the projections say by now.
            let earlier =
                || results.corpus(parts.reduced.get(&tool.name)?)?.generated.as_ref()?.size;
            let Some(size) = earlier().or_else(|| self.largest_fit(tool, scope.size, results))
            else {
                continue;
            };
            let corpus = sweep::corpus(size, false)?;
            parts.reduced.insert(tool.name.clone(), corpus.info.name.clone());
            steps.push(step(&corpus, vec![tool.clone()], SLOW_PACE, true));
            // A finding on two tools needs both at one size.
            let is_compared = |other: &&Tool| {
                [tool, other].iter().all(|it| PUBLISHED.tool(&it.name).is_some())
                    && other.name != tool.name
                    && other.missing().is_none()
                    && (scope.thorough || read(other) < read(tool))
            };
            let others = scope.tools.iter().filter(is_compared);
            steps.extend(others.map(|other| step(&corpus, vec![other.clone()], SLOW_PACE, false)));
        }
        steps[1..].sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        self.steps = steps;
        Ok(())
    }

    fn is_stopped(&self, tool: &Tool, corpus: &Corpus, results: &Results) -> bool {
        obstacle(results, &tool.name, &corpus.info, Workload::Parse, &self.plan.limits).is_some()
    }

    /// The largest size, in twentieths of `size`, at which a read is expected to leave headroom.
    fn largest_fit(&self, tool: &Tool, size: u64, results: &Results) -> Option<u64> {
        let (shape, limits) = (&self.common.info, self.plan.limits);
        results.median(&tool.name, &shape.name, Workload::Parse, SECONDS)?;
        let curve = Curve { results, tool: &tool.name, workload: Workload::Parse, shape };
        let limits = [(WALL, limits.timeout_seconds), (MEMORY, limits.memory_bytes as f64)];
        let fits = |&bytes: &u64| {
            limits
                .iter()
                .all(|&(figure, limit)| expected(curve, figure, bytes) <= Some(limit * HEADROOM))
        };
        let sizes = (1..20).rev().map(|twentieths| size * twentieths / 20);
        sizes.take_while(|&bytes| bytes > COMMON_BYTES.min(size / 4)).find(fits)
    }

    /// Every tool by its sampling profiler, and pyverilog by cProfile too, as published.
    pub fn profile(&self, out: &Path, results: &mut Results) -> Result<()> {
        let (plan, corpus) = (&self.plan, &self.one_module);
        take_profiles(&Plan { corpora: slice::from_ref(corpus), ..plan.clone() }, results, out)?;
        let taken = results.profiles.iter().filter(|profile| profile.tool == "pyverilog").count();
        if let Some(tool) = plan.tools.iter().find(|tool| tool.name == "pyverilog")
            && taken == 1
        {
            let request = Request::new(tool, corpus, &plan.site, &plan.limits, out);
            results.profiles.push(profile::take_cprofile(&request)?);
        }
        Ok(())
    }

    /// Calls `checkpoint` before each step, with roughly the seconds for which tools have yet to run.
    pub fn measure(
        &self,
        results: &mut Results,
        checkpoint: impl Fn(&Results, f64) -> Result<()>,
    ) -> Result<()> {
        for (index, step) in self.steps.iter().enumerate() {
            let left = self.steps[index..].iter().filter(|step| self.is_to_run(step, results));
            checkpoint(results, left.map(|step| step.seconds).sum())?;
            self.take(step, results)?;
        }
        Ok(())
    }

    fn is_to_run(&self, Stage { corpus, tools, .. }: &Stage, results: &Results) -> bool {
        let has_read =
            |tool: &Tool| results.row(&tool.name, &corpus.info.name, Workload::Parse).is_some();
        tools.iter().any(|tool| !has_read(tool) && !self.is_stopped(tool, corpus, results))
    }

    fn take(&self, step: &Stage, results: &mut Results) -> Result<()> {
        let (corpus, plan) = (&step.corpus, Plan { tools: &step.tools, ..self.plan.clone() });
        let unread = match step.writes {
            Some(pace) => write(&Plan { pace, ..plan.clone() }, corpus, step.is_slow, results)?,
            None => step.tools.clone(),
        };
        let site = Site { discard_output: step.is_slow, ..plan.site.clone() };
        let plan = Plan { tools: &unread, pace: step.pace, site, ..plan };
        measure_within_limits(&plan, corpus, Workload::Parse, results)?;
        for tool in unread.iter().filter(|_| step.is_slow) {
            let small = results.row(&tool.name, &self.common.info.name, Workload::Parse);
            let size =
                small.filter(|row| row.checked == Depth::Pins).map(|_| self.common.info.bytes);
            let key = (&*tool.name, &*corpus.info.name, Workload::Parse);
            for row in results.rows.iter_mut().filter(|row| row.key() == key) {
                row.pins_checked_at = size.filter(|_| row.status == Status::Ok);
            }
        }
        Ok(())
    }
}

/// The design of `size` bytes in Design Compiler's layout, as yosys would write it.
fn relaid(size: u64) -> Result<Corpus> {
    let mut spec = sweep::spec(size, false).by_instances();
    spec.style = Style::Yosys;
    Corpus::generated(&relaid_name(size), spec)
}

fn relaid_name(size: u64) -> String {
    format!("{}-as-yosys", sweep::name(size, false))
}

/// Measures every workload but reading, and returns the tools that have yet to read. A peer must read
/// before it writes, so if `may_share`, that process gives both times.
fn write(
    plan: &Plan,
    corpus: &Corpus,
    may_share: bool,
    results: &mut Results,
) -> Result<Vec<Tool>> {
    for &workload in plan.workloads.iter().filter(|&&workload| workload != Workload::Parse) {
        measure_within_limits(plan, corpus, workload, results)?;
    }
    let mut unread = Vec::new();
    for tool in plan.tools {
        let written = results.row(&tool.name, &corpus.info.name, Workload::Write);
        match written.filter(|_| may_share && !tool.is_ours()).and_then(reading_half) {
            Some(read) => {
                results.rows.retain(|row| row.key() != read.key());
                results.rows.push(read);
            }
            None => unread.push(tool.clone()),
        }
    }
    Ok(unread)
}

/// The `parse` row within a `write` row, if the tool finished and timed its reading.
fn reading_half(written: &Row) -> Option<Row> {
    let half = |sample: &Sample| {
        let wall_seconds = sample.wall_seconds - sample.seconds;
        Some(Sample {
            seconds: sample.parse_seconds?,
            wall_seconds,
            queued_seconds: sample
                .queued_seconds
                .map(|all| all * wall_seconds / sample.wall_seconds),
            load: sample.load,
            peak_rss_bytes: sample.peak_rss_bytes,
            startup_seconds: sample.startup_seconds,
            parse_seconds: sample.parse_seconds,
            teardown_seconds: sample.teardown_seconds,
            ..Sample::default()
        })
    };
    let samples = written.samples.iter().map(half).collect::<Option<Vec<_>>>()?;
    let read = Row { workload: Workload::Parse, from_write: true, samples, ..written.clone() };
    (written.status == Status::Ok).then_some(read)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_gives_a_read_only_if_it_finished_and_timed_one() {
        let mut written = Row::new("t", "c", Workload::Write);
        written.samples = vec![Sample { seconds: 5.0, wall_seconds: 9.0, ..Sample::default() }];
        assert_eq!(reading_half(&written), None);
        written.samples[0].parse_seconds = Some(3.0);
        let read = reading_half(&written).unwrap();
        assert_eq!((read.seconds(), read.median(WALL)), (vec![3.0], Some(4.0)));
        assert_eq!(reading_half(&Row { status: Status::Wrong, ..written }), None);
    }
}
