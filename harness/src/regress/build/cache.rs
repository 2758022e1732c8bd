//! The cache of built commits, one folder per repository.
//!
//! Our own workspace is built in one checkout with one target folder, so that a commit costs only
//! what it changed, and its binary is copied out. A user's tool gets a checkout per commit.

use std::cell::RefCell;
use std::cmp;
use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use super::git::{Commit, Repository};
use super::recipe::{self, Build, DoesNotBuild, Recipe};
use crate::support::home;
use crate::support::terminal::say;

/// The most recently used builds that outlive a command.
const KEPT: usize = 32;
/// Written last, so that a build that was killed is never used. Its date is that of the last use.
const READY: &str = "ready";
/// Written before and after the build command. Their dates are on the clock that dates all files.
const STARTED: &str = "started";
const ENDED: &str = "ended";

pub struct Builds {
    pub repository: Repository,
    folder: PathBuf,
    /// A base built by last month's compiler must not meet a head built by today's.
    pub toolchain: String,
    /// Kept for this command only, since the cause may pass.
    failed: RefCell<HashMap<PathBuf, DoesNotBuild>>,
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
        let (folder, toolchain) = (folder.canonicalize()?, recipe::toolchain(repository.root()));
        let builds =
            Self { repository, folder, toolchain, failed: RefCell::default(), _lock: lock };
        builds.prune()?;
        Ok(builds)
    }

    pub fn working_tree(&self) -> Result<Commit> {
        self.repository.snapshot(&self.snapshots()).context("cannot copy the working tree")
    }

    /// What `recipe` makes of `commit`. Fails with [`DoesNotBuild`] if the build does.
    pub fn get(&self, commit: &Commit, recipe: Recipe) -> Result<Build> {
        let key = format!("{recipe:?} {} {:?}", self.toolchain, recipe.outside_files());
        let key = xxh3_64(key.as_bytes());
        // Both sides' paths are equally long, as their length shifts a process's stack.
        let build = Build(self.folder.join(format!("commits/{}-{key:016x}", commit.hash)));
        if let Some(error) = self.failed.borrow().get(build.folder()) {
            bail!(error.clone());
        }
        if !build.folder().join(READY).exists()
            && let Err(error) = DoesNotBuild::split(self.make(commit, recipe, &build))?
        {
            self.failed.borrow_mut().insert(build.0, error.clone());
            bail!(error);
        }
        fs::write(build.folder().join(READY), "\n")?;
        Ok(build)
    }

    /// Tells whether a build that came after this one wrote a file, as a shared install does.
    pub fn written_by_later_builds(&self, build: &Build) -> Result<impl Fn(&Path) -> bool> {
        let changed = |file: &Path| file.metadata().ok().map(|it| (it.ctime(), it.ctime_nsec()));
        let span = |folder: &Path| -> Option<RangeInclusive<_>> {
            Some(changed(&folder.join(STARTED))?..=changed(&folder.join(ENDED))?)
        };
        let own_end = changed(&build.folder().join(ENDED));
        let mut spans: Vec<_> = self.entries()?.iter().filter_map(|entry| span(entry)).collect();
        spans.retain(|span| Some(*span.start()) > own_end);
        Ok(move |file: &Path| {
            changed(file).is_some_and(|time| spans.iter().any(|span| span.contains(&time)))
        })
    }

    fn make(&self, commit: &Commit, recipe: Recipe, build: &Build) -> Result<()> {
        say!("Building {commit}");
        fs::create_dir_all(build.folder())?;
        let checkout = match recipe {
            Recipe::Worker(_) => self.folder.join("checkout"),
            Recipe::Command { .. } => build.checkout(),
        };
        let absent = self.repository.check_out(&commit.hash, &checkout, &self.snapshots())?;
        fs::write(build.folder().join(STARTED), "\n")?;
        let built = DoesNotBuild::split(match recipe {
            Recipe::Worker(backends) => {
                let folders = [&*checkout, &self.folder.join("target")];
                recipe::build_worker(commit, backends, folders, build)
            }
            Recipe::Command { words, venv } => recipe::build_tool(commit, words, venv, build),
        })?;
        fs::write(build.folder().join(ENDED), "\n")?;
        let Err(mut error) = built else { return Ok(()) };
        for path in absent {
            error.log += &format!("\nIts submodule {path} is not initialised here.");
            error.is_commits_fault = false;
        }
        bail!(error)
    }

    fn snapshots(&self) -> PathBuf {
        self.folder.join("snapshots")
    }

    fn entries(&self) -> Result<Vec<PathBuf>> {
        fs::read_dir(self.folder.join("commits"))?.map(|entry| Ok(entry?.path())).collect()
    }

    fn prune(&self) -> Result<()> {
        let mut entries = self.entries()?;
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
