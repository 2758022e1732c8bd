//! `gatebench check`

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use gatebench_circuit::{Checked, Finding};
use serde::Serialize;

use super::circuit_args::{
    CircuitArgs, JsonPlace, ReportArgs, print_json, print_lines, strings, tally,
};
use super::parse_args::ParseArgs;
use crate::support::units::several;

/// Look for structural faults, such as a bit with no driver or with two, an open input or a loop
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatebench check top.v --liberty cells.lib")]
pub struct Args {
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    circuit: CircuitArgs,
    #[command(flatten)]
    parse: ParseArgs,
}

#[derive(Serialize)]
struct CheckJson {
    findings: Vec<JsonFinding>,
    undefined: Vec<String>,
    incomplete: Vec<String>,
}

#[derive(Serialize)]
struct JsonFinding {
    kind: &'static str,
    name: String,
    module: String,
    #[serde(flatten)]
    place: JsonPlace,
    message: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let library = args.circuit.library()?;
    // The process is about to end, which frees the memory at once.
    let netlist = ManuallyDrop::new(args.parse.read()?);
    let checked = ManuallyDrop::new(args.circuit.link(&netlist, &library)?).check()?;
    let Checked { findings, undefined, gaps, .. } = &checked;
    args.report.warn_of(gaps);
    if args.report.json {
        let describe = |finding: &Finding| JsonFinding {
            kind: finding.kind.name(),
            name: finding.name.to_string(),
            module: finding.module.to_string(),
            place: (&finding.place).into(),
            message: format!("{} {}", finding.name, finding.message),
        };
        let (undefined, incomplete) = (strings(undefined), strings(gaps));
        let findings = findings.iter().map(describe).collect();
        print_json(&CheckJson { findings, undefined, incomplete })?;
    } else {
        let mut lines = args.report.by_kind(findings, kind);
        lines.push(summary(&checked));
        if !undefined.is_empty() {
            let cells = several(undefined.len() as u64, "undefined cell");
            let examples = strings(undefined.iter().take(3)).join(", ");
            let more = if undefined.len() > 3 { ", ..." } else { "" };
            let remedy = match library.is_empty() {
                true => "Give --liberty, -v or -y.",
                false => "The libraries that were given lack them.",
            };
            let what = format!("the pins of {cells} ({examples}{more})");
            lines.push(format!("Not checked: {what}, and whether their nets are driven. {remedy}"));
        }
        print_lines(&lines)?;
    }
    Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn kind(finding: &Finding) -> &'static str {
    finding.kind.name()
}

pub fn summary(Checked { findings, undefined, gaps, .. }: &Checked) -> String {
    match findings.len() as u64 {
        0 if undefined.is_empty() && gaps.is_empty() => "No findings.".to_owned(),
        0 => "No findings in what could be checked.".to_owned(),
        count => format!("{}: {}.", several(count, "finding"), tally(findings, kind)),
    }
}
