//! `gatebench compare`

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::commit_args::CommitArgs;
use crate::regress::build::Repository;
use crate::regress::judge::Comparison;
use crate::report::commits::summary;
use crate::report::{markdown, table};
use crate::support::errors::UsageError;
use crate::support::output;
use crate::support::terminal::say;

/// With the profiles of a regression, this still ends within a minute.
const BUDGET: Duration = Duration::from_secs(40);

/// Build two commits and measure them against each other; exit 1 on a regression
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gatebench compare main
  gatebench compare main --metric time,instructions --gate
  gatebench compare v1.0 v1.1 --repo ../mine --config mine.toml --corpus chip.v")]
pub struct Args {
    /// The commit to measure against
    base: String,
    /// The commit to judge [default: the working tree, with uncommitted and untracked files]
    head: Option<String>,
    /// Exit 0 only if each side ran its own code, the head is right, and every measure was judged
    #[arg(long)]
    gate: bool,
    #[command(flatten)]
    shared: CommitArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    refuse_netlists(&args)?;
    let runner = args.shared.runner(BUDGET)?;
    let base = runner.repository().commit(&args.base)?;
    let head = match &args.head {
        Some(revision) => runner.repository().commit(revision)?,
        None => runner.working_tree()?,
    };
    let out = args.shared.measure.out_folder()?;
    if args.shared.measure.out.is_none() {
        // A folder that the user did not ask for must not show up as a change to their tree.
        output::write(&out.join(".gitignore"), "*\n")?;
    }

    let comparison =
        Comparison::measure(&runner, [base, head], args.shared.budget.is_none(), &out)?;
    let document = summary::document(&comparison);
    output::write(&out.join(Comparison::FILE_NAME), serde_json::to_string(&comparison)? + "\n")?;
    let report = out.join("report.md");
    output::write(&report, markdown::render(&document))?;
    say!("Wrote {}", report.display());

    let printed = output::print(format!("{}\n{}\n", table::render(&document), document.lead));
    // A closed pipe must not turn a regression into success.
    if !comparison.passes(args.gate) {
        return Ok(ExitCode::FAILURE);
    }
    printed.map(|()| ExitCode::SUCCESS)
}

fn refuse_netlists(args: &Args) -> Result<()> {
    let is_commit =
        |name| Repository::open(&args.shared.repo).is_ok_and(|r| r.commit(name).is_ok());
    let (old, new) = (&args.base, args.head.as_deref().unwrap_or("NEW"));
    ensure!(
        !Path::new(old).is_file() || is_commit(old),
        UsageError(format!(
            "`compare` measures two commits. To compare two netlists as circuits, run: \
             gatebench diff {old} {new}"
        ))
    );
    Ok(())
}
