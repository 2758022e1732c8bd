//! The cache of built commits, one folder per repository.
//!
//! Our own workspace is built in one checkout with one target folder, so that a commit costs only
//! what it changed, and its binary is copied out. A user's tool gets a checkout per commit.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{cmp, env};

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use super::git::{Commit, Repository, isolated};
use crate::process::{Ending, Failure, Finished, run_limited};
use crate::store::Limits;
use crate::support::home;
use crate::support::terminal::say;

/// The most recently used builds that outlive a command.
const KEPT: usize = 32;
const SHOWN_LOG_LINES: usize = 20;
/// Written last, so that a build that was killed is never used. Its date is that of the last use.
const READY: &str = "ready";
const BINARY: &str = "gatebench";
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
    Command(&'a [String]),
}

/// The commit is at fault, not the machine or the user.
#[derive(Debug, thiserror::Error)]
#[error("{commit} does not build:\n{log}")]
pub struct DoesNotBuild {
    commit: Commit,
    pub log: String,
}

impl DoesNotBuild {
    /// Takes this error out from among the others.
    pub fn split<T>(result: Result<T>) -> Result<Result<T, Self>> {
        result.map(Ok).or_else(|error| error.downcast().map(Err))
    }
}

pub struct Builds {
    pub repository: Repository,
    folder: PathBuf,
    /// A base built by last month's compiler must not meet a head built by today's.
    pub toolchain: String,
    /// Held throughout a command, which also keeps two from disturbing each other's times.
    _lock: File,
}

impl Builds {
    pub fn open(repository: Repository) -> Result<Self> {
        let name = format!("{:016x}", xxh3_64(repository.root().as_os_str().as_encoded_bytes()));
        let parent = home::folder("builds")?;
        // The cache may lie in the working tree, of which it must not become a part.
        fs::write(parent.join(".gitignore"), "*\n")?;
        let lock = File::create(parent.join(format!("{name}.lock")))?;
        if lock.try_lock().is_err() {
            say!("Waiting for another gatebench that is measuring this repository");
            lock.lock()?;
        }
        let folder = parent.join(name);
        fs::create_dir_all(folder.join("commits"))?;
        let toolchain = toolchain(repository.root());
        let builds = Self { repository, folder, toolchain, _lock: lock };
        builds.prune()?;
        Ok(builds)
    }

    pub fn working_tree(&self) -> Result<Commit> {
        self.repository.snapshot(&self.snapshots()).context("cannot copy the working tree")
    }

    /// The binary or the checkout that `recipe` makes of `commit`. Fails with [`DoesNotBuild`] if
    /// the build does; that is never cached, since the cause may pass.
    pub fn get(&self, commit: &Commit, recipe: Recipe) -> Result<PathBuf> {
        let key = format!("{recipe:?} {} {:?}", self.toolchain, outside_files(recipe));
        let key = xxh3_64(key.as_bytes());
        // Both sides' paths are equally long, as their length shifts a process's stack.
        let entry = self.folder.join(format!("commits/{}-{key:016x}", commit.hash));
        let product = match recipe {
            Recipe::Worker(_) => entry.join(BINARY),
            Recipe::Command(_) => entry.join("checkout"),
        };
        if !entry.join(READY).exists() {
            say!("Building {commit}");
            fs::create_dir_all(&entry)?;
            match recipe {
                Recipe::Worker(backends) => self.build_worker(commit, backends, &product)?,
                Recipe::Command(command) => self.build_checkout(commit, command, &product)?,
            }
        }
        fs::write(entry.join(READY), "\n")?;
        Ok(product)
    }

