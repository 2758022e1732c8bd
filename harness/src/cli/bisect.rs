//! `gatebench bisect`

use std::process::ExitCode;

use anyhow::Result;

use super::commit_args::{CommitArgs, SHORT_BUDGET};
use crate::regress::bisect::{self, Proof};
use crate::regress::judge::Causes;
use crate::report::commits::causes;
use crate::report::document::{Block, Document, Section};
use crate::report::table;
use crate::support::output;
use crate::support::terminal::say;

/// Find the commit that brought a regression, a failure or a hang; its full hash is the last line
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench bisect v1.0 main --corpus dc-small",
    mut_arg("out", |arg| arg.help("The folder that receives the culprit's flamegraphs [default: none are drawn]"))
)]
pub struct Args {
    /// A commit from before the trouble
    good: String,
    /// A later commit that has it
    bad: String,
    #[command(flatten)]
    shared: CommitArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut runner = args.shared.runner(SHORT_BUDGET)?;
    runner.settings.spot_hangs = args.shared.measure.timeout.is_none();
    let repository = runner.repository();
    let culprit =
        bisect::find(&runner, &repository.commit(&args.good)?, &repository.commit(&args.bad)?)?;
    let ([before, after], case) = (&culprit.commits, culprit.subject.case());

    let mut blocks = Vec::new();
    match culprit.proof {
        Proof::Grew(change, mut trial) => {
            let (metric, out) = (change.metric, args.shared.measure.out);
            let [base, head] = [change.base, change.head].map(metric.show());
            let ratio = change.ratio.map(|ratio| format!("{ratio:.0$}", metric.decimals()));
            let ratio = ratio.unwrap_or_default();
            blocks.push(Block::Text(format!(
                "{case}: {metric} {ratio}, from {base} to {head}, against {before}"
            )));
            let place = out.as_deref().map(|out| (out, "profiles"));
            let causes = Causes::find(&runner, &mut trial, &[metric], place)?;
            if let Some((out, file)) = out.zip(causes.flamegraph()) {
                say!("Wrote {}", out.join(file).display());
            }
            blocks.extend(trial.projection.iter().flat_map(causes::growing));
            blocks.extend(causes::blocks(&causes));
        }
        Proof::Failed(failure) => {
            blocks.push(Block::Text(format!("{case} fails ({failure}), and works at {before}")));
            blocks.extend(failure.stderr_tail.map(Block::Code));
        }
        Proof::DidNotBuild(error) => {
            blocks.push(Block::Text(format!("It does not build, and {before} does")));
            blocks.push(Block::Code(error.log));
        }
    }
    blocks.extend(culprit.skipped.iter().map(|commit| {
        Block::Warning(format!("{commit} could not be measured, and may be the cause instead."))
    }));
    blocks
        .extend(culprit.merges.iter().map(|merge| Block::Text(format!("It came in with {merge}"))));
    if culprit.is_merge {
        blocks.push(Block::text("It is a merge, and no branch that it joins was found bad alone."));
    }
    let sections = vec![Section::new(format!("The first bad commit is {after}"), blocks)];
    let text = table::render(&Document { sections, ..Document::default() });
    output::print(format!("{text}\n{}\n", after.hash))?;
    Ok(ExitCode::SUCCESS)
}
