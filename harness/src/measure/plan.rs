//! Filling a table of tools, corpora and workloads.

use std::io::{self, IsTerminal};
use std::mem;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Outcome, Pace, Schedule, Task, check_pins, pace, sample_in_rounds};
use crate::corpus::Corpus;
use crate::process::interrupt;
use crate::store::{Limits, Results, Row, Status, Workload};
use crate::support::terminal::say;
use crate::tools::{Site, Tool};

const SAVE_INTERVAL: Duration = Duration::from_millis(250);

/// What to measure, and how.
#[derive(Clone)]
pub struct Plan<'a> {
    pub tools: &'a [Tool],
    pub corpora: &'a [Corpus],
    pub workloads: &'a [Workload],
    pub pace: Pace,
    pub limits: Limits,
    pub site: Site,
    /// The folder in which results are saved as they come.
    pub save_to: Option<&'a Path>,
}

impl Plan<'_> {
    /// Adds the plan's rows to `results`. Rows that are there already are continued, so this both
    /// resumes a run and can be called with one plan after another. So it leaves the run marked
    /// as unfinished.
    pub fn measure(&self, results: &mut Results) -> Result<()> {
        let _deferral = interrupt::defer()?;
        let progress = ProgressBar::new((self.corpora.len() * self.workloads.len()) as u64)
            .with_style(ProgressStyle::with_template(
                "{spinner} [{elapsed}] {pos}/{len} {wide_msg}",
            )?);
        progress.enable_steady_tick(Duration::from_millis(500));
        let mut run = RunInProgress { plan: self, results, progress, saved: Instant::now() };
        self.tools.iter().try_for_each(|tool| run.add_tool(tool))?;
        self.corpora.iter().try_for_each(|corpus| run.add_corpus(corpus))?;
        run.results.limits = Some(self.limits);
        let measured = run.measure_all();
        run.progress.finish_and_clear();
        if measured.is_err() && run.results.rows.is_empty() {
            return measured;
        }
        measured.and(run.save())
    }
}

struct RunInProgress<'a> {
    plan: &'a Plan<'a>,
    results: &'a mut Results,
    progress: ProgressBar,
    saved: Instant,
}

impl RunInProgress<'_> {
    fn measure_all(&mut self) -> Result<()> {
        self.results.unfinished = true;
        let limits = self.plan.limits;
        for corpus in self.plan.corpora {
            self.progress.set_message(format!("{}: finding the reference", corpus.info.name));
            let counts = &corpus.reference()?.counts;
            let infos = self.results.corpora.iter_mut();
            infos
                .filter(|info| info.name == corpus.info.name)
                .for_each(|info| info.counts = counts.clone());
            for &workload in self.plan.workloads {
                if !io::stderr().is_terminal() {
                    say!("Measuring {workload} on {}", corpus.info.name);
                }
                let mut table = RowSchedule::new(self, corpus, workload);
                sample_in_rounds(&mut table, &limits)?;
                self.progress.inc(1);
            }
        }
        Ok(())
    }

    fn add_tool(&mut self, tool: &Tool) -> Result<()> {
        let info = tool.info();
        // A tool that was missing may have been installed since.
        let names =
            |corpus: &String| self.plan.corpora.iter().any(|ours| ours.info.name == *corpus);
        self.results.rows.retain(|row| {
            row.tool != tool.name || row.status != Status::Unavailable || !names(&row.corpus)
        });
        let sampled =
            self.results.rows.iter().any(|row| row.tool == tool.name && row.status == Status::Ok);
        match self.results.tools.iter_mut().find(|stored| stored.name == tool.name) {
            Some(stored) => {
                ensure!(
                    *stored == info || !sampled,
                    "`{}` has changed since it was measured",
                    tool.name
                );
                *stored = info;
            }
            None => self.results.tools.push(info),
        }
        Ok(())
    }

    fn add_corpus(&mut self, corpus: &Corpus) -> Result<()> {
        let info = corpus.info_with_includes()?;
        let name = &info.name;
        let Some(stored) = self.results.corpus(name) else {
            self.results.corpora.push(info);
            return Ok(());
        };
        ensure!(stored.hash == info.hash, "`{name}` has changed since it was measured");
        ensure!(
            stored.options_hash == info.options_hash,
            "`{name}` was measured with other -D or -I options"
        );
        ensure!(
            stored.includes_hash == info.includes_hash,
            "a file that `{name}` includes has changed since it was measured"
        );
        ensure!(
            stored.liberty_hash == info.liberty_hash,
            "`{name}` was measured with other Liberty files"
        );
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.plan.save_to.map_or(Ok(()), |folder| self.results.save(folder))?;
        self.saved = Instant::now();
        Ok(())
    }
}

