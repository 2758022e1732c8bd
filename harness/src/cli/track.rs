//! `gatebench track`

use std::process::ExitCode;

use anyhow::Result;

use super::commit_args::{CommitArgs, SHORT_BUDGET};
use super::history::REPORTS;
use crate::regress::{records, track};
use crate::store::Machine;
use crate::support::output;
use crate::support::units::several;

/// Record each commit of a range, along first parents, in the history
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench track HEAD~10..HEAD && gatebench history",
    mut_arg("out", |arg| arg.help("The folder that holds `history` [default: reports]"))
)]
pub struct Args {
    /// Commits as git names them: `A..B`, or `B` for all up to B
    range: String,
    /// Also measure commits that are recorded, gaps included
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    shared: CommitArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let workshop = args.shared.workshop(SHORT_BUDGET)?;
    let reports = args.shared.measure.out.unwrap_or(REPORTS.into());
    let machine = Machine::current();
    let recorded = track::record(&workshop, &args.range, args.again, &machine, &reports)?;
    if workshop.settings.profile {
        track::explain_steps(&workshop, &machine, &reports)?;
    }
    let commits = several(recorded as u64, "commit");
    let folder = records::folder(&reports);
    output::print(format!("Recorded {commits} in {}\n", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}
