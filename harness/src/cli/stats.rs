//! `gatebench stats`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serializer;
use serde_json::Value;

use super::parse_args::ParseArgs;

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
    let counts = netlist.counts();
    let mut fields: Vec<(&str, Value)> = vec![
        ("modules", counts.modules.into()),
        ("ports", counts.ports.into()),
        ("instances", counts.instances.into()),
        ("connections", counts.connections.into()),
        ("assigns", counts.assigns.into()),
        ("nets", counts.nets.into()),
        ("opaque", counts.opaque.into()),
    ];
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
    io::stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
