//! `gatebench setup`

use std::process::ExitCode;

use anyhow::Result;

use crate::support::terminal::say;
use crate::tools::setup;

/// Install the pinned external tools into a private folder, without root
#[derive(clap::Args)]
#[command(after_help = "Example:\n  GATEBENCH_HOME=/scratch/gatebench gatebench setup")]
pub struct Args {}

pub fn run(_: Args) -> Result<ExitCode> {
    say!("The external tools are in {}", setup::install()?.display());
    Ok(ExitCode::SUCCESS)
}
