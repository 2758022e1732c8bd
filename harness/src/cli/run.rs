//! `gatebench run`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Interrupted;
use super::measure_args::{MeasureArgs, seconds, size};
use crate::measure::{Catalog, Corpus, Pace, Plan, Site, interrupt, sweep};
use crate::store::{FILE_NAME, Results, Status};
use crate::{design, output, profile, report};

const QUICK_PARSE_SECONDS: f64 = 30.0;

/// Compare the tools: measure, verify, profile and report
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gatebench run --setup\n  \
    gatebench run chip.v --tools hand,hand@all,yosys --workloads parse,write --out reports/chip")]
pub struct Args {
    /// Each is one corpus [default: the default corpora, which `list` shows]
    #[arg(value_name = "CORPUS or FILE")]
    corpora: Vec<PathBuf>,
    /// Define a macro for the tools that have a preprocessor
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = design::define)]
    defines: Vec<(String, String)>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Finish the run in --out, keeping the samples that it has
    #[arg(long, requires = "out")]
    resume: bool,
    /// Stop sampling a row that is not yet tight after this long [default: 3]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "runs")]
    budget: Option<Duration>,
    /// Also measure how time and memory grow with size, on hierarchical and flat netlists
    #[arg(long)]
    sweep: bool,
    /// The sweep's largest size
    #[arg(long, value_name = "SIZE", default_value = "16MB", value_parser = size, requires = "sweep")]
    sweep_to: u64,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let out = args.measure.out_folder();
    let tools = args.measure.select_tools(&[])?;
    let mut corpora = Catalog::load(args.measure.config.as_deref())?.select(&args.corpora)?;
    for corpus in &mut corpora {
        corpus.preprocess_with(&args.defines, &args.include_dirs)?;
    }
    let plan = Plan {
        tools: &tools,
        corpora: &corpora,
        workloads: &args.measure.workloads,
        pace: args.budget.map_or(args.measure.pace(), |budget| Pace::Budget(budget.as_secs_f64())),
        limits: if args.sweep { args.measure.limits() } else { args.measure.limits_for(&corpora) },
        site: Site::default(),
        save_to: Some(&out),
    };
    let mut results = begin(args.resume, &out, &plan)?;

    let mut measured = plan.measure(&mut results);
    if args.sweep && measured.is_ok() {
        let pace = if args.budget.is_some() || args.measure.runs.is_some() {
            plan.pace
        } else {
            sweep::PACE
        };
        measured = sweep::sweep(&Plan { pace, ..plan.clone() }, args.sweep_to, &mut results);
    }
    if measured.is_ok() && !args.measure.no_profile {
        measured = take_profiles(&plan, &mut results, &out);
    }
    if measured.as_ref().is_err_and(|error| error.is::<Interrupted>()) && !results.rows.is_empty() {
        eprintln!("To go on, repeat the command with `--resume --out {}`", out.display());
    }
    measured?;
    conclude(&results, &out)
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
        eprintln!("Profiling {} on {}", tool.name, corpus.info.name);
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

/// Stores, renders and prints a finished run. It has failed if one of our backends has.
pub fn conclude(results: &Results, out: &Path) -> Result<ExitCode> {
    results.save(out)?;
    report::write(slice::from_ref(results), out)?;
    let printed = output::write(Path::new("-"), report::terminal(results));
    eprintln!("The report is in {}", out.join("index.html").display());
    let mut status = ExitCode::SUCCESS;
    for row in &results.rows {
        let is_ours = results.tool(&row.tool).is_some_and(|tool| tool.ours);
        if is_ours && matches!(row.status, Status::Wrong | Status::Refused | Status::Crashed) {
            let cause = row.cause.as_deref().unwrap_or_default();
            eprintln!("error: {} on {}: {}, {cause}", row.tool, row.corpus, row.status);
            status = ExitCode::FAILURE;
        }
    }
    // A closed pipe must not turn a failure into success.
    if status == ExitCode::SUCCESS { printed.map(|()| status) } else { Ok(status) }
}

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
