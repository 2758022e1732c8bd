//! `gatebench survey`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use gatebench_hand::Hand;
use gatebench_netlist::Options;

use crate::report::{stored, table};
use crate::store::{OutFolder, Tables};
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
    /// Also store the table in this folder, for `splice`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let out = args.out.as_deref().map(|folder| OutFolder::claim(Some(folder))).transpose()?;
    let mut rows = Vec::new();
    for corpus in tools::catalog(args.config.as_deref())?.select(&args.corpora)? {
        let netlist = corpus.read(&Hand::default(), Options::default())?;
        rows.push(survey::row(&corpus.info, &netlist));
    }
    let shapes = survey::table(rows);
    if let Some(folder) = out {
        let mut kept = Tables::begin();
        kept.tables.push(stored::store("Survey", &shapes));
        kept.save(&folder)?;
    }
    output::print(table::plain(&shapes) + "\n")?;
    Ok(ExitCode::SUCCESS)
}
