//! The commands that build a commit, and what they depend on.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::git::{Commit, isolated};
use crate::process::{Ending, Failure, Finished, Invocation, run_checked, run_limited};
use crate::store::Limits;
use crate::tools::python;

const SHOWN_LOG_LINES: usize = 20;
/// A variable whose name starts like one of these changes what a compiler makes.
const BUILD_VARIABLES: [&str; 9] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_PROFILE_",
    "CC",
    "CXX",
    "CFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
];

/// How a commit becomes something that runs.
#[derive(Clone, Copy, Debug)]
pub enum Recipe<'a> {
    /// A release build of our worker, with these backends.
    Worker(&'a BTreeSet<&'static str>),
    /// A tool's `build` command, which may be empty.
    Command { words: &'a [String], venv: bool },
}

/// The folder that holds all that one recipe made of one commit.
#[derive(Clone, Debug, PartialEq)]
pub struct Build(pub(super) PathBuf);

impl Build {
    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn worker(&self) -> PathBuf {
        self.0.join("gatebench")
    }

    pub fn checkout(&self) -> PathBuf {
        self.0.join("checkout")
    }

    pub fn venv(&self) -> PathBuf {
        self.0.join("venv")
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{commit} does not build:\n{log}")]
pub struct DoesNotBuild {
    commit: Commit,
    pub log: String,
    /// Otherwise we may be unable to build a commit that is sound.
    pub is_commits_fault: bool,
}

impl DoesNotBuild {
    /// Takes this error out from among the others.
    pub fn split<T>(result: Result<T>) -> Result<Result<T, Self>> {
        result.map(Ok).or_else(|error| error.downcast().map(Err))
    }

    fn new(commit: &Commit, log: String) -> Self {
        Self { commit: commit.clone(), log, is_commits_fault: true }
    }
}

impl Recipe<'_> {
    /// A hash of each file outside the checkout that it names, such as a shared script.
    pub(super) fn outside_files(self) -> Vec<u64> {
        let Self::Command { words: command, venv } = self else { return Vec::new() };
        // A word may itself be a line for a shell, or an option such as `--file=/a/b`.
        let parts = command.iter().flat_map(|word| shlex::split(word).unwrap_or_default());
        let words = parts.chain(command.iter().cloned());
        let paths = words.map(|word| PathBuf::from(word.rsplit('=').next().unwrap_or_default()));
        let program = command.first().filter(|word| !word.contains('/')).map(PathBuf::from);
        let programs = program.into_iter().chain(venv.then(python::interpreter));
        let programs = programs.filter_map(|program| which::which(program).ok());
        let files =
            paths.filter(|path| path.is_absolute()).chain(programs).filter(|path| path.is_file());
        files.filter_map(|file| Some(xxh3_64(&fs::read(file).ok()?))).collect()
    }
}

/// Has cargo build the worker in `checkout`, and copies it into `build`.
pub(super) fn build_worker(
    commit: &Commit,
    backends: &BTreeSet<&str>,
    [checkout, target]: [&Path; 2],
    build: &Build,
) -> Result<()> {
    if !checkout.join("harness/worker/Cargo.toml").exists() {
        let error = DoesNotBuild::new(commit, "it has no crate harness/worker".into());
        bail!(DoesNotBuild { is_commits_fault: false, ..error });
    }
    let features = Vec::from_iter(backends.iter().copied()).join(",");
    let mut cargo = isolated("cargo");
    cargo.args(["build", "--release", "--manifest-path=Cargo.toml"]);
    cargo.args(["--package=gatebench-worker", "--no-default-features", "--features", &features]);
    cargo.args(["--message-format=json-render-diagnostics", "--target-dir"]).arg(target);
    // Only cargo's word says which file is this build's: one at the usual path may be older.
    let messages = run(&Invocation::from(&*cargo.current_dir(checkout)), commit)?;
    let built = messages.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    });
    fs::copy(built.context("cargo named no executable")?, build.worker())?;
    // Writing it back to disk would otherwise compete with the first samples.
    Ok(File::open(build.worker())?.sync_all()?)
}

/// Runs a tool's `build` command in the checkout of `build`.
pub(super) fn build_tool(
    commit: &Commit,
    words: &[String],
    venv: bool,
    build: &Build,
) -> Result<()> {
    let (checkout, venv) = (build.checkout(), venv.then(|| build.venv()));
    let mut words = words.to_vec();
    if let Some(venv) = &venv {
        create_venv(venv)?;
        let python = python::interpreter_of(venv);
        let python = python.to_str().context("the path of the cache is not UTF-8")?;
        words.iter_mut().for_each(|word| *word = word.replace("{python}", python));
    }
    let Some((first, arguments)) = words.split_first() else { return Ok(()) };
    let program = if first.contains('/') { checkout.join(first) } else { first.into() };
    let is_absent = program.starts_with(&checkout) && !program.exists();
    ensure!(!is_absent, DoesNotBuild::new(commit, format!("it has no {first}")));
    let mut command = isolated(program);
    // A target folder shared among checkouts would hand one commit's binary to another.
    command.args(arguments).current_dir(checkout).env_remove("CARGO_TARGET_DIR");
    let mut command = Invocation::from(&command);
    venv.iter().for_each(|venv| python::activate(venv, &mut command));
    run(&command, commit).map(drop)
}

fn create_venv(venv: &Path) -> Result<()> {
    let mut command = Command::new(python::interpreter());
    command.args(["-I", "-m", "venv", "--clear"]).arg(venv);
    let made = run_checked(&(&command).into(), &Limits::NONE)?;
    made.map(drop).map_err(|it| anyhow!("Python cannot make a virtual environment: {}", it.cause))
}

/// The end of the standard output of a build that succeeds.
fn run(command: &Invocation, commit: &Commit) -> Result<String> {
    let program = command.argv[0].display();
    let finished = run_limited(command, &Limits::NONE)?;
    let Some(failure) = Failure::of(&finished, &Limits::NONE) else { return Ok(finished.stdout) };
    let Finished { ending, stdout, stderr, .. } = finished;
    match ending {
        Ending::NotStarted(why) => bail!("cannot run {program}: {why}"),
        Ending::Exited(code) if !failure.blames_a_full_disk() => {
            let log = if stderr.trim().is_empty() { stdout } else { stderr };
            let log = format!("{log}{program} exited with status {code}");
            let lines: Vec<&str> = log.lines().collect();
            let log = lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..].join("\n");
            bail!(DoesNotBuild::new(commit, log))
        }
        _ => bail!("{program} was stopped while building {commit}: {}", failure.cause),
    }
}

/// The compilers' versions, and a hash of the variables that steer them.
pub(super) fn toolchain(root: &Path) -> String {
    let versions = ["rustc", "cc"].into_iter().filter_map(|compiler| {
        let output = isolated(compiler).arg("--version").current_dir(root).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).lines().next()?.to_owned())
    });
    let mut variables: Vec<_> = env::vars_os()
        .filter(|(name, _)| BUILD_VARIABLES.iter().any(|v| name.to_string_lossy().starts_with(v)))
        .collect();
    variables.sort();
    let flags = format!("flags {:016x}", xxh3_64(format!("{variables:?}").as_bytes()));
    versions.chain((!variables.is_empty()).then_some(flags)).collect::<Vec<_>>().join("; ")
}
