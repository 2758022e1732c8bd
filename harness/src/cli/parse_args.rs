//! The options that all parsing commands share.

use std::num::NonZero;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use gatebench_netlist::{Backend, Design, Netlist, Options, RelativeTo, Source};
use gatebench_worker::backends::{self, BACKENDS};

use crate::support::errors::UsageError;
use crate::support::terminal::say;

const RARE: &str = "Rarely needed";

#[derive(clap::Args)]
#[command(next_help_heading = "Parsing")]
pub struct ParseArgs {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    options: ReadArgs,
}

// How to read, for a command that names its files itself.
#[derive(clap::Args)]
#[command(next_help_heading = "Parsing")]
pub struct ReadArgs {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = Options::parse_define)]
    defines: Vec<(String, String)>,
    /// Look for included files here too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Read this file of cell models too
    #[arg(short = 'v', value_name = "FILE")]
    library_files: Vec<PathBuf>,
    /// Look here for CELL.v, if a cell is used and not defined
    #[arg(short = 'y', value_name = "DIR")]
    library_dirs: Vec<PathBuf>,
    /// Refuse behavioural and encrypted items, which otherwise draw a warning
    #[arg(long)]
    strict: bool,
    /// The parser to use
    #[arg(long, default_value = "hand", value_parser = backend_names(), help_heading = RARE)]
    pub backend: String,
    /// The most threads to use [default: one per core]
    #[arg(long, value_name = "N", help_heading = RARE)]
    threads: Option<NonZero<usize>>,
    /// The CPU variant of `hand`, from `gatebench list` [default: the best that is supported]
    #[arg(long, value_name = "VARIANT", help_heading = RARE)]
    pub cpu: Option<String>,
}

impl ParseArgs {
    /// Reads the design with the chosen backend, and prints its warnings.
    pub fn read(&self) -> Result<Netlist> {
        self.options.read(&self.options.design(&self.inputs.0)?)
    }

    /// Likewise, but with streams held in memory, so that the netlist's sources can be read again.
    pub fn read_replayable(&self) -> Result<Netlist> {
        let design = self.options.design(&self.inputs.0)?;
        let sources = design.sources().into_iter().map(Source::replayable);
        let sources = sources.collect::<Result<Vec<_>, _>>().context("cannot read the input")?;
        self.options.read_sources(&sources, &design)
    }

    /// The design for other programs to read: what `-y` finds is among its files.
    pub fn design(&self) -> Result<Design> {
        let mut design = self.options.design(&self.inputs.0)?;
        if !design.options.library_dirs.is_empty() {
            let is_stream = |path: &PathBuf| path == "-" || path.exists() && !path.is_file();
            ensure!(
                !design.files.iter().any(is_stream),
                UsageError("this command reads twice with -y, so it needs plain files".to_owned())
            );
            let backend = self.backend(&self.backend)?;
            let netlist = gatebench_netlist::read(&*backend, &design.sources(), &design.options)?;
            for found in netlist.files().skip(design.files.len()) {
                design.add_library_file(found.to_owned());
            }
        }
        Ok(design)
    }
}

impl Deref for ParseArgs {
    type Target = ReadArgs;

    fn deref(&self) -> &ReadArgs {
        &self.options
    }
}

impl ReadArgs {
    /// Reads a design with the chosen backend, and prints its warnings.
    pub fn read(&self, design: &Design) -> Result<Netlist> {
        self.read_sources(&design.sources(), design)
    }

    fn read_sources(&self, sources: &[Source], design: &Design) -> Result<Netlist> {
        let backend = self.backend(&self.backend)?;
        let netlist = gatebench_netlist::read(&*backend, sources, &design.options)?;
        warn(&netlist);
        Ok(netlist)
    }

    /// The files and options, with those from file lists. `-D`, `-I` and `-y` take precedence.
    pub fn design(&self, inputs: &[Input]) -> Result<Design> {
        let mut design = Design::default();
        (design.options.threads, design.options.strict) = (self.threads(), self.strict);
        design.options.include_dirs.clone_from(&self.include_dirs);
        design.options.library_dirs.clone_from(&self.library_dirs);
        for (path, list) in inputs {
            match *list {
                Some(relative_to) => design.add_list(path, relative_to)?,
                None => design.files.push(path.clone()),
            }
        }
        design.warnings.iter().for_each(|warning| say!("{warning}"));
        ensure!(!design.files.is_empty(), "the file lists name no file");
        self.library_files.iter().for_each(|path| design.add_library_file(path.clone()));
        design.options.defines.extend_from_slice(&self.defines);
        let from_stdin = design.files.iter().filter(|&path| path == Path::new("-")).count();
        ensure!(from_stdin <= 1, UsageError("standard input can be read only once".to_owned()));
        Ok(design)
    }

    /// The backend of that name, in the CPU variant that was asked for.
    pub fn backend(&self, name: &str) -> Result<Box<dyn Backend>> {
        Ok(backends::build(name, self.cpu.as_deref()).map_err(UsageError::from)?.backend)
    }

    /// 0 stands for one per core.
    pub fn threads(&self) -> usize {
        self.threads.map_or(0, NonZero::get)
    }
}

pub fn warn(netlist: &Netlist) {
    netlist.warnings().iter().for_each(|warning| say!("{warning}"));
}

fn backend_names() -> PossibleValuesParser {
    BACKENDS.iter().map(|backend| backend.name).into()
}

/// A file, or a file list and what its paths start from.
pub type Input = (PathBuf, Option<RelativeTo>);

/// Files and file lists in the order of the command line, which clap's derive would lose.
struct Inputs(Vec<Input>);

impl clap::FromArgMatches for Inputs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let kinds = [
            ("files", None),
            ("f", Some(RelativeTo::WorkingFolder)),
            ("F", Some(RelativeTo::List)),
        ];
        let mut inputs = Vec::new();
        for (id, list) in kinds {
            let paths = matches.get_many::<PathBuf>(id).into_iter().flatten();
            let positions = matches.indices_of(id).into_iter().flatten();
            inputs.extend(positions.zip(paths.map(|path| (path.clone(), list))));
        }
        inputs.sort_by_key(|(position, _)| *position);
        Ok(Self(inputs.into_iter().map(|(_, input)| input).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|inputs| *self = inputs)
    }
}

impl clap::Args for Inputs {
    fn augment_args(command: Command) -> Command {
        let paths =
            |id| Arg::new(id).action(ArgAction::Append).value_parser(value_parser!(PathBuf));
        let list = |id, flag| paths(id).short(flag).value_name("FILELIST");
        command.args([
            paths("files")
                .value_name("FILE")
                .required_unless_present_any(["f", "F"])
                .help("The files of one design, compressed or not; - is standard input"),
            list("f", 'f').help("Read a file list whose paths are relative to the working folder"),
            list("F", 'F').help("Read a file list whose paths are relative to the list"),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
