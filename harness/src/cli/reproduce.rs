//! `gatebench reproduce`

use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use super::measure_args::{MeasureArgs, size};
use crate::measure::Plan;
use crate::store::Workload;
use crate::studies::rendering;
use crate::studies::reproduce::{Coverage, OLDER_YOSYS, TOOLS, Timetable, drop_repeated_yosys};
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
    /// The netlist's size. The default takes about 35 minutes, and 20MB about five
    #[arg(long, value_name = "SIZE", default_value = "340MB", value_parser = size)]
    size: u64,
    /// Also time pyverilog at the size that fits yosys, and all tools in yosys's layout at full size
    #[arg(long)]
    thorough: bool,
    /// Finish the interrupted run in the folder of --out
    #[arg(long, requires = "out")]
    resume: bool,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { size, thorough, resume, measure } = args;
    let (mut tools, out) = (measure.select_tools(&TOOLS)?, measure.out_folder()?);
    if measure.tools.is_empty() {
        drop_repeated_yosys(&mut tools);
    }
    let mut large = tools.clone();
    large.retain(|tool| tool.name != OLDER_YOSYS || tools.iter().all(|it| it.name != "yosys"));
    say!("First comes a short sweep, which tells how long the rest will take.");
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
        let scope =
            Coverage { size, tools: &large, pace: measure.runs.map(|_| plan.pace), thorough };
        let schedule = Timetable::pilot(plan.clone(), &scope, &mut results)?;
        if !measure.no_profile {
            schedule.profile(&out, &mut results)?;
        }
        schedule.measure(&mut results, |results, seconds| {
            say!("At least {} min of measuring to go", (seconds / 60.0).ceil().max(1.0));
            results.save(&out)?;
            rendering::write(slice::from_ref(results), &out)
        })
    };
    conclude(take_all(), results, &out)
}
