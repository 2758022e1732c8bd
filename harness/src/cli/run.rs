//! `gatebench run`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use gatebench_netlist::RelativeTo;

use super::measure_args::{MeasureArgs, seconds, size};
use crate::corpus::Corpus;
use crate::measure::{Pace, Plan};
use crate::studies::profiles::take_profiles;
use crate::studies::stages::{begin, conclude};
use crate::studies::{forecast, sweep};
use crate::support::terminal::say;
use crate::tools::Site;

/// Compare the tools: measure, verify, profile and report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatebench run --setup\n  gatebench run -f soc.f --liberty cells.lib\n  \
    gatebench run chip.v --tools hand,hand@all,yosys --workloads parse,write --out reports/chip"
)]
pub struct Args {
    /// Each is one corpus [default: dc-tiny; with --runs, --budget, --sweep or --config, the default corpora]
    #[arg(value_name = "CORPUS or FILE")]
    corpora: Vec<PathBuf>,
    /// One more corpus: the design in this file list, whose paths are relative to the working folder
    #[arg(short = 'f', value_name = "FILELIST")]
    lists: Vec<PathBuf>,
    /// The same, with paths relative to the list
    #[arg(short = 'F', value_name = "FILELIST")]
    relative_lists: Vec<PathBuf>,
    /// Cell definitions for the tools that link [default: stubs derived from the netlist]
    #[arg(long, value_name = "FILE")]
    liberty: Vec<PathBuf>,
    /// Define a macro for the tools that have a preprocessor
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = gatebench_netlist::Options::parse_define)]
    defines: Vec<(String, String)>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Finish the run in --out, keeping the samples that it has
    #[arg(long, requires = "out")]
    resume: bool,
    /// Stop sampling a row that is not yet tight after this long [default: 3, or 0.1 for a first look]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "runs")]
    budget: Option<Duration>,
    /// Do not start a tool on a corpus once it has passed a limit on a smaller one
    #[arg(long)]
    give_up: bool,
    /// Also measure how time and memory grow with size, on hierarchical and flat netlists
    #[arg(long)]
    sweep: bool,
    /// The sweep's largest size
    #[arg(long, value_name = "SIZE", default_value = "16MB", value_parser = size, requires = "sweep")]
    sweep_to: u64,
    #[command(flatten)]
    measure: MeasureArgs,
}

/// What a run that is told nothing measures, so that a newcomer soon has a whole report.
const FIRST_LOOK_CORPUS: &str = "dc-tiny";
const FIRST_LOOK_BUDGET: Duration = Duration::from_millis(100);

impl Args {
    fn is_first_look(&self) -> bool {
        [&self.corpora, &self.lists, &self.relative_lists].iter().all(|it| it.is_empty())
            && self.measure.config.is_none()
            && self.measure.runs.is_none()
            && self.budget.is_none()
            && !self.sweep
    }

    fn pace(&self) -> Pace {
        self.budget.map_or(self.measure.pace(), |budget| Pace::Budget(budget.as_secs_f64()))
    }

    fn corpora(&self) -> Result<Vec<Corpus>> {
        let lists = self.lists.iter().map(|list| (list, RelativeTo::WorkingFolder));
        let lists: Vec<_> =
            lists.chain(self.relative_lists.iter().map(|list| (list, RelativeTo::List))).collect();
        let mut corpora = Vec::new();
        if lists.is_empty() || !self.corpora.is_empty() {
            corpora = self.measure.catalog_for(&self.corpora)?.select(&self.corpora)?;
        }
        for corpus in &mut corpora {
            corpus.preprocess_with(&self.defines, &self.include_dirs)?;
        }
        for (list, relative_to) in lists {
            let corpus = Corpus::from_list(list, relative_to, &self.defines, &self.include_dirs)?;
            corpus.join(&mut corpora);
        }
        corpora.iter_mut().try_for_each(|corpus| corpus.link_with(&self.liberty))?;
        Ok(corpora)
    }
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    if args.is_first_look() {
        say!(
            "This is a first look. For steadier times, name a corpus such as `dc-small`, or a netlist."
        );
        (args.corpora, args.budget) = (vec![FIRST_LOOK_CORPUS.into()], Some(FIRST_LOOK_BUDGET));
    }
    let out = args.measure.out_folder()?;
    let tools = args.measure.select_tools(&[])?;
    let corpora = args.corpora()?;
    let plan = Plan {
        tools: &tools,
        corpora: &corpora,
        workloads: &args.measure.workloads,
        pace: args.pace(),
        limits: if args.sweep { args.measure.limits() } else { args.measure.limits_for(&corpora) },
        site: Site::default(),
        save_to: Some(&out),
    };
    let mut results = begin(args.resume, &out, &plan)?;

    let mut measured = match args.give_up {
        true => forecast::measure_until_a_limit(&plan, &mut results),
        false => plan.measure(&mut results),
    };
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
    conclude(measured, results, &out)
}
