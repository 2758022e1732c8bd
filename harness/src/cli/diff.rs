//! `gatebench diff`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use gatebench_circuit::{Compared, Difference};
use gatebench_netlist::RelativeTo;
use serde::Serialize;

use super::circuit_args::{
    CircuitArgs, JsonPlace, ReportArgs, print_json, print_lines, strings, tally,
};
use super::parse_args::ReadArgs;
use crate::support::errors::UsageError;
use crate::support::units::several;

/// Show how two netlists differ as circuits, whatever their order, layout and names of inner nets
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatebench diff before.v after.v\n  gatebench diff -f before.f after.f"
)]
pub struct Args {
    /// The first netlist, compressed or not; - is standard input
    old: PathBuf,
    /// The second netlist
    new: PathBuf,
    /// OLD and NEW are file lists whose paths are relative to the working folder
    #[arg(short = 'f')]
    lists: bool,
    /// OLD and NEW are file lists whose paths are relative to the list
    #[arg(short = 'F', conflicts_with = "lists")]
    relative_lists: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    circuit: CircuitArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Json {
    differences: Vec<JsonDifference>,
    incomplete: Vec<String>,
}

#[derive(Serialize)]
struct JsonDifference {
    kind: &'static str,
    name: String,
    module: String,
    old: Option<JsonPlace>,
    new: Option<JsonPlace>,
    message: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        args.old != *"-" || args.new != *"-",
        UsageError("standard input can be read only once".to_owned())
    );
    let library = args.circuit.library()?;
    let list = args
        .lists
        .then_some(RelativeTo::WorkingFolder)
        .or(args.relative_lists.then_some(RelativeTo::List));
    // The process is about to end, which frees the memory at once.
    let read = |path: &PathBuf| {
        args.read.read(&args.read.design(&[(path.clone(), list)])?).map(ManuallyDrop::new)
    };
    let (old, new) = (read(&args.old)?, read(&args.new)?);
    let link = |netlist, path: &PathBuf| {
        let circuit = args.circuit.link(netlist, &library).map(ManuallyDrop::new);
        circuit.with_context(|| format!("cannot link {}", path.display()))
    };
    let (old, new) = (link(&old, &args.old)?, link(&new, &args.new)?);
    let Compared { differences, gaps, .. } = &gatebench_circuit::diff(&old, &new)?;
    args.report.warn_of(gaps);
    let kind = |difference: &Difference| difference.kind.name();
    if args.report.json {
        let describe = |difference: &Difference| JsonDifference {
            kind: kind(difference),
            name: difference.name.to_string(),
            module: difference.module.to_string(),
            old: difference.old.as_ref().map(Into::into),
            new: difference.new.as_ref().map(Into::into),
            message: format!("{} {}", difference.name, difference.message),
        };
        print_json(&Json {
            differences: differences.iter().map(describe).collect(),
            incomplete: strings(gaps),
        })?;
    } else {
        let mut lines = args.report.by_kind(differences, kind);
        lines.push(match differences.len() as u64 {
            0 if gaps.is_empty() => "The netlists are the same circuit.".to_owned(),
            0 => "The netlists have the same structure, and the same kept text.".to_owned(),
            count => format!("{}: {}.", several(count, "difference"), tally(differences, kind)),
        });
        print_lines(&lines)?;
    }
    Ok(if differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
