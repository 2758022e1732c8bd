//! The folder that receives a command's results, which one command at a time may write.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};

use crate::support::output;

const LOCK: &str = ".gatebench.lock";

/// A folder that is ours until this is dropped. One that we made and left empty then goes.
pub struct OutFolder {
    path: PathBuf,
    is_new: bool,
    _lock: File,
}

impl OutFolder {
    /// The folder that the user chose, or else a new one that is named for the present second.
    pub fn claim(chosen: Option<&Path>) -> Result<Self> {
        let is_new = !chosen.is_some_and(Path::exists);
        let path =
            chosen.map_or_else(fresh, |path| output::create_folder(path).map(|()| path.into()))?;
        let lock =
            lock(&path.join(LOCK)).with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Self { path, is_new, _lock: lock })
    }
}

fn fresh() -> Result<PathBuf> {
    output::create_folder(Path::new("reports"))?;
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let stem = format!("reports/{}", now.replace('T', "-").replace([':', 'Z'], ""));
    let (mut path, mut number) = (stem.clone(), 1);
    loop {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => {
                return made.with_context(|| format!("cannot create {path}")).map(|()| path.into());
            }
        }
        path = format!("{stem}-{number}");
    }
}

fn lock(path: &Path) -> Result<File> {
    loop {
        let file = File::create(path)?;
        // A file system without locks is no reason to refuse the work.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another gatebench is writing its results there; choose another --out");
        }
        // The last holder may have deleted the file since we opened it.
        if path.metadata().map(|named| named.ino()).ok() == Some(file.metadata()?.ino()) {
            return Ok(file);
        }
    }
}

impl Deref for OutFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl Drop for OutFolder {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.path.join(LOCK));
        if self.is_new {
            let _ = fs::remove_dir(&self.path);
        }
    }
}
