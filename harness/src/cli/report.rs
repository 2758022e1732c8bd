//! `gatebench report`

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::report;
use crate::store::Results;
use crate::studies::rendering::{self, Format};
use crate::support::output;

/// Render stored results again, or merge several runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatebench report reports/reference --format csv\n  \
    gatebench report reports/monday reports/tuesday --out reports/both")]
pub struct Args {
    /// Folders that hold a results.json; runs of different machines are kept apart
    #[arg(required = true, value_name = "DIR")]
    runs: Vec<PathBuf>,
    /// What to print
    #[arg(long, default_value = "table")]
    format: Format,
    /// Also write report.md and index.html, with the profiles, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut runs = args.runs.iter().map(|path| Results::load(path)).collect::<Result<Vec<_>>>()?;
    if let Some(out) = &args.out {
        output::create_folder(out)?;
    }
    for (index, (results, path)) in runs.iter_mut().zip(&args.runs).enumerate() {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let files = results
            .profiles
            .iter_mut()
            .flat_map(|profile| [&mut profile.svg, &mut profile.folded, &mut profile.protobuf]);
        for file in files {
            let Some(name) = file.take() else { continue };
            let is_inside =
                Path::new(&name).components().all(|c| matches!(c, Component::Normal(_)));
            ensure!(is_inside, "{} names a profile outside its folder: {name}", path.display());
            *file = reachable(folder, name, index + 1, args.out.as_deref())?;
        }
    }
    let machines = report::by_machine(runs);
    if let Some(out) = &args.out {
        rendering::write(&machines, out)?;
    }
    output::print(rendering::render(&machines, args.format)?)?;
    Ok(ExitCode::SUCCESS)
}

/// The path to a profile's file from `out`, into which it is copied if need be, or else from the
/// working folder. `None` if the file is gone.
fn reachable(
    folder: &Path,
    name: String,
    run: usize,
    out: Option<&Path>,
) -> Result<Option<String>> {
    let source = folder.join(&name);
    let Ok(real) = source.canonicalize() else { return Ok(None) };
    let Some(out) = out else { return Ok(Some(source.to_string_lossy().into_owned())) };
    if out.join(&name).canonicalize().is_ok_and(|there| there == real) {
        return Ok(Some(name));
    }
    let name = format!("run-{run}/{name}");
    let target = out.join(&name);
    let contents =
        fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
    output::create_folder(target.parent().unwrap_or(out))?;
    output::write(&target, contents)?;
    Ok(Some(name))
}
