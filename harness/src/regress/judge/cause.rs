//! What caused a change, from the evidence that fits its measure.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::counting::FunctionChange;
use super::metric::Metric;
use super::runner::Runner;
use super::subject::Benchmark;
use super::trial::Trial;
use crate::profile::{self, ProfileDifference, ProfileSide, Request, View};
use crate::store::figures::{CPU, SECONDS};
use crate::store::{Sample, Workload, migrate};
use crate::support::output;
use crate::support::terminal::say;

/// Only a cache: one that cannot be read is drawn again.
const FILE_NAME: &str = "difference.json";
/// Starting and reaping a process leave about this much unaccounted for.
const LEAST_SLEEP_SECONDS: f64 = 0.0005;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Causes {
    #[serde(rename = "cause", skip_serializing_if = "Option::is_none")]
    pub time: Option<Graphs>,
    #[serde(rename = "heap_cause", skip_serializing_if = "Option::is_none")]
    pub heap: Option<Graphs>,
    /// The seconds that each side neither ran nor waited for a CPU, if that is what grew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_seconds: Option<[f64; 2]>,
    /// The seconds of each side's process that lie outside the tool's own clock, if those changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outside_seconds: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub functions: Option<Vec<FunctionChange>>,
    /// Why a count has no functions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_functions: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Graphs {
    Drawn(ProfileDifference),
    /// Why there are none.
    Missing(String),
}

impl Causes {
    /// Explains each of `metrics`. Flamegraphs need a `place`: a folder, and a subfolder of it.
    pub fn find(
        runner: &Runner,
        trial: &mut Trial,
        metrics: &[Metric],
        place: Option<(&Path, &str)>,
    ) -> Result<Self> {
        let place = place.filter(|_| runner.settings.profile);
        let mut causes = Self::default();
        // Whoever allocates more often also runs more instructions, and a heap at its peak may not show it.
        let allocates = metrics.contains(&Metric::Allocations) && runner.settings.profile;
        if allocates || metrics.contains(&Metric::Instructions) {
            runner.count_functions(trial)?;
            causes.functions = trial.functions.clone();
            let why = || "only a run under valgrind gives each function's count".to_owned();
            causes.no_functions = causes.functions.is_none().then(why);
        }
        if metrics.contains(&Metric::Growth) {
            causes.functions = trial.functions.clone();
        }
        if metrics.contains(&Metric::Process) && !metrics.contains(&Metric::Time) {
            causes.outside_seconds =
                trial.pairs.medians(|it| Some(it.process_seconds() - it.seconds));
        }
        if metrics.contains(&Metric::Time) {
            causes.idle_seconds = grown_idleness(trial);
            causes.time =
                place.map(|place| draw(runner, trial, View::default(), place)).transpose()?;
        }
        if let Some((out, subfolder)) = place.filter(|_| metrics.contains(&Metric::Memory)) {
            let view = View { heap: true, ..View::default() };
            causes.heap = Some(draw(runner, trial, view, (out, &format!("{subfolder}/heap")))?);
        }
        Ok(causes)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        output::create_folder(folder)?;
        output::write(&folder.join(FILE_NAME), serde_json::to_string(self)?)
    }

    /// What [`Self::save`] left there, if anything.
    pub fn load(folder: &Path) -> Option<Self> {
        migrate::parse(&fs::read_to_string(folder.join(FILE_NAME)).ok()?, migrate::causes).ok()
    }

    /// The graph that shows what grew.
    pub fn flamegraph(&self) -> Option<String> {
        [&self.time, &self.heap].into_iter().find_map(|graphs| match graphs {
            Some(Graphs::Drawn(difference)) => Some(difference.after_svg.clone()),
            _ => None,
        })
    }

    /// Whether another try, with more tools installed, could tell no more.
    pub fn is_complete(&self) -> bool {
        self.flamegraph().is_some() || self.functions.is_some()
    }
}

/// Sleep is blamed if it explains half of the growth in three pairs of four, and CPU time does not.
fn grown_idleness(trial: &Trial) -> Option<[f64; 2]> {
    let idle = |s: &Sample| Some((s.wall_seconds - s.cpu_seconds? - s.queued_seconds?).max(0.0));
    let (time, cpu) = (trial.pairs.change(Metric::Time, 0.0, 1.0)?, trial.pairs.medians(CPU)?);
    let half = (time.head - time.base) / 2.0;
    let pairs = &trial.pairs.samples;
    let growths = pairs.iter().filter_map(|[base, head]| Some(idle(head)? - idle(base)?));
    let explained = growths.filter(|&growth| growth > half.max(LEAST_SLEEP_SECONDS)).count();
    let is_sleep = half > 0.0 && 4 * explained >= 3 * pairs.len() && cpu[1] - cpu[0] < half;
    trial.pairs.medians(idle).filter(|_| is_sleep)
}

fn draw(
    runner: &Runner,
    trial: &Trial,
    view: View,
    (out, subfolder): (&Path, &str),
) -> Result<Graphs> {
    let Benchmark { tool, corpus, workload, .. } = trial.subject;
    if *workload == Workload::Write {
        return Ok(Graphs::Missing("profiles cover reading only".into()));
    }
    say!("Profiling {}", trial.subject.case());
    let mut sides = Vec::new();
    for (side, commit) in trial.commits.iter().enumerate() {
        let request = Request {
            expected_seconds: trial.pairs.medians(SECONDS).map(|seconds| seconds[side]),
            subfolder: &format!("{subfolder}/{}", commit.short()),
            ..Request::new(tool, corpus, &trial.sites[side], &runner.settings.limits, out)
        };
        let (record, ..) = profile::take_view(&request, view)?;
        let Some(folded) = record.folded else {
            return Ok(Graphs::Missing(record.missing.unwrap_or_default()));
        };
        sides.push(ProfileSide::load(commit.short(), &out.join(folded))?);
    }
    Ok(Graphs::Drawn(profile::difference(&sides[0], &sides[1], out, subfolder)?))
}
