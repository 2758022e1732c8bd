//! `gatebench bench`

use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use super::measure_args::size;
use crate::corpus::Corpus;
use crate::report::document::Table;
use crate::report::{stored, table};
use crate::store::{OutFolder, Tables};
use crate::studies::bench::table::{speeds, verdicts};
use crate::studies::bench::{circuits, measure, shapes};
use crate::support::output;
use crate::support::terminal::say;
use crate::tools;

/// Measure our backends against their speed goals
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench bench\n  gatebench bench --size 34MB --runs 9 netlists/*.v"
)]
pub struct Args {
    /// Also print the speed of `hand` on each of these netlists
    #[arg(value_name = "CORPUS or FILE")]
    files: Vec<PathBuf>,
    /// The size of the generated netlists; the goals are set for the default
    #[arg(long, value_name = "SIZE", default_value = "340MB", value_parser = size)]
    size: u64,
    /// How many runs each median of `hand` and `md5sum` is taken from
    #[arg(long, value_name = "N", default_value = "7", value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Also store the tables in this folder, for `splice`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if cfg!(debug_assertions) {
        say!("warning: this is a debug build, so its times mean little");
    }
    let catalog = tools::catalog(None)?;
    let open = |file: &PathBuf| match file.exists() {
        true => Corpus::from_files(&file.to_string_lossy(), slice::from_ref(file)),
        false => catalog.get(file),
    };
    let corpora = args.files.iter().map(open).collect::<Result<Vec<_>>>()?;
    let out = args.out.as_deref().map(|folder| OutFolder::claim(Some(folder))).transpose()?;

    let mut kept = Tables::begin();
    let mut show = |title: &str, table: Table| {
        let gap = if kept.tables.is_empty() { "" } else { "\n" };
        kept.tables.push(stored::store(title, &table));
        output::print(format!("{gap}{title}\n{}\n", table::table(&table)))
    };
    show("Backends", verdicts(&measure::goals(args.size, args.runs)?))?;
    show("Slow shapes, 1 thread", shapes::speeds(args.size, args.runs)?)?;
    show("Circuits, 1 thread", circuits::verdicts(args.size, args.runs)?)?;
    if !corpora.is_empty() {
        show("hand, 1 thread, the parse alone", speeds(&measure::files(&corpora, args.runs)?))?;
    }
    out.map(|folder| kept.save(&folder)).transpose()?;
    Ok(ExitCode::SUCCESS)
}
