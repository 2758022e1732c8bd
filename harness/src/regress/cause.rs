//! What caused a change: the profiles of both sides, and their difference.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::pairs::Metric;
use super::trials::{Subject, Trial, Workshop};
use crate::profile::{self, Difference, Request, Side};
use crate::report::content::profiles;
use crate::report::document::{Block, Link};
use crate::store::Workload;
use crate::support::output;
use crate::support::terminal::say;

/// Only a cache: one that cannot be read is drawn again.
const FILE_NAME: &str = "difference.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Drawn(Difference),
    /// Why there are no flamegraphs.
    Missing(String),
}

/// Profiles both sides of a trial into `subfolder` of `out`.
pub fn draw(workshop: &Workshop, trial: &Trial, out: &Path, subfolder: &str) -> Result<Cause> {
    let cause = take(workshop, trial, out, subfolder)?;
    output::create_folder(&out.join(subfolder))?;
    output::write(&out.join(subfolder).join(FILE_NAME), serde_json::to_string(&cause)?)?;
    Ok(cause)
}

/// What [`draw`] left there, if anything.
pub fn load(out: &Path, subfolder: &str) -> Option<Cause> {
    serde_json::from_slice(&fs::read(out.join(subfolder).join(FILE_NAME)).ok()?).ok()
}

fn take(workshop: &Workshop, trial: &Trial, out: &Path, subfolder: &str) -> Result<Cause> {
    let Subject { tool, corpus, workload } = trial.subject;
    if *workload == Workload::Write {
        return Ok(Cause::Missing("profiles cover reading only".into()));
    }
    say!("Profiling {}", trial.subject.case());
    let mut sides = Vec::new();
    for (side, commit) in trial.commits.iter().enumerate() {
        let record = profile::take(&Request {
            tool,
            corpus,
            site: &trial.sites[side],
            limits: &workshop.settings.limits,
            expected_seconds: trial.pairs.median(Metric::Time, side),
            out,
            subfolder: &format!("{subfolder}/{}", commit.short()),
        })?;
        let Some(folded) = record.folded else {
            return Ok(Cause::Missing(record.missing.unwrap_or_default()));
        };
        sides.push(Side::load(commit.short(), &out.join(folded))?);
    }
    Ok(Cause::Drawn(profile::difference(&sides[0], &sides[1], out, subfolder)?))
}

impl Cause {
    /// The graph that shows what grew.
    pub fn flamegraph(&self) -> Option<String> {
        match self {
            Self::Drawn(difference) => Some(difference.after_svg.clone()),
            Self::Missing(_) => None,
        }
    }

    pub fn blocks(&self) -> Vec<Block> {
        let difference = match self {
            Self::Drawn(difference) => difference,
            Self::Missing(why) => return vec![Block::Text(format!("No flamegraphs: {why}"))],
        };
        let link = |text: &str, path: &str| Link { text: text.into(), path: path.into() };
        let graphs = vec![
            link("Differential flamegraph", &difference.after_svg),
            link("The same in the old shape, with removed code", &difference.before_svg),
        ];
        vec![profiles::growth(difference), Block::Links(graphs)]
    }
}
