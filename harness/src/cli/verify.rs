//! `gatebench verify`

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use gatebench_circuit::{Circuit, Finding};
use gatebench_netlist::Netlist;
use gatebench_worker::backends::BACKENDS;

use super::circuit_args::{CircuitArgs, SHOWN};
use super::parse_args::{self, ParseArgs};
use super::{check, measure_args};
use crate::store::Limits;
use crate::support::terminal::{printable, say};
use crate::verify::{self, Conclusion, Rereadable};

/// Check that the backends agree, that the netlist survives writing, and that yosys thinks so too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatebench verify -D USE_POWER_PINS top.v cells.v")]
pub struct Args {
    /// Give up the yosys check if it takes longer
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = measure_args::seconds)]
    timeout: Duration,
    /// Leave out the yosys check, which is by far the slowest
    #[arg(long)]
    no_yosys: bool,
    #[command(flatten)]
    circuit: CircuitArgs,
    #[command(flatten)]
    parse: ParseArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let chosen = args.parse.backend(&args.parse.backend)?;
    let others = BACKENDS.iter().filter(|entry| entry.name != chosen.name());
    let others: Vec<_> =
        others.map(|entry| args.parse.backend(entry.name)).collect::<Result<_>>()?;
    let library = args.circuit.library()?;
    let subject = Rereadable::new(args.parse.design()?)?;

    let mut failed = false;
    let mut show = |check: &str, conclusion: Conclusion| {
        failed |= matches!(conclusion, Conclusion::Failed(_));
        // The exit status must tell the result even if no one reads on.
        let _ = writeln!(io::stdout(), "{check:<11} {conclusion}");
    };
    let outcome = subject.read(&*chosen);
    outcome.iter().for_each(parse_args::warn);
    show("backends", verify::backends(&subject, chosen.name(), &outcome, &others));
    let netlist = outcome?;
    show("round trip", verify::round_trip(&netlist, &*chosen, args.parse.threads())?);
    if let Some(conclusion) = structure(&args.circuit.link(&netlist, &library)?) {
        show("structure", conclusion);
    }
    suggest_diff(&netlist);
    let limits = Limits::with_timeout(args.timeout.as_secs_f64());
    let yosys = match args.no_yosys {
        true => Conclusion::NotMade("--no-yosys was given".to_owned()),
        false => verify::yosys(&subject, netlist, &limits)?,
    };
    show("yosys", yosys);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// A fault of the circuit is no fault of reading or writing, so it is told and fails nothing.
fn structure(circuit: &Circuit<'_>) -> Option<Conclusion> {
    let checked = match circuit.check() {
        Ok(checked) => checked,
        Err(error) => return Some(Conclusion::NotMade(printable(error.message()))),
    };
    for Finding { place, kind, name, message, .. } in checked.findings.iter().take(SHOWN) {
        say!("{place}: warning: {}: {name} {message}", kind.name());
    }
    let summary = format!("{} `gatebench check` lists them all", check::summary(&checked));
    (!checked.findings.is_empty()).then_some(Conclusion::Warned(summary))
}

/// Two files that define one module are more likely two versions than one design.
fn suggest_diff(netlist: &Netlist) {
    let versions = netlist.modules().filter(|module| !module.is_library()).find_map(|again| {
        let first = netlist.find_module(again.name())?;
        (first.file() != again.file() && !first.is_library()).then(|| (first.file(), again.file()))
    });
    if let Some((old, new)) = versions {
        say!(
            "warning: verify reads its files as one design, and did not compare them with each other. \
             For that, run: gatebench diff {} {}",
            old.display(),
            new.display()
        );
    }
}
