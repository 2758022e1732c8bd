//! `gatebench write`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use gatebench_netlist::{Removal, Removed, Style};

use super::parse_args::ParseArgs;
use crate::support::output;
use crate::support::terminal::say;
use crate::support::units::several;

/// Parse a design and write it back, with or without some of its instances
#[derive(clap::Args)]
#[command(after_help = "In a GLOB, only * and ? are special.\n\n\
                        Examples:\n  gatebench write top.v --style pyverilog -o out.v\n  \
                        gatebench write top.v --drop-cell 'FILL*' --drop-instance 'spare_*' -o out.v.gz")]
pub struct Args {
    /// The file to write, gzipped if it ends in .gz, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The layout
    #[arg(long, default_value = "compact")]
    style: Layout,
    /// Remove the instances of matching cells, their defparams and the wires only they used
    #[arg(long, value_name = "GLOB")]
    drop_cell: Vec<OsString>,
    /// Likewise for the instances with a matching name
    #[arg(long, value_name = "GLOB")]
    drop_instance: Vec<OsString>,
    #[command(flatten)]
    parse: ParseArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layout {
    /// One line for each instance
    Compact,
    /// As pyverilog's code generator writes it
    Pyverilog,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut netlist = args.parse.read()?;
    let removed = args.removal().map(|removal| netlist.remove(&removal));
    let style = match args.style {
        Layout::Compact => Style::Compact,
        Layout::Pyverilog => Style::Pyverilog,
    };
    output::write_with(&args.output, |out| {
        if args.output.extension().is_some_and(|extension| extension == "gz") {
            let mut encoder = GzEncoder::new(out, Compression::default());
            netlist.write(&mut encoder, style, args.parse.threads())?;
            Ok(encoder.try_finish()?)
        } else {
            Ok(netlist.write(out, style, args.parse.threads())?)
        }
    })?;
    removed.iter().for_each(report);
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn removal(&self) -> Option<Removal> {
        let cells = self.drop_cell.iter().map(|glob| glob.as_encoded_bytes());
        let instances = self.drop_instance.iter().map(|glob| glob.as_encoded_bytes());
        let is_wanted = cells.len() + instances.len() > 0;
        is_wanted.then(|| {
            instances.fold(cells.fold(Removal::default(), Removal::cell), Removal::instance)
        })
    }
}

fn report(removed: &Removed) {
    let unmatched =
        [("cell", &removed.unmatched_cells), ("instance", &removed.unmatched_instances)];
    for (kind, patterns) in unmatched {
        for pattern in patterns {
            say!("warning: --drop-{kind} '{pattern}' matched nothing");
        }
    }
    say!(
        "removed {}, {} and {}; {} lost a pin",
        several(removed.instances, "instance"),
        several(removed.defparams, "defparam"),
        several(removed.nets, "wire"),
        several(removed.nets_that_lost_a_pin, "remaining net"),
    );
}
