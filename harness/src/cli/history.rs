//! `gatebench history`

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::commit_args::Threshold;
use crate::regress::build::Repository;
use crate::regress::history::{records, series};
use crate::report::history::export::Export;
use crate::report::history::page;
use crate::report::{html, table};
use crate::store::Machine;
use crate::support::errors::UsageError;
use crate::support::output;
use crate::support::terminal::say;

pub const REPORTS: &str = "reports";

/// Show the recorded series and their steps, and write them as a page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gatebench history
  gatebench history main --export bencher > results.json")]
pub struct Args {
    /// Only these commits, along first parents [default: all that are recorded]
    range: Option<String>,
    /// The git repository that RANGE refers to
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The folder that holds `history`, and receives history.html
    #[arg(long, value_name = "DIR", default_value = REPORTS)]
    out: PathBuf,
    /// Only the machine with this key [default: all; for an export as JSON, this one]
    #[arg(long, value_name = "KEY")]
    machine: Option<String>,
    #[command(flatten)]
    threshold: Threshold,
    /// Print the results for another program, and write no page
    #[arg(long, value_name = "FORMAT")]
    export: Option<Export>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut records = records::load(&args.out)?;
    if let Some(range) = &args.range {
        let commits = Repository::open(&args.repo)?.first_parents(range)?;
        let hashes: HashSet<_> = commits.iter().map(|commit| &commit.hash).collect();
        records.retain(|record| hashes.contains(&record.commit.hash));
    }
    let folder = records::folder(&args.out);
    ensure!(
        !records.is_empty(),
        "found no records in {}; `gatebench track` makes them",
        folder.display()
    );

    let keys: BTreeSet<_> = records.iter().map(|record| record.machine.key.clone()).collect();
    let must_choose = args.export.is_some_and(|export| export != Export::Csv) && keys.len() > 1;
    if let Some(key) = args.machine.or_else(|| must_choose.then(|| Machine::current().key)) {
        let known = Vec::from_iter(keys.iter().map(String::as_str)).join(", ");
        ensure!(
            keys.contains(&key),
            UsageError(format!("machine {key} has no records; --machine may be {known}"))
        );
        records.retain(|record| record.machine.key == key);
    }

    // A record may have no date, but its repository may be at hand.
    if let Ok(repository) = Repository::open(&args.repo) {
        let commits = records.iter_mut().map(|record| &mut record.commit);
        for commit in commits.filter(|commit| commit.date.is_none()) {
            commit.date = repository.commit(&commit.hash).ok().and_then(|known| known.date);
        }
    }

    let tracks = series::arrange(&records);
    if let Some(export) = args.export {
        output::print(export.render(&tracks)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let document = page::document(&tracks, &args.threshold.get(), &args.out);
    let file = args.out.join(page::FILE_NAME);
    output::write(&file, html::render(&document)?)?;
    say!("Wrote {}", file.display());
    output::print(table::render(&document))?;
    Ok(ExitCode::SUCCESS)
}
