//! `gatebench bisect`

use std::process::ExitCode;

use anyhow::Result;

use super::commit_args::{CommitArgs, SHORT_BUDGET};
use crate::regress::{bisect, cause};
use crate::report::document::{Block, Document, Section};
use crate::report::table;
use crate::support::output;
use crate::support::terminal::say;

/// Find the commit that brought a slowdown; its full hash is the last line
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench bisect v1.0 main --corpus dc-small",
    mut_arg("out", |arg| arg.help("The folder that receives the culprit's flamegraphs [default: none are drawn]"))
)]
pub struct Args {
    /// A commit from before the slowdown
    good: String,
    /// A later commit that has it
    bad: String,
    #[command(flatten)]
    shared: CommitArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let workshop = args.shared.workshop(SHORT_BUDGET)?;
    let repository = workshop.repository();
    let culprit =
        bisect::find(&workshop, &repository.commit(&args.good)?, &repository.commit(&args.bad)?)?;
    let [before, after] = &culprit.trial.commits;

    let mut blocks = vec![Block::Text(format!(
        "{}: {} {} against {before}",
        culprit.trial.subject.case(),
        culprit.metric,
        culprit.ratio,
    ))];
    blocks.extend(culprit.skipped.iter().map(|commit| {
        Block::Warning(format!("{commit} could not be measured, and may be the cause instead."))
    }));
    if let Some(out) = args.shared.measure.out.filter(|_| workshop.settings.profile) {
        let cause = cause::draw(&workshop, &culprit.trial, &out, "profiles")?;
        if let Some(file) = cause.flamegraph() {
            say!("Wrote {}", out.join(file).display());
        }
        blocks.extend(cause.blocks());
    }
    let sections = vec![Section::new(format!("The first bad commit is {after}"), blocks)];
    let text = table::render(&Document { sections, ..Document::default() });
    output::print(format!("{text}\n{}\n", after.hash))?;
    Ok(ExitCode::SUCCESS)
}
