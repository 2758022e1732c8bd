//! Our own folders: the cache of installed tools, generated corpora and builds, and scratch space.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use super::janitor::{self, Watched};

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

/// A fresh folder, which is deleted when this is dropped or the process ends.
#[derive(Debug)]
pub struct Scratch(Watched);

pub fn scratch_folder() -> Result<Scratch> {
    let make = |path: &Path| {
        let watched = janitor::watch(path)?;
        DirBuilder::new().mode(0o700).create(path).map(|()| Scratch(watched))
    };
    let made = tempfile::Builder::new().prefix("gatebench-").disable_cleanup(true).make(make);
    Ok(made.with_context(cannot_write)?.into_file())
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.path());
    }
}

impl Scratch {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Fails if its disk or the user's quota is full.
    pub fn ensure_space(&self) -> Result<()> {
        let fill =
            |mut file: File| file.write_all(&vec![0; 1 << 20]).and_then(|()| file.sync_data());
        tempfile::tempfile_in(self.path()).and_then(fill).with_context(cannot_write)
    }
}

/// What to say when a write to a scratch folder fails.
pub fn cannot_write() -> String {
    format!("cannot write in {} (TMPDIR chooses another place)", env::temp_dir().display())
}
