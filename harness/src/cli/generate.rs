//! `gatebench generate`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gatebench_corpora::{Counts, Size, Spec, Style};

use super::measure_args;
use crate::support::output;
use crate::support::terminal::say;

/// Write a synthetic netlist
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("amount").required(true),
    after_help = "Examples:\n  gatebench generate --size 340MB -o big.v\n  \
                  gatebench generate --instances 50000 --style yosys --flat -o flat.v"
)]
pub struct Args {
    /// How large the file is to be, such as 340MB or 2GiB
    #[arg(long, group = "amount", value_parser = measure_args::size)]
    size: Option<u64>,
    /// How many instances it is to hold, fillers aside. The design is then the same in each style
    #[arg(long, group = "amount", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    instances: Option<u64>,
    /// The tool whose layout to imitate
    #[arg(long, default_value_t, value_parser = styles())]
    style: Style,
    /// Write one module, in place of a hierarchy
    #[arg(long)]
    flat: bool,
    /// Chooses among the designs of this size
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let size = args.size.map(Size::Bytes).or(args.instances.map(Size::Instances));
    let mut spec = Spec::new(args.style, size.expect("clap requires one of the two"));
    (spec.flat, spec.seed) = (args.flat, args.seed);
    let Counts { modules, instances, connections, nets, .. } =
        output::write_with(&args.output, |out| Ok(spec.write(out)?))?;
    say!("modules {modules}, instances {instances}, connections {connections}, nets {nets}");
    Ok(ExitCode::SUCCESS)
}

fn styles() -> impl TypedValueParser<Value = Style> {
    PossibleValuesParser::new(Style::ALL.iter().map(|style| style.name()))
        .try_map(|name| name.parse::<Style>())
}
