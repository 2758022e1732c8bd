//! Other people's netlists, which are known by their checksum and kept in the cache.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// A published netlist. This crate checks and keeps it, but never downloads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Public {
    /// Where it is published.
    pub url: String,
    /// Of the file as it is published, compressed or not, in lower-case hexadecimal.
    pub sha256: String,
    /// The size of that file.
    pub bytes: Option<u64>,
    /// The terms under which it is published.
    pub licence: Option<String>,
    /// The tool that wrote it.
    pub writer: Option<String>,
}

impl Public {
    /// The checksum of a file, in the form of [`Public::sha256`].
    pub fn checksum(file: &Path) -> io::Result<String> {
        let (mut file, mut hash, mut block) = (File::open(file)?, Sha256::new(), Vec::new());
        while file.by_ref().take(1 << 20).read_to_end(&mut block)? > 0 {
            hash.update(&block);
            block.clear();
        }
        Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// Whether the folder `cache` holds it, whole.
    pub fn is_cached(&self, cache: &Path) -> bool {
        Self::checksum(&self.path(cache)).is_ok_and(|found| found == self.sha256)
    }

    /// Copies `file` into the folder `cache`, unless its checksum is wrong.
    pub fn keep(&self, file: &Path, cache: &Path) -> io::Result<()> {
        fs::create_dir_all(cache)?;
        let scratch = tempfile::tempdir_in(cache)?;
        let draft = scratch.path().join("draft");
        io::copy(&mut File::open(file)?, &mut File::create(&draft)?)?;
        let found = Self::checksum(&draft)?;
        if found != self.sha256 {
            let message = format!("its SHA-256 is {found}, and should be {}", self.sha256);
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        fs::create_dir_all(self.folder(cache))?;
        fs::rename(draft, self.path(cache))
    }

    fn folder(&self, cache: &Path) -> PathBuf {
        cache.join(format!("public-{}", &self.sha256[..16]))
    }

    /// Under its published name, which tools' messages will show.
    pub(super) fn path(&self, cache: &Path) -> PathBuf {
        let name = Path::new(&self.url).file_name();
        self.folder(cache).join(name.unwrap_or("netlist.v".as_ref()))
    }
}
