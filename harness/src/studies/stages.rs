//! The stages that `run` and `reproduce` share.

use std::path::Path;
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, ensure};

use super::rendering;
use crate::measure::Plan;
use crate::store::{FILE_NAME, Results, Status};
use crate::support::errors::Interrupted;
use crate::support::output;
use crate::support::terminal::say;

/// A new run or, to resume, the stored one if new samples would be comparable with its own.
pub fn begin(resume: bool, out: &Path, plan: &Plan) -> Result<Results> {
    if !resume || !out.join(FILE_NAME).exists() {
        let has_samples = |run: &Results| run.rows.iter().any(|row| !row.samples.is_empty());
        ensure!(
            !Results::load(out).is_ok_and(|stored| stored.unfinished && has_samples(&stored)),
            "{} holds the samples of an unfinished run. Add --resume to finish it; to start again, \
             delete its {FILE_NAME} or choose another --out",
            out.display()
        );
        return Ok(Results::begin());
    }
    let (stored, now) = (Results::load(out)?, Results::begin());
    let key = |results: &Results| results.machine.as_ref().map(|machine| machine.key.clone());
    ensure!(key(&stored) == key(&now), "cannot resume a run that began on another machine");
    ensure!(stored.build == now.build, "cannot resume a run that another build of gatebench began");
    let has_tool = |name: &str| plan.tools.iter().any(|tool| tool.name == name);
    let has_corpus = |name: &str| {
        stored.study.mentions(name) || plan.corpora.iter().any(|corpus| corpus.info.name == name)
    };
    ensure!(
        stored.tools.iter().all(|tool| has_tool(&tool.name))
            && stored.corpora.iter().all(|corpus| has_corpus(&corpus.name)),
        "to resume, name the same corpora and tools again. The run began as: {}",
        stored.command.unwrap_or_default()
    );
    // It may have brought more tools or corpora.
    let command = now.command.map(|line| line.replace(" --resume", ""));
    Ok(Results { command, ..stored })
}

/// Stores, renders and prints a run, if `measured` says that it finished. It has failed if one of
/// our backends has.
pub fn conclude(measured: Result<()>, mut results: Results, out: &Path) -> Result<ExitCode> {
    if measured.as_ref().is_err_and(|error| error.is::<Interrupted>()) && !results.rows.is_empty() {
        say!(
            "To go on, repeat the command with `--resume`, and `--out {}` if it had none",
            out.display()
        );
    }
    measured?;
    results.unfinished = false;
    results.save(out)?;
    rendering::write(slice::from_ref(&results), out)?;
    let printed = output::print(rendering::terminal(&results));
    say!("The report is in {}", out.join("index.html").display());
    let mut status = ExitCode::SUCCESS;
    for row in &results.rows {
        let is_ours = results.tool(&row.tool).is_some_and(|tool| tool.ours);
        if is_ours && matches!(row.status, Status::Wrong | Status::Refused | Status::Crashed) {
            let cause = row.cause.as_deref().unwrap_or_default();
            say!("error: {} on {}: {}, {cause}", row.tool, row.corpus, row.status);
            status = ExitCode::FAILURE;
        }
    }
    // A closed pipe must not turn a failure into success.
    if status == ExitCode::SUCCESS { printed.map(|()| status) } else { Ok(status) }
}
