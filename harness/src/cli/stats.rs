//! `gatebench stats`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use gatebench_worker::protocol::COUNT_NAMES;
use serde::Serializer;
use serde_json::Value;

use super::parse_args::ParseArgs;
use crate::support::output;

/// Parse a design and print its counts
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gatebench stats top.v\n  \
                        gatebench stats --json --digest -D USE_POWER_PINS -f design.f")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Add a fingerprint of what the netlist means, which layout and comments do not change
    #[arg(long)]
    digest: bool,
    #[command(flatten)]
    parse: ParseArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let netlist = args.parse.read()?;
    let counts = gatebench_worker::counts(&netlist);
    let mut fields = COUNT_NAMES.map(|name| (name, Value::from(counts[name]))).to_vec();
    if args.digest {
        fields.push(("digest", netlist.digest().to_string().into()));
    }
    // The process is about to end, which frees the memory at once.
    std::mem::forget(netlist);

    let mut text = Vec::new();
    if args.json {
        serde_json::Serializer::new(&mut text).collect_map(fields)?;
        text.push(b'\n');
    } else {
        for (name, value) in fields {
            writeln!(text, "{name:<12} {}", value.to_string().trim_matches('"'))?;
        }
    }
    output::print(text)?;
    Ok(ExitCode::SUCCESS)
}
