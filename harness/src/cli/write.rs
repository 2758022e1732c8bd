//! `gatebench write`

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use gatebench_netlist::{Diagnostic, Drafts, Netlist, Style};

use super::edit_args::EditArgs;
use super::parse_args::ParseArgs;
use crate::support::errors::UsageError;
use crate::support::terminal::{printable, say};
use crate::support::{janitor, output};

/// Parse a design and write it back, with or without edits
#[derive(clap::Args)]
#[command(after_help = "In a GLOB, only * and ? are special.\n\n\
                        Examples:\n  gatebench write top.v --style pyverilog -o out.v\n  \
                        gatebench write top.v --drop-cell 'FILL*' --drop-instance 'spare_*' -o out.v.gz\n  \
                        gatebench write top.v --liberty cells.lib --drop-path core/dbg --drop-dead --tie-off 0 -o out.v")]
pub struct Args {
    /// The file to write, compressed if it ends in .gz, .bz2, .xz or .zst; - is standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "output_dir")]
    output: Option<PathBuf>,
    /// Write each file of the design into this folder, in the original style
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    output_dir: Option<PathBuf>,
    /// The layout
    #[arg(long, default_value = "original")]
    style: StyleName,
    #[command(flatten)]
    edits: EditArgs,
    #[command(flatten)]
    parse: ParseArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StyleName {
    /// One line for each instance
    Compact,
    /// As pyverilog's code generator writes it
    Pyverilog,
    /// The input's own bytes, with only the edited statements changed
    Original,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let style = match (args.style, &args.output_dir) {
        (StyleName::Original, _) => Style::Original,
        (_, Some(_)) => {
            return Err(UsageError("--output-dir writes only the original style".to_owned()).into());
        }
        (StyleName::Pyverilog, _) => Style::Pyverilog,
        (StyleName::Compact, _) => Style::Compact,
    };
    let mut netlist =
        if style == Style::Original { args.parse.read_replayable() } else { args.parse.read() }?;
    let report = args.edits.apply(&mut netlist, &*args.parse.backend(&args.parse.backend)?)?;
    args.write(&netlist, style)?;
    report.iter().for_each(|line| say!("{}", printable(line)));
    netlist.write_warnings(style).iter().for_each(|warning| say!("{warning}"));
    // The process is about to end, which frees the memory at once.
    std::mem::forget(netlist);
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn write(&self, netlist: &Netlist, style: Style) -> Result<()> {
        let written = match (&self.output, &self.output_dir) {
            (Some(path), _) => output::write_with(path, |out| {
                Ok(netlist.write_as(path, out, style, self.parse.threads())?)
            }),
            (None, folder) => {
                let (folder, mut watched) = (folder.clone().unwrap_or_default(), Vec::new());
                let watch = |draft: &Path| janitor::watch(draft).map(|it| watched.push(it));
                let files = netlist.draft_files(&folder, watch).and_then(Drafts::commit);
                files.map(drop).with_context(|| format!("cannot write into {}", folder.display()))
            }
        };
        // A fault of the input is shown as reading shows one.
        written.map_err(|error| {
            let inner = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
            let diagnostic = inner.and_then(|inner| inner.downcast_ref::<Diagnostic>()).cloned();
            diagnostic.map_or(error, Into::into)
        })
    }
}
