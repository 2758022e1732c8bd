//! `gatebench setup`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::support::terminal::say;
use crate::tools::setup;

/// Install the pinned external tools into a private folder, without root, or repair them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  GATEBENCH_HOME=/scratch/gatebench gatebench setup --python python3.12
  gatebench setup --save-wheels wheels    # on a machine with a network
  gatebench setup --wheels wheels         # on one without")]
pub struct Args {
    #[command(flatten)]
    sources: setup::Sources,
    /// Also put the packages into this folder, for --wheels on another machine
    #[arg(long, value_name = "DIR", conflicts_with = "wheels")]
    save_wheels: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    say!("The external tools are in {}", setup::install(&args.sources)?.display());
    if let Some(wheels) = &args.save_wheels {
        setup::save_wheels(wheels)?;
        say!("Their wheels are in {}", wheels.display());
    }
    Ok(ExitCode::SUCCESS)
}
