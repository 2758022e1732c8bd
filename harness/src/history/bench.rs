//! Runs two commits against each other, in interleaved pairs of fresh processes.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::builds::{Builds, Recipe};
use super::git::{Commit, Repository};
use super::pairs::Pairs;
use super::records::Case;
use crate::corpus::Corpus;
use crate::measure::take_sample;
use crate::process::Failure;
use crate::store::{Counts, Limits, Workload};
use crate::tools::{Site, Tool};

/// One tool, corpus and workload.
pub struct Subject {
    pub tool: Tool,
    pub corpus: Corpus,
    pub workload: Workload,
}

impl Subject {
    pub fn case(&self) -> Case {
        Case {
            tool: self.tool.name.clone(),
            corpus: self.corpus.info.name.clone(),
            workload: self.workload,
            corpus_hash: self.corpus.info.hash.clone(),
        }
    }
}

pub struct Settings {
    pub subjects: Vec<Subject>,
    pub limits: Limits,
    /// The least growth that counts, as a fraction.
    pub threshold: f64,
    /// For one call of [`Bench::sample`].
    pub budget: Duration,
    pub least_pairs: usize,
    pub profile: bool,
}

pub struct Bench {
    pub settings: Settings,
    builds: Builds,
}

/// One subject on two commits. Each array holds the base, then the head.
pub struct Trial<'a> {
    pub subject: &'a Subject,
    pub commits: [Commit; 2],
    pub sites: [Site; 2],
    pub pairs: Pairs,
    pub counts: [Counts; 2],
    /// One failure ends the trial and voids its samples.
    pub failures: [Option<Failure>; 2],
    spent: Duration,
}

impl Trial<'_> {
    pub fn has_failed(&self) -> bool {
        self.failures.iter().any(Option::is_some)
    }
}

impl Bench {
    pub fn open(repository: Repository, settings: Settings) -> Result<Self> {
        Ok(Self { settings, builds: Builds::open(repository)? })
    }

    pub fn repository(&self) -> &Repository {
        &self.builds.repository
    }

    pub fn working_tree(&self) -> Result<Commit> {
        self.builds.working_tree()
    }

    /// Builds the commit for this tool, unless that has been done.
    pub fn site(&self, tool: &Tool, commit: &Commit) -> Result<Site> {
        let built = |recipe| self.builds.get(commit, recipe).map(Some);
        Ok(match tool.entry() {
            None => Site { worker: built(Recipe::Workspace)?, ..Site::default() },
            Some(entry) => {
                let recipe = Recipe::Command(entry.build.as_deref().unwrap_or_default());
                Site { folder: built(recipe)?, ..Site::default() }
            }
        })
    }

    /// Builds both commits and warms each up, which also shows whether it works at all.
    pub fn trial<'a>(&self, subject: &'a Subject, commits: [&Commit; 2]) -> Result<Trial<'a>> {
        let Subject { tool, corpus, workload } = subject;
        let mut trial = Trial {
            subject,
            commits: commits.map(Commit::clone),
            sites: [self.site(tool, commits[0])?, self.site(tool, commits[1])?],
            pairs: Pairs::default(),
            counts: Default::default(),
            failures: Default::default(),
            spent: Duration::ZERO,
        };
        for (side, site) in trial.sites.iter_mut().enumerate() {
            match take_sample(tool, corpus, *workload, site, &self.settings.limits)? {
                Ok(checked) => trial.counts[side] = checked.counts,
                Err(failure) => trial.failures[side] = Some(failure),
            }
            // What it writes has now been read back once; from here on the disk would only be noise.
            site.discard_output = true;
        }
        Ok(trial)
    }

    /// Takes pairs until each trial has `enough`, which is also told whether the budget has run out.
    /// The trials that are still open share the time equally.
    pub fn sample(
        &self,
        trials: &mut [Trial],
        enough: impl Fn(&Pairs, bool) -> bool,
    ) -> Result<()> {
        let Settings { limits, budget, least_pairs, .. } = &self.settings;
        let (start, mut coin) = (Instant::now(), fastrand::Rng::new());
        let mut open: Vec<&mut Trial> = trials.iter_mut().collect();
        while let Some(next) = (0..open.len()).min_by_key(|&index| open[index].spent) {
            let trial = &mut *open[next];
            let overtime = start.elapsed() >= *budget;
            if trial.has_failed()
                || trial.pairs.len() >= *least_pairs && enough(&trial.pairs, overtime)
            {
                open.swap_remove(next);
                continue;
            }
            let (began, Subject { tool, corpus, workload }) = (Instant::now(), trial.subject);
            trial.pairs.take(&mut coin, |side| {
                let outcome = take_sample(tool, corpus, *workload, &trial.sites[side], limits)?;
                let outcome = outcome.map_err(|failure| trial.failures[side] = Some(failure));
                Ok(outcome.ok().map(|checked| checked.sample))
            })?;
            trial.spent += began.elapsed();
        }
        Ok(())
    }
}
