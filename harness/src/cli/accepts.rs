//! `gatebench accepts`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::measure_args::MeasureArgs;
use crate::corpus::CASES;
use crate::measure::{Pace, Plan};
use crate::store::Workload;
use crate::studies::stages::{begin, conclude};
use crate::tools::Site;

/// Show what each reader accepts: right, refused or wrong on each corpus, without timing
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench accepts cases real --tools hand,slang,yosys",
    mut_args(|arg| match arg.get_id().as_str() {
        "workloads" | "runs" | "no_profile" => arg.hide(true),
        _ => arg,
    })
)]
pub struct Args {
    /// Each is one corpus; `cases` are the language cases, and `real` the public netlists
    #[arg(value_name = "CORPUS or FILE", default_value = CASES)]
    corpora: Vec<PathBuf>,
    /// Finish the run in --out
    #[arg(long, requires = "out")]
    resume: bool,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let out = args.measure.out_folder()?;
    let tools = args.measure.select_tools(&[])?;
    let corpora = args.measure.catalog_for(&args.corpora)?.select(&args.corpora)?;
    let plan = Plan {
        tools: &tools,
        corpora: &corpora,
        workloads: &[Workload::Parse],
        pace: Pace::Once,
        limits: args.measure.limits_for(&corpora),
        site: Site::default(),
        save_to: Some(&out),
    };
    let mut results = begin(args.resume, &out, &plan)?;
    results.study.untimed = true;
    let measured = plan.measure(&mut results);
    conclude(measured, results, &out)
}
