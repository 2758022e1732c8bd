//! `gatebench completions`

use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

use crate::support::output;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(gatebench completions bash)")]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args, mut commands: clap::Command) -> Result<ExitCode> {
    // clap_complete panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut commands, "gatebench", &mut script);
    output::print(script)?;
    Ok(ExitCode::SUCCESS)
}
