//! `gatebench splice`

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::studies::splice::spliced;
use crate::support::output;
use crate::support::terminal::say;

/// Write the tables and figures of stored results into Markdown pages, between markers
#[derive(clap::Args)]
#[command(after_help = "Example:
  gatebench splice --check README.md docs/*.md

A page marks the place of a table like this, with a path that starts at its own folder:
  <!-- gatebench results = \"reports/chip\", table = \"chip.v\", columns = [\"Tool\", \"Median\"] -->
  <!-- /gatebench -->

Within a line, `row` and `column` choose one figure:
  It takes <!-- gatebench results = \"reports/chip\", table = \"chip.v\", row = \"hand\", column = \"Median\" --><!-- /gatebench -->.")]
pub struct Args {
    /// Markdown files
    #[arg(required = true, value_name = "PAGE")]
    pages: Vec<PathBuf>,
    /// Change nothing, and exit 1 if a table or figure differs from its results
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for page in &args.pages {
        let text =
            fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
        let current = spliced(&text, page)?;
        if current == text {
            continue;
        }
        if args.check {
            say!(
                "{}: a table or figure differs from its results; `gatebench splice` rewrites it",
                page.display()
            );
            status = ExitCode::FAILURE;
        } else {
            output::write(page, current)?;
            say!("Rewrote {}", page.display());
        }
    }
    Ok(status)
}
