//! The measurements that repeat the published comparison, most valuable first.
//!
//! At full size a slow tool takes half an hour, so nothing is run twice, and nothing is started
//! that would only run into a limit.

use std::path::Path;
use std::slice;

use anyhow::{Result, ensure};
use gatebench_corpora::Style;

use crate::corpus::Corpus;
use crate::measure::{Pace, Plan};
use crate::profile::{self, Request};
use crate::store::figures::{MEMORY, WALL};
use crate::store::{CorpusInfo, Reproduction, Results, Row, Sample, Status, Workload};
use crate::studies::forecast::{measure_within_limits, obstacle};
use crate::studies::profiles::take_profiles;
use crate::studies::sweep;
use crate::tools::Tool;

/// The pilot's largest size. Below it the generator's modules still grow with the file.
const PILOT_BYTES: u64 = 10_000_000;
/// One module of a large generated netlist.
const MODULE_BYTES: u64 = 2_000_000;
/// The share of each limit that the common size is chosen to use.
const HEADROOM: f64 = 0.75;
/// Tools that read faster than this take turns, for enough samples to give an interval.
const QUICK_SECONDS: f64 = 2.0;
const QUICK_RUNS: u32 = 7;
/// One sample of anything over five seconds.
const SLOW_PACE: Pace = Pace::Budget(0.5);
/// Tools that read faster than this go first, at every size.
const BRIEF_SECONDS: f64 = 60.0;
/// What all the default tools need for each byte of `--size`, on a 2-core server.
const SECONDS_PER_BYTE: f64 = 15e-6;
/// The same for the pilot and the profiles.
const FIXED_SECONDS: f64 = 240.0;

/// How long a reproduction of this size takes, before anything is known of the machine.
pub fn expected_seconds(size: u64) -> f64 {
    FIXED_SECONDS + size as f64 * SECONDS_PER_BYTE
}

pub struct Schedule<'a> {
    plan: Plan<'a>,
    /// Replaces the pace that each tool's speed would choose.
    pace: Option<Pace>,
    full: Corpus,
    relaid: Corpus,
    common: Corpus,
    /// What to profile: small, but as long as the full netlist's modules, which some costs depend on.
    one_module: Corpus,
}

impl<'a> Schedule<'a> {
    /// Measures a short sweep, and chooses the corpora from its projections.
    pub fn pilot(
        plan: Plan<'a>,
        size: u64,
        pace: Option<Pace>,
        results: &mut Results,
    ) -> Result<Self> {
        if let Some(parts) = &results.study.reproduction {
            let is_same = parts.full == sweep::name(size, false);
            ensure!(is_same, "to resume, give the same --size: the run is of {}", parts.full);
        }
        let top = PILOT_BYTES.min(size / 4);
        let pilot = Plan { pace: sweep::PACE, ..plan.clone() };
        for halvings in [2, 1, 0] {
            let corpus = sweep::corpus(top >> halvings, false)?;
            sweep::add_point(&corpus, results);
            measure(&pilot, &corpus, results)?;
        }
        // This shows what the layout costs a tool that cannot finish the full size.
        let small_relaid = relaid(top)?;
        sweep::add_point(&small_relaid, results);
        measure(&pilot, &small_relaid, results)?;
        let one_module = sweep::corpus(MODULE_BYTES.min(size / 5), true)?;
        sweep::add_point(&one_module, results);
        measure_within_limits(&pilot, &one_module, Workload::Parse, results)?;

        let (full, relaid) = (sweep::corpus(size, false)?, relaid(size)?);
        // Found now, it is shared with the common corpus if that is the same.
        full.reference()?;
        // A resumed run keeps its choice, whatever the projections say by now.
        let earlier = results
            .study
            .reproduction
            .as_ref()
            .and_then(|parts| results.corpus(parts.common.as_ref()?)?.generated.as_ref()?.size);
        let common_size =
            earlier.unwrap_or_else(|| common_size(&plan, &full.info, results).max(top));
        let common =
            if common_size < size { sweep::corpus(common_size, false)? } else { full.clone() };
        let name = |corpus: &Corpus| corpus.info.name.clone();
        results.study.reproduction = Some(Reproduction {
            full: name(&full),
            relaid: name(&relaid),
            common: Some(name(&common)),
        });
        // An empty plan stores the corpora, which the projections need.
        for corpora in [&full, &relaid, &common].map(slice::from_ref) {
            Plan { corpora, workloads: &[], ..plan.clone() }.measure(results)?;
        }
        Ok(Self { plan, pace, full, relaid, common, one_module })
    }

    /// Every tool by its sampling profiler, and pyverilog by cProfile too, as published.
    pub fn profile(&self, out: &Path, results: &mut Results) -> Result<()> {
        let (plan, corpus) = (&self.plan, &self.one_module);
        take_profiles(&Plan { corpora: slice::from_ref(corpus), ..plan.clone() }, results, out)?;
        let taken = results.profiles.iter().filter(|profile| profile.tool == "pyverilog").count();
        if let Some(tool) = plan.tools.iter().find(|tool| tool.name == "pyverilog")
            && taken == 1
        {
            let (site, limits, subfolder) = (&plan.site, &plan.limits, "");
            let request = Request {
                tool,
                corpus,
                site,
                limits,
                expected_seconds: None,
                repeat_seconds: Request::USUAL_REPEAT_SECONDS,
                out,
                subfolder,
            };
            results.profiles.push(profile::take_cprofile(&request)?);
        }
        Ok(())
    }