    fn build_worker(
        &self,
        commit: &Commit,
        backends: &BTreeSet<&str>,
        binary: &Path,
    ) -> Result<()> {
        let checkout = self.folder.join("checkout");
        self.repository.check_out(&commit.hash, &checkout, &self.snapshots())?;
        let mut cargo = isolated("cargo");
        cargo.args(["build", "--release", "--manifest-path=Cargo.toml"]);
        cargo.arg("--message-format=json-render-diagnostics");
        if checkout.join("harness/worker/Cargo.toml").exists() {
            let features = Vec::from_iter(backends.iter().copied()).join(",");
            cargo.args(["--package=gatebench-worker", "--no-default-features"]);
            cargo.arg(format!("--features={features}"));
        } else {
            // An older commit has its worker inside the harness, which is never on the clock.
            cargo.args(["--bin", BINARY]);
            cargo.arg("--config=profile.release.package.gatebench.incremental=true");
        }
        cargo.arg("--target-dir").arg(self.folder.join("target"));
        // Only cargo's word says which file is this build's: one at the usual path may be older.
        let messages = run(cargo.current_dir(checkout), commit)?;
        let built = messages.lines().rev().find_map(|line| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        });
        fs::copy(built.context("cargo named no executable")?, binary)?;
        // Writing it back to disk would otherwise compete with the first samples.
        Ok(File::open(binary)?.sync_all()?)
    }

    fn build_checkout(&self, commit: &Commit, command: &[String], checkout: &Path) -> Result<()> {
        self.repository.check_out(&commit.hash, checkout, &self.snapshots())?;
        let Some((program, arguments)) = command.split_first() else { return Ok(()) };
        let program = if program.contains('/') { checkout.join(program) } else { program.into() };
        if program.starts_with(checkout) && !program.exists() {
            bail!(DoesNotBuild {
                commit: commit.clone(),
                log: format!("it has no {}", command[0])
            });
        }
        // A target folder shared among checkouts would hand one commit's binary to another.
        let mut build = isolated(program);
        run(build.args(arguments).current_dir(checkout).env_remove("CARGO_TARGET_DIR"), commit)?;
        Ok(())
    }

    fn snapshots(&self) -> PathBuf {
        self.folder.join("snapshots")
    }

    fn prune(&self) -> Result<()> {
        let entries = fs::read_dir(self.folder.join("commits"))?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<Result<Vec<_>>>()?;
        let last_use = |entry: &PathBuf| entry.join(READY).metadata().ok()?.modified().ok();
        entries.sort_by_cached_key(|entry| cmp::Reverse(last_use(entry)));
        for entry in entries.iter().skip(KEPT) {
            // What cannot be removed costs only space, once it no longer counts as built.
            fs::remove_file(entry.join(READY)).ok();
            fs::remove_dir_all(entry).ok();
        }
        Ok(())
    }
}

/// The end of the standard output of a build that succeeds.
fn run(command: &Command, commit: &Commit) -> Result<String> {
    let program = command.get_program().display().to_string();
    let finished = run_limited(&command.into(), &Limits::NONE)?;
    let Some(failure) = Failure::of(&finished, &Limits::NONE) else { return Ok(finished.stdout) };
    let Finished { ending, stdout, stderr, .. } = finished;
    match ending {
        Ending::NotStarted(why) => bail!("cannot run {program}: {why}"),
        Ending::Exited(code) if !failure.blames_a_full_disk() => {
            let log = if stderr.trim().is_empty() { stdout } else { stderr };
            let log = format!("{log}{program} exited with status {code}");
            let lines: Vec<&str> = log.lines().collect();
            let log = lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..].join("\n");
            bail!(DoesNotBuild { commit: commit.clone(), log })
        }
        _ => bail!("{program} was stopped while building {commit}: {}", failure.cause),
    }
}

/// A hash of each file outside the checkout that a build command names, such as a shared script.
fn outside_files(recipe: Recipe) -> Vec<u64> {
    let Recipe::Command(command) = recipe else { return Vec::new() };
    // A word may itself be a line for a shell, or an option such as `--file=/a/b`.
    let parts = command.iter().flat_map(|word| shlex::split(word).unwrap_or_default());
    let words = parts.chain(command.iter().cloned());
    let paths = words.map(|word| PathBuf::from(word.rsplit('=').next().unwrap_or_default()));
    let program =
        command.first().filter(|word| !word.contains('/')).and_then(|w| which::which(w).ok());
    let files =
        paths.filter(|path| path.is_absolute()).chain(program).filter(|path| path.is_file());
    files.filter_map(|file| Some(xxh3_64(&fs::read(file).ok()?))).collect()
}

/// The compilers' versions, and a hash of the variables that steer them.
fn toolchain(root: &Path) -> String {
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
