//! Runs two commits against each other, in interleaved pairs of fresh processes.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::builds::{Builds, Recipe};
use super::git::{Commit, Repository};
use super::pairs::Pairs;
use super::records::Case;
use crate::corpus::Corpus;
use crate::measure::{Outcome, Rota, Turn, sample_in_rounds, take_sample};
use crate::process::Failure;
use crate::store::{Counts, Limits, Sample, Workload};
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
    /// For one call of [`Workshop::sample`].
    pub budget: Duration,
    pub least_pairs: usize,
    pub profile: bool,
}

pub struct Workshop {
    pub settings: Settings,
    builds: Builds,
    /// Those of ours that are measured, which one worker serves.
    backends: BTreeSet<&'static str>,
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

impl Workshop {
    pub fn open(repository: Repository, settings: Settings) -> Result<Self> {
        let backends = settings.subjects.iter().filter_map(|subject| subject.tool.backend());
        Ok(Self { backends: backends.collect(), settings, builds: Builds::open(repository)? })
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
            None => Site { worker: built(Recipe::Worker(&self.backends))?, ..Site::default() },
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
        let start = Instant::now();
        let enough = |pairs: &Pairs| {
            pairs.len() >= *least_pairs && enough(pairs, start.elapsed() >= *budget)
        };
        let open = trials.iter_mut().collect();
        sample_in_rounds(&mut Pairing { open, enough, current: None }, limits)
    }
}

/// Each round is one pair, of the trial that has had the least time. A turn's id is its side.
struct Pairing<'a, 't, F> {
    open: Vec<&'t mut Trial<'a>>,
    enough: F,
    current: Option<Round>,
}

struct Round {
    /// Its place among the open trials.
    trial: usize,
    began: Instant,
    samples: [Option<Sample>; 2],
}

impl<'a, F: Fn(&Pairs) -> bool> Rota<'a> for Pairing<'a, '_, F> {
    fn next_round(&mut self) -> Vec<Turn<'a>> {
        if let Some(Round { trial, began, samples }) = self.current.take() {
            let trial = &mut self.open[trial];
            trial.spent += began.elapsed();
            if let [Some(base), Some(head)] = samples {
                trial.pairs.push([base, head]);
            }
        }
        while let Some(next) = (0..self.open.len()).min_by_key(|&index| self.open[index].spent) {
            let trial = &self.open[next];
            if trial.has_failed() || (self.enough)(&trial.pairs) {
                self.open.swap_remove(next);
                continue;
            }
            self.current =
                Some(Round { trial: next, began: Instant::now(), samples: [None, None] });
            let Subject { tool, corpus, workload } = trial.subject;
            let turn = |(id, site)| Turn { id, tool, corpus, workload: *workload, site };
            return trial.sites.clone().into_iter().enumerate().map(turn).collect();
        }
        Vec::new()
    }

    fn record(&mut self, turn: &Turn, outcome: Outcome) -> Result<()> {
        let round = self.current.as_mut().expect("a round has begun");
        match outcome {
            Ok(checked) => round.samples[turn.id] = Some(checked.sample),
            Err(failure) => self.open[round.trial].failures[turn.id] = Some(failure),
        }
        Ok(())
    }
}