    /// The projected time of the processes that [`measure`](Self::measure) still has to run.
    pub fn seconds_left(&self, results: &Results) -> f64 {
        let mut total = 0.0;
        for (corpus, tools) in self.steps(results) {
            for tool in &tools {
                let mut has_read = false;
                for &workload in self.plan.workloads.iter().rev().filter(|&&w| tool.supports(w)) {
                    let is_blocked =
                        obstacle(results, &tool.name, &corpus.info, workload, &self.plan.limits)
                            .is_some();
                    if has_read
                        || is_blocked
                        || results.row(&tool.name, &corpus.info.name, workload).is_some()
                    {
                        continue;
                    }
                    has_read = workload == Workload::Write && !tool.is_ours();
                    let wall_seconds = results.projection(&tool.name, &corpus.info, workload, WALL);
                    let sample =
                        Sample { wall_seconds: wall_seconds.unwrap_or(0.0), ..Sample::default() };
                    let (pace, mut samples) = (self.pace_of(tool, corpus, results), Vec::new());
                    while pace.wants_more(&samples) {
                        total += sample.wall_seconds;
                        samples.push(sample.clone());
                    }
                }
            }
        }
        total
    }

    /// Calls `checkpoint` before each step, any of which may take half an hour.
    pub fn measure(
        &self,
        results: &mut Results,
        checkpoint: impl Fn(&Results) -> Result<()>,
    ) -> Result<()> {
        for (corpus, tools) in self.steps(results) {
            checkpoint(results)?;
            let pace = self.pace_of(&tools[0], corpus, results);
            measure(&Plan { tools: &tools, pace, ..self.plan.clone() }, corpus, results)?;
        }
        Ok(())
    }

    /// Each step is the tools that take turns on one corpus. Brief steps come first, and then the
    /// long ones on the common corpus, since the ratios and the best projections come from there.
    fn steps(&self, results: &Results) -> Vec<(&Corpus, Vec<Tool>)> {
        let mut corpora = vec![&self.common, &self.full, &self.relaid];
        corpora.dedup_by_key(|corpus| &corpus.info.name);
        let (mut brief, mut long) = (Vec::new(), Vec::new());
        for corpus in corpora {
            let time = |tool: &Tool| read_seconds(tool, corpus, results);
            let (quick, mut slow): (Vec<_>, Vec<_>) =
                self.plan.tools.iter().cloned().partition(|tool| time(tool) < QUICK_SECONDS);
            slow.sort_by(|a, b| time(a).total_cmp(&time(b)));
            brief.extend((!quick.is_empty()).then_some((corpus, quick)));
            for tool in slow {
                let steps = if time(&tool) < BRIEF_SECONDS { &mut brief } else { &mut long };
                steps.push((corpus, vec![tool]));
            }
        }
        [brief, long].concat()
    }

    fn pace_of(&self, tool: &Tool, corpus: &Corpus, results: &Results) -> Pace {
        let is_quick = read_seconds(tool, corpus, results) < QUICK_SECONDS;
        self.pace.unwrap_or(if is_quick { Pace::Runs(QUICK_RUNS) } else { SLOW_PACE })
    }
}

/// A tool with no projection has failed or is missing, which takes no time.
fn read_seconds(tool: &Tool, corpus: &Corpus, results: &Results) -> f64 {
    results.projection(&tool.name, &corpus.info, Workload::Parse, WALL).unwrap_or(0.0)
}

/// The design of `size` bytes in Design Compiler's layout, as yosys would write it.
fn relaid(size: u64) -> Result<Corpus> {
    let mut spec = sweep::spec(size, false).by_instances();
    spec.style = Style::Yosys;
    Corpus::generated(&format!("{}-as-yosys", sweep::name(size, false)), spec)
}

/// The largest size, in twentieths of the full one, at which every projection leaves headroom.
fn common_size(plan: &Plan, full: &CorpusInfo, results: &Results) -> u64 {
    let limits = [(WALL, plan.limits.timeout_seconds), (MEMORY, plan.limits.memory_bytes as f64)];
    let fits = |&bytes: &u64| {
        let corpus = CorpusInfo { bytes, ..full.clone() };
        plan.tools.iter().all(|tool| {
            let need = |workload, figure| results.projection(&tool.name, &corpus, workload, figure);
            let mut cases = plan.workloads.iter().flat_map(|&w| limits.map(|limit| (w, limit)));
            cases
                .all(|(workload, (figure, limit))| need(workload, figure) <= Some(limit * HEADROOM))
        })
    };
    let size = full.generated.as_ref().and_then(|generated| generated.size).unwrap_or(full.bytes);
    (1..=20).rev().map(|twentieths| size * twentieths / 20).find(fits).unwrap_or(0)
}

/// Writing goes first: an external tool must read before it writes, so that process gives both times.
fn measure(plan: &Plan, corpus: &Corpus, results: &mut Results) -> Result<()> {
    let name = &corpus.info.name;
    for &workload in plan.workloads.iter().filter(|&&workload| workload != Workload::Parse) {
        measure_within_limits(plan, corpus, workload, results)?;
    }
    let mut unread = Vec::new();
    for tool in plan.tools {
        let written = results.row(&tool.name, name, Workload::Write).filter(|_| !tool.is_ours());
        match written.and_then(reading_half) {
            Some(read) => {
                results.rows.retain(|row| row.key() != read.key());
                results.rows.push(read);
            }
            None => unread.push(tool.clone()),
        }
    }
    measure_within_limits(
        &Plan { tools: &unread, ..plan.clone() },
        corpus,
        Workload::Parse,
        results,
    )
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
