//! `gatebench track`

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::commit_args::{CommitArgs, SHORT_BUDGET};
use super::history::REPORTS;
use crate::regress::build::{Commit, Repository};
use crate::regress::history::{records, track};
use crate::regress::judge::Metric;
use crate::store::Machine;
use crate::support::errors::UsageError;
use crate::support::output;
use crate::support::units::several;

/// Record each commit of a range, along first parents, in the history
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatebench track HEAD~10..HEAD && gatebench history\n  gatebench track --only v1.0,v1.1,HEAD --metric time,instructions",
    mut_arg("out", |arg| arg.help("The folder that holds `history` [default: reports]")),
    mut_arg("growth_to", |arg| arg.hide(true)),
    mut_arg("growth_if_readable", |arg| arg.hide(true))
)]
pub struct Args {
    /// Commits as git names them: `A..B`, or `B` for all up to B
    #[arg(required_unless_present = "only")]
    range: Option<String>,
    /// Just these commits, in place of a range
    #[arg(long, value_delimiter = ',', value_name = "A,B", conflicts_with = "range")]
    only: Vec<String>,
    /// Also measure commits that are recorded, gaps included
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    shared: CommitArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        !args.shared.metric.contains(&Metric::Growth),
        UsageError("the history does not keep growth; `compare` and `bisect` judge it".into())
    );
    let runner = args.shared.runner(SHORT_BUDGET)?;
    let commits = commits(&args, runner.repository())?;
    let reports = args.shared.measure.out.unwrap_or(REPORTS.into());
    let machine = Machine::current();
    let recorded = track::record(&runner, commits, args.again, &machine, &reports)?;
    if runner.settings.profile {
        track::explain_steps(&runner, &machine, &reports)?;
    }
    let commits = several(recorded as u64, "commit");
    let folder = records::folder(&reports);
    output::print(format!("Recorded {commits} in {}\n", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Oldest first.
fn commits(args: &Args, repository: &Repository) -> Result<Vec<Commit>> {
    if let Some(range) = &args.range {
        let commits = repository.first_parents(range)?;
        ensure!(!commits.is_empty(), "`{range}` holds no commits");
        return Ok(commits);
    }
    let mut ordered = BTreeMap::new();
    for name in &args.only {
        let commit = repository.commit(name)?;
        ordered.insert((repository.depth(&commit)?, commit.hash.clone()), commit);
    }
    Ok(ordered.into_values().collect())
}
