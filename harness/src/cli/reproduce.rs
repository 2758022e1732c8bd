//! `gatebench reproduce`

use std::path::Path;
use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use super::measure_args::{MeasureArgs, size};
use super::stages::{begin, conclude, take_profiles};
use crate::corpus::Corpus;
use crate::measure::Plan;
use crate::measure::reproduce::Schedule;
use crate::profile::{self, Request};
use crate::report;
use crate::store::{Results, Workload};
use crate::terminal::say;
use crate::tools::Site;

/// What all the default tools need for each byte of `--size`, on a 2-core server.
const SECONDS_PER_BYTE: f64 = 15e-6;
/// The same for the pilot and the profiles.
const FIXED_SECONDS: f64 = 240.0;

/// Repeat the published comparison of netlist readers, and say which of its findings hold
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench reproduce --setup --size 20MB\n  \
        gatebench reproduce --out reports/full --resume",
    mut_arg("timeout", |timeout| timeout.default_value("3600").help("Kill a tool whose one run takes longer")),
    mut_arg("workloads", |workloads| workloads.default_value("parse,write"))
)]
pub struct Args {
    /// The netlist's size. The default takes about 90 minutes, and 20MB about ten
    #[arg(long, value_name = "SIZE", default_value = "340MB", value_parser = size)]
    size: u64,
    /// Finish the interrupted run in the folder of --out
    #[arg(long, requires = "out")]
    resume: bool,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { size, resume, measure } = args;
    let (tools, out) = (measure.select_tools(&[])?, measure.out_folder());
    say!(
        "With every tool and no limit in the way, this takes about {}. A short sweep will tell more.",
        minutes(FIXED_SECONDS + size as f64 * SECONDS_PER_BYTE)
    );
    let mut workloads = [&[Workload::Parse], &measure.workloads[..]].concat();
    workloads.sort();
    workloads.dedup();
    let plan = Plan {
        tools: &tools,
        corpora: &[],
        workloads: &workloads,
        pace: measure.pace(),
        limits: measure.limits(),
        site: Site::default(),
        save_to: Some(&out),
    };
    let mut results = begin(resume, &out, &plan)?;
    let mut take_all = || {
        let schedule =
            Schedule::pilot(plan.clone(), size, measure.runs.map(|_| plan.pace), &mut results)?;
        if !measure.no_profile {
            profile_all(&plan, &schedule.one_module, &out, &mut results)?;
        }
        schedule.measure(&mut results, |results| {
            say!("About {} of measuring to go", minutes(schedule.seconds_left(results)));
            results.save(&out)?;
            report::write(slice::from_ref(results), &out)
        })
    };
    conclude(take_all(), results, &out)
}

/// Every tool by its sampling profiler, and pyverilog by cProfile too, as published.
fn profile_all(plan: &Plan, corpus: &Corpus, out: &Path, results: &mut Results) -> Result<()> {
    take_profiles(&Plan { corpora: slice::from_ref(corpus), ..plan.clone() }, results, out)?;
    let taken = results.profiles.iter().filter(|profile| profile.tool == "pyverilog").count();
    if let Some(tool) = plan.tools.iter().find(|tool| tool.name == "pyverilog")
        && taken == 1
    {
        let (site, limits, subfolder) = (&plan.site, &plan.limits, "");
        let request =
            Request { tool, corpus, site, limits, expected_seconds: None, out, subfolder };
        results.profiles.push(profile::take_cprofile(&request)?);
    }
    Ok(())
}

fn minutes(seconds: f64) -> String {
    format!("{} min", (seconds / 60.0).ceil())
}
