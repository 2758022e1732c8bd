//! `gatebench run`

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, ensure};

use super::Interrupted;
use super::measure_args::{MeasureArgs, seconds, size};
use crate::measure::{Catalog, Pace, Plan, Site, sweep};
use crate::store::{FILE_NAME, Results, Status};
use crate::{output, report};

/// Compare the tools: measure, verify, profile and report
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gatebench run --setup\n  \
    gatebench run chip.v --tools hand,hand@all,yosys --workloads parse,write --out reports/chip")]
pub struct Args {
    /// Each is one corpus [default: the default corpora, which `list` shows]
    #[arg(value_name = "CORPUS or FILE")]
    corpora: Vec<PathBuf>,
    /// Define a macro for the tools that have a preprocessor
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Finish the run in --out, keeping the samples that it has
    #[arg(long, requires = "out")]
    resume: bool,
    /// Stop sampling a row that is not yet tight after this long [default: 3]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "runs")]
    budget: Option<std::time::Duration>,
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
        corpus.defines.extend_from_slice(&args.defines);
        for folder in &args.include_dirs {
            corpus.include_dirs.push(path::absolute(folder)?);
        }
    }
    let plan = Plan {
        tools: &tools,
        corpora: &corpora,
        workloads: &args.measure.workloads,
        pace: args.budget.map_or(args.measure.pace(), |budget| Pace::Budget(budget.as_secs_f64())),
        limits: args.measure.limits(),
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
    if measured.as_ref().is_err_and(|error| error.is::<Interrupted>()) && !results.rows.is_empty() {
        eprintln!("To go on, repeat the command with `--resume --out {}`", out.display());
    }
    measured?;
    conclude(&results, &out)
}

/// Stores, renders and prints a finished run. It has failed if one of our backends has.
pub fn conclude(results: &Results, out: &Path) -> Result<ExitCode> {
    results.save(out)?;
    report::write(slice::from_ref(results), out)?;
    output::write(Path::new("-"), report::terminal(results))?;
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
    Ok(status)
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
