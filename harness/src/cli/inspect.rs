//! `gatebench inspect`

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};
use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

use anyhow::Result;
use gatebench_circuit::{CellUsage, Circuit, ModuleUsage, Terminal, Traced, Usage};
use serde::Serialize;

use super::circuit_args::{
    CircuitArgs, ReportArgs, SHOWN, left_out, print_json, print_lines, strings,
};
use super::parse_args::ParseArgs;
use crate::report::document::{Cell, Table};
use crate::report::table;
use crate::support::units::several;

/// The rows of a table that are shown without `--all`.
const ROWS: usize = 20;
/// Deeper levels of the hierarchy are not indented further.
const MOST_INDENTS: usize = 40;

/// Show a design's hierarchy and the cells that it uses, or what is on one of its nets
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gatebench inspect top.v --liberty cells.lib\n  \
                        gatebench inspect top.v --liberty cells.lib --net 'core/sum[3]'")]
pub struct Args {
    /// Show what drives this bit of a net or pin, and what it drives
    #[arg(long, value_name = "PATH")]
    net: Option<OsString>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    circuit: CircuitArgs,
    #[command(flatten)]
    parse: ParseArgs,
}

#[derive(Serialize)]
struct UsageJson {
    tops: Vec<String>,
    modules: BTreeMap<String, ModuleJson>,
    cells: BTreeMap<String, u128>,
    area: Option<f64>,
    undefined: Vec<String>,
    incomplete: Vec<String>,
}

#[derive(Serialize)]
struct ModuleJson {
    instances: u128,
    cells: u128,
    children: Vec<String>,
}

#[derive(Serialize)]
struct NetJson {
    drivers: Vec<String>,
    loads: Vec<String>,
    unknown: Vec<String>,
    incomplete: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let library = args.circuit.library()?;
    // The process is about to end, which frees the memory at once.
    let netlist = ManuallyDrop::new(args.parse.read()?);
    let circuit = ManuallyDrop::new(args.circuit.link(&netlist, &library)?);
    match &args.net {
        Some(path) => show_net(&circuit.net(path.as_bytes())?, &args.report)?,
        None => show_usage(&circuit, &args.report)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn show_net(traced: &Traced, report: &ReportArgs) -> Result<()> {
    let Traced { drivers, loads, unknown, gaps, .. } = traced;
    report.warn_of(gaps);
    if report.json {
        let [drivers, loads, unknown] =
            [drivers, loads, unknown].map(|list| strings(list.iter().map(|it| &it.path)));
        return print_json(&NetJson { drivers, loads, unknown, incomplete: strings(gaps) });
    }
    let mut lines = Vec::new();
    let mut list = |title: String, terminals: &[Terminal]| {
        let describe = |Terminal { path, cell, place, .. }: &Terminal| match cell {
            Some(cell) => format!("  {path} ({cell}) at {place}"),
            None => format!("  {path} at {place}"),
        };
        lines.push(title);
        lines.extend(report.shortened(terminals.iter().map(describe), ROWS, "pins"));
    };
    list(several(drivers.len() as u64, "driver"), drivers);
    list(several(loads.len() as u64, "load"), loads);
    if !unknown.is_empty() {
        let remedy = "--liberty, -v and -y tell those of cells";
        list(format!("{} of unknown direction; {remedy}", unknown.len()), unknown);
    }
    print_lines(&lines)
}

fn show_usage(circuit: &Circuit<'_>, report: &ReportArgs) -> Result<()> {
    let usage = circuit.usage()?;
    let Usage { cells, modules, gaps, .. } = &usage;
    report.warn_of(gaps);
    let tops = strings(circuit.tops().map(|top| top.name()));
    let mut undefined = strings(cells.iter().filter(|cell| !cell.is_defined).map(|cell| cell.name));
    undefined.sort();
    let area_of = |cell: &CellUsage<'_>| cell.area.map(|area| area * cell.count as f64);
    let area = cells.iter().filter_map(area_of).reduce(|sum, area| sum + area);
    if report.json {
        let describe = |row: &ModuleUsage<'_>| {
            let children = strings(row.children.iter().map(|&child| modules[child].module.name()));
            let json = ModuleJson { instances: row.count, cells: row.cells, children };
            (row.module.name().to_string(), json)
        };
        let (modules, incomplete) = (modules.iter().map(describe).collect(), strings(gaps));
        let cells = cells.iter().map(|cell| (cell.name.to_string(), cell.count)).collect();
        return print_json(&UsageJson { tops, modules, cells, area, undefined, incomplete });
    }

    let listed =
        |names: Vec<String>| report.shortened(names.into_iter(), SHOWN, "names").join(", ");
    let mut lines = vec![format!("Top: {}", listed(tops))];
    let mut add_table = |titles: &[&str], rows: Vec<Vec<Cell>>, total: usize, noun| {
        let rest = left_out(total - rows.len(), noun);
        lines.push(String::new());
        lines
            .extend(table::plain(&Table::new(titles, rows)).lines().map(str::to_owned).chain(rest));
    };
    if modules.len() > 1 {
        let rows = hierarchy(&usage, report.shown(modules.len(), ROWS));
        add_table(&["Module", "Instances", "Cells in them"], rows, modules.len(), "modules");
    }
    if !cells.is_empty() {
        let row = |cell: &CellUsage<'_>| {
            let area = Cell::number(area_of(cell), |area| format!("{area:.2}"));
            vec![Cell::text(cell.name), exact(cell.count), area]
        };
        let rows = cells.iter().take(report.shown(cells.len(), ROWS)).map(row).collect();
        add_table(&["Cell", "Instances", "Area"], rows, cells.len(), "cells");
    }
    let add = |sum: u128, cell: &CellUsage<'_>| sum.saturating_add(cell.count);
    let (count, kinds) = (cells.iter().fold(0, add), several(cells.len() as u64, "kind"));
    let mut total = format!("Cells: {count}, of {kinds}");
    total.extend(area.map(|area| match cells.iter().filter(|it| it.area.is_none()).fold(0, add) {
        0 => format!(". Area: {area:.2}"),
        without => format!(". Area: {area:.2}, leaving out {without} that have none"),
    }));
    lines.extend([String::new(), total]);
    lines.extend((!undefined.is_empty()).then(|| format!("Undefined: {}", listed(undefined))));
    print_lines(&lines)
}

