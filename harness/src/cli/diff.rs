//! `gatebench diff`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bstr::BString;
use gatebench_circuit::{CellTotal, Compared, Difference, SeenThrough, Verdict, diff, diff_logic};
use gatebench_netlist::RelativeTo;
use serde::Serialize;

use super::circuit_args::{
    CircuitArgs, JsonPlace, ReportArgs, SHOWN, print_json, print_lines, strings, tally,
};
use super::parse_args::ReadArgs;
use crate::support::errors::UsageError;
use crate::support::units::several;

/// Show how two netlists differ as circuits, whatever their order, layout and names of inner nets
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatebench diff before.v after.v\n  gatebench diff -f before.f after.f\n  gatebench diff --logic synthesis.v layout.v --liberty cells.lib"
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
    /// Compare what the designs compute, whatever their buffers, sizes, fillers, power and hierarchy
    #[arg(long)]
    logic: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    circuit: CircuitArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct DiffJson {
    verdict: &'static str,
    differences: Vec<JsonDifference>,
    totals: Vec<JsonTotal>,
    incomplete: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen_through: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct JsonDifference {
    kind: &'static str,
    subject: &'static str,
    shown: bool,
    name: String,
    module: String,
    old_module: Option<String>,
    pins: Vec<String>,
    nets: [Option<String>; 2],
    cells: [Option<String>; 2],
    old: Option<JsonPlace>,
    new: Option<JsonPlace>,
    message: String,
}

#[derive(Serialize)]
struct JsonTotal {
    cells: [Option<String>; 2],
    count: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        args.old != *"-" || args.new != *"-",
        UsageError("standard input can be read only once".to_owned())
    );
    let library = args.circuit.library()?;
    let list = args.relative_lists.then_some(RelativeTo::List);
    let list = list.or(args.lists.then_some(RelativeTo::WorkingFolder));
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
    let (compared, seen) = match args.logic {
        true => diff_logic(&old, &new).map(|it| (it.compared, Some(it.seen_through)))?,
        false => (diff(&old, &new)?, None),
    };
    args.report.warn_of(&compared.gaps);
    match args.report.json {
        true => print_json(&json(&compared, seen))?,
        false => print_lines(&lines(&compared, seen, &args.report))?,
    }
    Ok(if compared.verdict() == Verdict::Same { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn json(compared: &Compared, seen: Option<SeenThrough>) -> DiffJson {
    let both = |names: &[Option<BString>; 2]| {
        names.each_ref().map(|name| name.as_ref().map(BString::to_string))
    };
    let describe = |difference: &Difference| JsonDifference {
        kind: difference.kind.name(),
        subject: difference.subject.name(),
        shown: difference.is_shown,
        name: difference.name.to_string(),
        module: difference.module.to_string(),
        old_module: difference.old_module.as_ref().map(BString::to_string),
        pins: strings(&difference.pins),
        nets: both(&difference.nets),
        cells: both(&difference.cells),
        old: difference.old.as_ref().map(Into::into),
        new: difference.new.as_ref().map(Into::into),
        message: format!("{} {}", difference.name, difference.message),
    };
    let total = |total: &CellTotal| JsonTotal { cells: both(&total.cells), count: total.count };
    DiffJson {
        verdict: compared.verdict().name(),
        differences: compared.differences.iter().map(describe).collect(),
        totals: compared.cell_totals().iter().map(total).collect(),
        incomplete: strings(&compared.gaps),
        seen_through: seen.map(|it| {
            serde_json::json!({
                "buffers": it.buffers, "inverters": it.inverters, "ties": it.ties,
                "fillers": it.fillers, "power_ports": it.power_ports, "resized": it.resized,
            })
        }),
    }
}

fn lines(compared: &Compared, seen: Option<SeenThrough>, report: &ReportArgs) -> Vec<String> {
    let (differences, totals) = (&compared.differences, compared.cell_totals());
    let kind = |difference: &Difference| difference.kind.name();
    let first_instance = differences.iter().position(|it| it.cells != [None, None]);
    let (before, after) = differences.split_at(first_instance.unwrap_or(0));
    let mut lines = report.by_kind(before, kind);
    if totals.iter().any(|total| total.count > 1) {
        let totals = totals.iter().map(|total| format!("total: {total}"));
        lines.extend(report.shortened(totals, SHOWN, "totals"));
    }
    lines.extend(report.by_kind(after, kind));
    let count = several(differences.len() as u64, "difference");
    let summary = format!("{count}: {}.", tally(differences, kind));
    lines.extend(seen.and_then(seen_through));
    lines.push(match compared.verdict() {
        Verdict::Same if seen.is_some() => "The netlists have the same logic.".to_owned(),
        Verdict::Same if compared.gaps.is_empty() => {
            "The netlists are the same circuit.".to_owned()
        }
        Verdict::Same => "The netlists have the same structure, and the same kept text.".to_owned(),
        Verdict::Different(_) => summary,
        Verdict::NotShown(_) => format!("{summary} The netlists are not shown to be the same."),
    });
    lines
}

fn seen_through(seen: SeenThrough) -> Option<String> {
    let change = |([old, new], noun): ([u64; 2], &str)| {
        let way = if new > old { "more" } else { "fewer" };
        (old != new).then(|| several(old.abs_diff(new), &format!("{way} {noun}")))
    };
    let counts = [
        (seen.buffers, "buffer"),
        (seen.inverters, "inverter"),
        (seen.ties, "tie cell"),
        (seen.fillers, "filler"),
        (seen.power_ports, "power port"),
    ];
    let resized = (seen.resized > 0).then(|| several(seen.resized, "resized cell"));
    let changes: Vec<String> = counts.into_iter().filter_map(change).chain(resized).collect();
    (!changes.is_empty()).then(|| format!("Seen through: {}.", changes.join(", ")))
}
