//! `gatebench setup`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::corpus::{REAL, public};
use crate::process::interrupt;
use crate::support::errors::UsageError;
use crate::support::terminal::say;
use crate::support::{home, suggest};
use crate::tools::{self, own_package, setup, sverilogparse};

/// Install the pinned external tools into a private folder, without root, or repair them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  GATEBENCH_HOME=/scratch/gatebench gatebench setup --python python3.12
  gatebench setup --build sverilogparse   # the fastest peer, from its source
  gatebench setup --corpora               # download the public netlists
  gatebench setup --save-wheels wheels    # on a machine with a network
  gatebench setup --wheels wheels         # on one without")]
pub struct Args {
    #[command(flatten)]
    sources: setup::Sources,
    /// Also put the packages into this folder, for --wheels on another machine
    #[arg(long, value_name = "DIR", conflicts_with = "wheels")]
    save_wheels: Option<PathBuf>,
    /// Do not build gatebench's own Python package, which hand-python needs
    #[arg(long)]
    no_build: bool,
    /// Install no other tool, but build this one from a pinned commit of its repository, with cargo
    #[arg(long, value_name = "TOOL", value_parser = [sverilogparse::TOOL])]
    #[arg(conflicts_with_all = ["corpora", "corpora_from", "save_wheels", "wheels"])]
    build: Option<String>,
    /// Take that commit from this tar archive, in place of a download
    #[arg(long, value_name = "ARCHIVE", requires = "build")]
    source: Option<PathBuf>,
    /// Install no tool, but download these public netlists [default: all]
    #[arg(long, value_name = "NAME", num_args = 0.., default_missing_value = REAL)]
    corpora: Vec<PathBuf>,
    /// Install no tool, but take the public netlists from this folder, by their checksums
    #[arg(long, value_name = "DIR")]
    corpora_from: Option<PathBuf>,
    /// A TOML file with public corpora of your own
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if !args.corpora.is_empty() || args.corpora_from.is_some() {
        return get_corpora(&args).map(|()| ExitCode::SUCCESS);
    }
    if let Some(tool) = &args.build {
        say!("{tool} is {}", sverilogparse::build(args.source.as_deref())?.display());
        return Ok(ExitCode::SUCCESS);
    }
    let folder = setup::install(&args.sources)?;
    if let Err(error) = setup::install_own_package(&args.sources, !args.no_build) {
        interrupt::check()?;
        say!(
            "warning: {} is left out, for want of our Python package: {error:#}",
            own_package::TOOL
        );
    }
    say!("The external tools are in {}", folder.display());
    if let Some(wheels) = &args.save_wheels {
        setup::save_wheels(wheels)?;
        say!("Their wheels are in {}", wheels.display());
    }
    Ok(ExitCode::SUCCESS)
}

fn get_corpora(args: &Args) -> Result<()> {
    let catalog = tools::catalog(args.config.as_deref())?;
    let all = catalog.named(REAL.as_ref());
    let mut entries = if args.corpora.is_empty() { all.clone() } else { Vec::new() };
    for name in &args.corpora {
        let named = catalog.named(name);
        let known: Vec<&str> = all.iter().map(|entry| entry.name()).collect();
        let unknown = suggest::unknown("public corpus", &name.to_string_lossy(), &known);
        ensure!(named.iter().any(|entry| entry.public().is_some()), UsageError(unknown));
        entries.extend(named);
    }
    match &args.corpora_from {
        Some(folder) => public::take_from(folder, &entries)?,
        None => public::download(&entries)?,
    }
    say!("The public netlists are in {}", home::folder("corpora")?.display());
    Ok(())
}
