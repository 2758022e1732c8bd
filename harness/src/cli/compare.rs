//! `gatebench compare`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use super::commit_args::CommitArgs;
use crate::regress::compare::Comparison;
use crate::regress::summary;
use crate::report::{markdown, table};
use crate::support::output;
use crate::support::terminal::say;

/// With the profiles of a regression, this still ends within a minute.
const BUDGET: Duration = Duration::from_secs(40);

/// Build two commits and measure them against each other; exit 1 on a regression
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gatebench compare main
  gatebench compare v1.0 v1.1 --repo ../mine --config mine.toml --corpus chip.v")]
pub struct Args {
    /// The commit to measure against
    base: String,
    /// The commit to judge [default: the working tree, with uncommitted and untracked files]
    head: Option<String>,
    #[command(flatten)]
    shared: CommitArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let workshop = args.shared.workshop(BUDGET)?;
    let base = workshop.repository().commit(&args.base)?;
    let head = match &args.head {
        Some(revision) => workshop.repository().commit(revision)?,
        None => workshop.working_tree()?,
    };
    let out = args.shared.measure.out_folder();
    output::create_folder(&out)?;
    if args.shared.measure.out.is_none() {
        // A folder that the user did not ask for must not show up as a change to their tree.
        output::write(&out.join(".gitignore"), "*\n")?;
    }

    let comparison = Comparison::measure(&workshop, base, head, &out)?;
    let document = summary::document(&comparison);
    output::write(&out.join("compare.json"), serde_json::to_string(&comparison)? + "\n")?;
    let report = out.join("report.md");
    output::write(&report, markdown::render(&document))?;
    say!("Wrote {}", report.display());

    let printed = output::print(format!("{}\n{}\n", table::render(&document), document.lead));
    // A closed pipe must not turn a regression into success.
    if comparison.regressions() > 0 {
        return Ok(ExitCode::FAILURE);
    }
    printed.map(|()| ExitCode::SUCCESS)
}
