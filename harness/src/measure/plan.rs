//! The measuring loop.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Pace, pace, take_sample};
use crate::corpus::Corpus;
use crate::process::interrupt;
use crate::store::{CorpusInfo, Limits, Results, Row, Status, Workload};
use crate::terminal::say;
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
        let mut run = Run { plan: self, results, progress, saved: Instant::now() };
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

struct Run<'a> {
    plan: &'a Plan<'a>,
    results: &'a mut Results,
    progress: ProgressBar,
    saved: Instant,
}

impl Run<'_> {
    fn measure_all(&mut self) -> Result<()> {
        self.results.unfinished = true;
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
                self.take_turns(corpus, workload)?;
                self.progress.inc(1);
            }
        }
        Ok(())
    }

    fn add_tool(&mut self, tool: &Tool) -> Result<()> {
        let info = tool.info();
        interrupt::check()?;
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
        let CorpusInfo { name, hash, options_hash, .. } = &corpus.info;
        match self.results.corpus(name) {
            Some(stored) => {
                ensure!(stored.hash == *hash, "`{name}` has changed since it was measured");
                ensure!(
                    stored.options_hash == *options_hash,
                    "`{name}` was measured with other -D or -I options"
                );
            }
            None => self.results.corpora.push(corpus.info.clone()),
        }
        Ok(())
    }

    /// One sample each, round after round, so that a slow spell of the machine hits all alike.
    fn take_turns(&mut self, corpus: &Corpus, workload: Workload) -> Result<()> {
        let plan = self.plan;
        let mut tools: Vec<&Tool> =
            plan.tools.iter().filter(|tool| tool.supports(workload)).collect();
        let mut first_round = true;
        loop {
            tools.retain(|tool| match self.row_index(tool, corpus, workload) {
                Some(index) => {
                    let row = &self.results.rows[index];
                    row.status == Status::Ok && plan.pace.wants_more(&row.samples)
                }
                None => true,
            });
            if tools.is_empty() {
                return Ok(());
            }
            for tool in &tools {
                self.take_turn(tool, corpus, workload, first_round)?;
            }
            // So that no tool always runs in the wake of the same other.
            fastrand::shuffle(&mut tools);
            first_round = false;
        }
    }

    fn take_turn(
        &mut self,
        tool: &Tool,
        corpus: &Corpus,
        workload: Workload,
        first: bool,
    ) -> Result<()> {
        let name = &corpus.info.name;
        let index = self.row_index(tool, corpus, workload);
        let number = index.map_or(0, |index| self.results.rows[index].samples.len()) + 1;
        self.progress
            .set_message(format!("{name}: {workload} with {}, sample {number}", tool.name));
        let take = || take_sample(tool, corpus, workload, &self.plan.site, &self.plan.limits);
        let mut outcome = take()?;
        if first && outcome.as_ref().is_ok_and(|checked| pace::is_warm_up(&checked.sample)) {
            outcome = take()?;
        }
        let index = index.unwrap_or_else(|| {
            self.results.rows.push(Row::new(&tool.name, name, workload));
            self.results.rows.len() - 1
        });
        self.results.rows[index].record(outcome);
        if first || self.saved.elapsed() > SAVE_INTERVAL {
            self.save()?;
        }
        Ok(())
    }

    fn row_index(&self, tool: &Tool, corpus: &Corpus, workload: Workload) -> Option<usize> {
        let key = (&*tool.name, &*corpus.info.name, workload);
        self.results.rows.iter().position(|row| row.key() == key)
    }

    fn save(&mut self) -> Result<()> {
        self.plan.save_to.map_or(Ok(()), |folder| self.results.save(folder))?;
        self.saved = Instant::now();
        Ok(())
    }
}
