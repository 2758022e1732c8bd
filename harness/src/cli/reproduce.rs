//! `gatebench reproduce`

use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use super::measure_args::{MeasureArgs, size};
use crate::measure::Plan;
use crate::store::Workload;
use crate::studies::rendering;
use crate::studies::reproduce::{Schedule, TOOLS, drop_repeated_yosys, expected_seconds};
use crate::studies::stages::{begin, conclude};
use crate::support::terminal::say;
use crate::tools::Site;

/// Repeat the published comparison of netlist readers, and say which of its findings hold
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatebench reproduce --setup --size 20MB\n  \
        gatebench reproduce --out reports/full --resume",
    mut_arg("timeout", |timeout| timeout.default_value("3600").help("Kill a tool whose one run takes longer")),
    mut_arg("workloads", |workloads| workloads.default_value("parse,write"))
)]
pub struct Args {
    /// The netlist's size. The default takes over 90 minutes, and 20MB over ten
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
    let (mut tools, out) = (measure.select_tools(&TOOLS)?, measure.out_folder()?);
    if measure.tools.is_empty() {
        drop_repeated_yosys(&mut tools);
    }
    say!(
        "With every tool and no limit in the way, this takes at least {}. A short sweep will tell more.",
        minutes(expected_seconds(size))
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
            schedule.profile(&out, &mut results)?;
        }
        schedule.measure(&mut results, |results| {
            say!("About {} of measuring to go", minutes(schedule.seconds_left(results)));
            results.save(&out)?;
            rendering::write(slice::from_ref(results), &out)
        })
    };
    conclude(take_all(), results, &out)
}

fn minutes(seconds: f64) -> String {
    format!("{} min", (seconds / 60.0).ceil())
}
