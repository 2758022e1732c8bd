//! Counting the instructions of two commits: with what, how much of a run, and in which functions.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fmt};

use anyhow::{Result, ensure};
use gatebench_worker::sys::Instructions;
use serde::{Deserialize, Serialize};

use crate::measure::callgrind::{self, Executed, Functions};
use crate::measure::{Outcome, Task};
use crate::store::{Counts, Sample};
use crate::tools::Tool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Counter {
    Hardware,
    Valgrind,
    /// A user's tool reports a count of its own.
    Tool,
}

/// How counts were taken. Those of different methods are never compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Method {
    pub counter: Counter,
    /// Start-up and exit are left out.
    pub workload_alone: bool,
    pub arch: String,
    /// Of our backends, where they have variants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_variant: Option<String>,
}

impl Method {
    /// The best method for a tool whose two sides gave these samples.
    pub fn choose(tool: &Tool, samples: [&Sample; 2], force_valgrind: bool) -> Result<Self> {
        let reported = samples.iter().all(|sample| sample.instructions.is_some());
        let watched = samples.iter().all(|sample| sample.counters.contains_key("instructions"));
        let counter = match (force_valgrind, reported) {
            (false, true) if !tool.is_ours() => Counter::Tool,
            (false, true) if Instructions::are_counted() => Counter::Hardware,
            (false, false) if watched && Instructions::are_counted() => Counter::Hardware,
            _ => require_counter(true).map(|()| Counter::Valgrind)?,
        };
        Ok(Self::new(tool, counter, reported))
    }

    pub fn new(tool: &Tool, counter: Counter, workload_alone: bool) -> Self {
        let (arch, cpu_variant) = (env::consts::ARCH.to_owned(), cpu_variant(tool, counter));
        Self { counter, workload_alone, arch, cpu_variant }
    }

    /// The count that came with an ordinary run.
    pub fn count_in(&self, sample: &Sample) -> Option<u64> {
        match (self.counter, self.workload_alone) {
            (Counter::Valgrind, _) => None,
            (_, true) => sample.instructions,
            (_, false) => sample.counters.get("instructions").copied(),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (counter, cpu) = match self.counter {
            Counter::Hardware => ("the CPU's counters", "the same CPU"),
            Counter::Valgrind => ("valgrind", "the same emulated CPU, which has no AVX-512"),
            Counter::Tool => ("the tool itself", "the same CPU"),
        };
        let scope = if self.workload_alone { "the workload alone" } else { "whole processes" };
        write!(formatter, "counted by {counter} on {}, over {scope}; both sides ran ", self.arch)?;
        match &self.cpu_variant {
            Some(variant) => write!(formatter, "the CPU variant {variant}"),
            None => write!(formatter, "on {cpu}"),
        }
    }
}

/// The same task, with its runs counted into `folder`.
pub fn under_valgrind<'a>(mut task: Task<'a>, folder: &Path) -> Task<'a> {
    task.site.wrapper = callgrind::wrapper(task.tool, task.workload, folder);
    task.site.cpu = cpu_variant(task.tool, Counter::Valgrind);
    task
}

/// What a run under valgrind executed and what it reported, or else why it gives no count.
pub fn collect(outcome: Outcome, folder: &Path) -> Result<Result<(Executed, Counts), String>> {
    let executed = callgrind::collect(folder)?;
    Ok(match outcome {
        Err(failure) => Err(format!("it fails under valgrind ({failure})")),
        Ok(_) if executed.whole.is_empty() => Err("valgrind wrote no counts".into()),
        Ok(checked) => Ok((executed, checked.counts)),
    })
}

/// The variant that both sides of one of our backends are made to run.
fn cpu_variant(tool: &Tool, counter: Counter) -> Option<String> {
    let active = tool.is_ours().then(|| tool.info().cpu_variant)??;
    Some(if counter == Counter::Valgrind && active == "avx512" { "avx2".into() } else { active })
}

pub fn require_counter(valgrind_only: bool) -> Result<()> {
    ensure!(
        callgrind::is_installed() || !valgrind_only && Instructions::are_counted(),
        "cannot count instructions: valgrind is not on PATH, and no hardware counter is in use. \
         Install valgrind (`apt install valgrind`, `dnf install valgrind`, or without root \
         `micromamba install -c conda-forge valgrind`). Hardware counters need a machine that has \
         them, which most virtual ones do not, and `kernel.perf_event_paranoid` at 2 or less"
    );
    Ok(())
}

/// The counts of both sides: of the workload alone if both mark it, which is also returned.
pub fn comparable(runs: [Executed; 2]) -> ([Functions; 2], bool) {
    match runs {
        [Executed { workload: Some(base), .. }, Executed { workload: Some(head), .. }] => {
            ([base, head], true)
        }
        _ => (runs.map(|run| run.whole), false),
    }
}

/// A function's own instructions, without those of its callees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionChange {
    pub name: String,
    pub base: u64,
    pub head: u64,
}

/// Each function whose count differs, the largest difference first.
pub fn function_changes([base, head]: &[Functions; 2]) -> Vec<FunctionChange> {
    let names: BTreeSet<&String> = base.keys().chain(head.keys()).collect();
    let change = |name: &String| {
        let [base, head] = [base, head].map(|side| side.get(name).copied().unwrap_or(0));
        (base != head).then(|| FunctionChange { name: name.clone(), base, head })
    };
    let mut changes: Vec<_> = names.into_iter().filter_map(change).collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.head.abs_diff(change.base)));
    changes
}
