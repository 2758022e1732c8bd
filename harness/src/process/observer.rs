//! Learning which files a command uses. A child of ours traces it, under the usual limits.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::{Failure, Invocation, run_checked};
use crate::store::Limits;
use crate::support::home;
use crate::support::sys::{self, Used};

#[derive(clap::Args)]
pub struct Args {
    answer: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The files that the command used, however it ended, or else why it could not be watched.
pub fn observe(mut command: Invocation, limits: &Limits) -> Result<Result<Used, Failure>> {
    let scratch = home::scratch_folder()?;
    let answer = scratch.path().join("used.json");
    let observer = [sys::own_executable(), "observe".into(), answer.clone(), "--".into()];
    command.argv.splice(..0, observer.map(OsString::from));
    if let Err(failure) = run_checked(&command, limits)? {
        return Ok(Err(failure));
    }
    let lists: [Vec<OsString>; 2] = serde_json::from_slice(&fs::read(answer)?)?;
    let [executed, read] = lists.map(|paths| paths.into_iter().map(PathBuf::from).collect());
    Ok(Ok(Used { executed, read }))
}

/// The child's side.
pub fn run(args: Args) -> Result<ExitCode> {
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    let Used { executed, read } = sys::trace_files(command).context("ptrace is not allowed")?;
    // JSON can hold an `OsString`, whatever its bytes.
    let files = |paths: BTreeSet<PathBuf>| -> Vec<OsString> {
        paths.into_iter().filter(|path| path.is_file()).map(Into::into).collect()
    };
    let lists = serde_json::to_vec(&[executed, read].map(files))?;
    fs::write(args.answer, lists).with_context(home::cannot_write)?;
    Ok(ExitCode::SUCCESS)
}
