//! `gatebench verify`

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use gatebench_worker::backends::BACKENDS;

use super::measure_args;
use super::parse_args::{self, ParseArgs};
use crate::store::Limits;
use crate::verify::{self, Conclusion, Subject};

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
    parse: ParseArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let chosen = args.parse.backend(&args.parse.backend)?;
    let others = BACKENDS.iter().filter(|entry| entry.name != chosen.name());
    let others: Vec<_> =
        others.map(|entry| args.parse.backend(entry.name)).collect::<Result<_>>()?;
    let subject = Subject::new(args.parse.design()?)?;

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
    let limits = Limits::with_timeout(args.timeout.as_secs_f64());
    let yosys = match args.no_yosys {
        true => Conclusion::NotMade("--no-yosys was given".to_owned()),
        false => verify::yosys(&subject, netlist, &limits)?,
    };
    show("yosys", yosys);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
