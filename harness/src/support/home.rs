//! Our own folders: the cache of installed tools, generated corpora and builds, and scratch space.

use std::env;
use std::fs::{self, File};
use std::path::{self, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// `$GATEBENCH_HOME`, else `gatebench` in the user's cache folder. It may not exist yet.
pub fn root() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let root = variable("GATEBENCH_HOME")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("gatebench")))
        .or_else(|| Some(env::home_dir()?.join(".cache/gatebench")))
        .context("there is no home folder; set GATEBENCH_HOME")?;
    Ok(path::absolute(root)?)
}

/// A folder in the cache, made if it is missing.
pub fn folder(name: &str) -> Result<PathBuf> {
    let folder = root()?.join(name);
    fs::create_dir_all(&folder).with_context(|| {
        format!("cannot create {} (GATEBENCH_HOME chooses another place)", folder.display())
    })?;
    Ok(folder)
}

/// Waits until no other process holds the lock `name`, and holds it until the file is dropped.
pub fn lock(name: &str) -> Result<File> {
    let path = folder("locks")?.join(name);
    let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
    locked.with_context(|| format!("cannot lock {}", path.display()))
}

/// A fresh folder that is deleted when it is dropped.
pub fn scratch_folder() -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("gatebench-").tempdir();
    folder.context("cannot create a temporary folder (TMPDIR chooses where)")
}