/// The rows of one corpus and workload. A task's id is its tool's place in the plan.
struct RowSchedule<'a, 'r> {
    run: &'r mut RunInProgress<'a>,
    corpus: &'a Corpus,
    workload: Workload,
    /// Whether each tool has had a turn, if only its warm-up.
    warm: Vec<bool>,
    /// Whether each tool has had a turn that counted.
    started: Vec<bool>,
}

impl<'a, 'r> RowSchedule<'a, 'r> {
    fn new(run: &'r mut RunInProgress<'a>, corpus: &'a Corpus, workload: Workload) -> Self {
        let tools = run.plan.tools.len();
        Self { run, corpus, workload, warm: vec![false; tools], started: vec![false; tools] }
    }

    fn row(&self, tool: &Tool) -> Option<&Row> {
        self.run.results.row(&tool.name, &self.corpus.info.name, self.workload)
    }
}

impl<'a> Schedule<'a> for RowSchedule<'a, '_> {
    fn next_round(&mut self) -> Vec<(usize, Task<'a>)> {
        let (plan, corpus, workload) = (self.run.plan, self.corpus, self.workload);
        let wants_more = |row: &Row| row.status == Status::Ok && plan.pace.wants_more(&row.samples);
        let tools = plan.tools.iter().enumerate();
        let mut round: Vec<_> = tools
            .filter(|(_, tool)| tool.supports(workload) && self.row(tool).is_none_or(wants_more))
            .map(|(id, tool)| (id, Task { tool, corpus, workload, site: plan.site.clone() }))
            .collect();
        // First each tool runs alone, in the order given, which becomes that of the rows.
        match round.iter().position(|&(id, _)| !self.started[id]) {
            Some(newcomer) => vec![round.swap_remove(newcomer)],
            None => round,
        }
    }

    fn announce(&self, Task { tool, corpus, workload, .. }: &Task) {
        let number = self.row(tool).map_or(0, |row| row.samples.len()) + 1;
        let (corpus, tool) = (&corpus.info.name, &tool.name);
        self.run.progress.set_message(format!("{corpus}: {workload} with {tool}, sample {number}"));
    }

    fn record(&mut self, id: usize, task: &Task, mut outcome: Outcome) -> Result<()> {
        let is_cold = !mem::replace(&mut self.warm[id], true);
        let is_brief = outcome.as_ref().is_ok_and(|checked| pace::is_warm_up(&checked.sample));
        if is_cold && is_brief && self.run.plan.pace != Pace::Once {
            return Ok(());
        }
        let Task { tool, corpus, workload, .. } = *task;
        let is_only_a_point = self.run.results.study.sweep.contains(&corpus.info.name);
        if self.row(tool).is_none() && !is_only_a_point {
            self.run.progress.set_message(format!("{}: checking {}", corpus.info.name, tool.name));
            outcome = check_pins(outcome, task, &self.run.plan.limits)?;
        }
        let blank = Row::new(&tool.name, &corpus.info.name, workload);
        let rows = &mut self.run.results.rows;
        let index = rows.iter().position(|row| row.key() == blank.key()).unwrap_or_else(|| {
            rows.push(blank);
            rows.len() - 1
        });
        rows[index].record(outcome);
        rows[index].given = tool.given(corpus)?;
        let is_first = !mem::replace(&mut self.started[id], true);
        if is_first || self.run.saved.elapsed() > SAVE_INTERVAL {
            self.run.save()?;
        }
        Ok(())
    }
}
