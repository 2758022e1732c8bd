//! `gatebench survey`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use gatebench_hand::Hand;
use gatebench_netlist::{Options, Source};

use crate::report::table;
use crate::studies::survey;
use crate::support::output;
use crate::tools;

/// Show the shapes of corpora side by side, to see how like your netlist a generated one is
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatebench survey dc-medium chip.v")]
pub struct Args {
    /// Each is one corpus [default: the default corpora]
    #[arg(value_name = "CORPUS or FILE")]
    corpora: Vec<PathBuf>,
    /// A TOML file with your own corpora
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut rows = Vec::new();
    for corpus in tools::catalog(args.config.as_deref())?.select(&args.corpora)? {
        let sources: Vec<Source> = corpus.files.iter().map(Source::file).collect();
        let mut options = Options::default();
        options.include_dirs.clone_from(&corpus.include_dirs);
        let netlist = gatebench_netlist::read(&Hand::default(), &sources, &options)?;
        rows.push(survey::row(&corpus.info, &netlist));
    }
    output::print(table::plain(&survey::table(rows)) + "\n")?;
    Ok(ExitCode::SUCCESS)
}