fn exact(count: u128) -> Cell {
    Cell::number(count as f64, |_| count.to_string())
}

/// The `count` modules that hold the most cells, each once and indented below one that instantiates it.
fn hierarchy(Usage { modules, .. }: &Usage<'_>, count: usize) -> Vec<Vec<Cell>> {
    let mut is_reached = vec![false; modules.len()];
    modules.iter().flat_map(|row| &row.children).for_each(|&child| is_reached[child] = true);
    let root = modules.len();
    let candidate = |index: usize, parent| (modules[index].cells, Reverse(index), parent);
    let tops = (0..root).filter(|&index| !is_reached[index]);
    let mut candidates: BinaryHeap<_> = tops.map(|top| candidate(top, root)).collect();
    let (mut below, mut chosen) = (vec![Vec::new(); root + 1], HashSet::new());
    while let Some((_, Reverse(index), parent)) = candidates.pop().filter(|_| chosen.len() < count)
    {
        if chosen.insert(index) {
            below[parent].push(index);
            candidates.extend(modules[index].children.iter().map(|&child| candidate(child, index)));
        }
    }
    let (mut rows, mut waiting) = (Vec::new(), vec![(root, 0)]);
    while let Some((index, depth)) = waiting.pop() {
        if let Some(ModuleUsage { module, count, cells, .. }) = modules.get(index) {
            let name = format!("{}{}", "  ".repeat(depth.min(MOST_INDENTS) - 1), module.name());
            rows.push(vec![Cell::text(name), exact(*count), exact(*cells)]);
        }
        waiting.extend(below[index].iter().rev().map(|&child| (child, depth + 1)));
    }
    rows
}
