//! The stages that `run` and `reproduce` share.

use std::path::Path;
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, ensure};

use crate::corpus::Corpus;
use crate::errors::Interrupted;
use crate::measure::Plan;
use crate::process::interrupt;
use crate::store::{FILE_NAME, Results, Status};
use crate::terminal::say;
use crate::{output, profile, report};

const QUICK_PARSE_SECONDS: f64 = 30.0;

/// A new run or, to resume, the stored one if new samples would be comparable with its own.
pub fn begin(resume: bool, out: &Path, plan: &Plan) -> Result<Results> {
    if !resume || !out.join(FILE_NAME).exists() {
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
    Ok(stored)
}

/// Profiles each tool on one corpus: the largest that it reads quickly, or else its quickest.
pub fn take_profiles(plan: &Plan, results: &mut Results, out: &Path) -> Result<()> {
    let _deferral = interrupt::defer()?;
    for tool in plan.tools {
        let parse_seconds = |corpus: &Corpus| {
            let rows = results.rows.iter();
            let rows = rows.filter(|row| row.tool == tool.name && row.corpus == corpus.info.name);
            let mut samples = rows.flat_map(|row| &row.samples);
            samples.next().map(|sample| sample.parse_seconds.unwrap_or(sample.seconds))
        };
        let read = plan.corpora.iter().filter_map(|corpus| Some((corpus, parse_seconds(corpus)?)));
        let quick = read.clone().filter(|&(_, seconds)| seconds < QUICK_PARSE_SECONDS);
        let largest = quick.max_by_key(|(corpus, _)| corpus.info.bytes);
        let chosen = largest.or_else(|| read.min_by(|a, b| a.1.total_cmp(&b.1)));
        let Some((corpus, seconds)) = chosen else { continue };
        if results.profiles.iter().any(|done| done.tool == tool.name) {
            continue;
        }
        say!("Profiling {} on {}", tool.name, corpus.info.name);
        results.profiles.push(profile::take(&profile::Request {
            tool,
            corpus,
            site: &plan.site,
            limits: &plan.limits,
            expected_seconds: Some(seconds),
            out,
            subfolder: "profiles",
        })?);
        results.save(out)?;
    }
    Ok(())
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
    report::write(slice::from_ref(&results), out)?;
    let printed = output::print(report::terminal(&results));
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
