//! `gatebench bench`

use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use super::measure_args::size;
use crate::corpus::Corpus;
use crate::report::table;
use crate::studies::bench::table::{speeds, verdicts};
use crate::studies::bench::{circuits, measure};
use crate::support::output;
use crate::support::terminal::say;

/// Measure our backends against their speed goals
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench bench\n  gatebench bench --size 34MB --runs 9 netlists/*.v"
)]
pub struct Args {
    /// Also print the speed of `hand` on each of these netlists
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The size of the generated netlists; the goals are set for the default
    #[arg(long, value_name = "SIZE", default_value = "340MB", value_parser = size)]
    size: u64,
    /// How many runs each median of `hand` and `md5sum` is taken from
    #[arg(long, value_name = "N", default_value = "7", value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if cfg!(debug_assertions) {
        say!("warning: this is a debug build, so its times mean little");
    }
    let open = |file: &PathBuf| Corpus::from_files(&file.to_string_lossy(), slice::from_ref(file));
    let corpora = args.files.iter().map(open).collect::<Result<Vec<_>>>()?;
    let print = |text: String| output::print(text + "\n");
    print(table::table(&verdicts(&measure::goals(args.size, args.runs)?)))?;
    let circuits = circuits::verdicts(args.size, args.runs)?;
    print(format!("\nCircuits, 1 thread\n{}", table::table(&circuits)))?;
    if !corpora.is_empty() {
        let speeds = speeds(&measure::files(&corpora, args.runs)?);
        print(format!("\nhand, 1 thread, the parse alone\n{}", table::table(&speeds)))?;
    }
    Ok(ExitCode::SUCCESS)
}
