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
        let findings = findings.iter().map(describe).collect();
        print_json(&CheckJson {
            findings,
            undefined: strings(undefined),
            incomplete: strings(gaps),
        })?;
    } else {
        let mut lines = args.report.by_kind(findings, |finding| finding.kind.name());
        lines.push(summary(&checked));
        if !undefined.is_empty() {
            let examples = strings(undefined.iter().take(3)).join(", ");
            lines.push(format!(
                "Not checked: the pins of {} ({examples}{}), and whether their nets are driven. {}",
                several(undefined.len() as u64, "undefined cell"),
                if undefined.len() > 3 { ", ..." } else { "" },
                if library.is_empty() {
                    "Give --liberty, -v or -y."
                } else {
                    "The libraries that were given lack them."
                },
            ));
        }
        print_lines(&lines)?;
    }
    Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn summary(Checked { findings, undefined, gaps, .. }: &Checked) -> String {
    match findings.len() as u64 {
        0 if undefined.is_empty() && gaps.is_empty() => "No findings.".to_owned(),
        0 => "No findings in what could be checked.".to_owned(),
        count => format!(
            "{}: {}.",
            several(count, "finding"),
            tally(findings, |finding| finding.kind.name())
        ),
    }
}
