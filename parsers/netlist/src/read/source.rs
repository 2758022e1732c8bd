//! Where text comes from.

use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// A file, standard input or bytes in memory. Any of them may be gzipped.
#[derive(Clone)]
pub struct Source {
    pub(super) name: Arc<Path>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    File,
    Stdin,
    Bytes(Arc<[u8]>),
}

impl Source {
    /// The file at `path`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into().into(), origin: Origin::File }
    }

    /// Standard input, which diagnostics call `<stdin>`.
    pub fn stdin() -> Self {
        Self { name: Path::new("<stdin>").into(), origin: Origin::Stdin }
    }

    /// `bytes`, as if they were the file `name`.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into().into(), origin: Origin::Bytes(bytes.into().into()) }
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        let mut reader: Box<dyn Read + Send> = match &self.origin {
            Origin::File => Box::new(File::open(&self.name)?),
            Origin::Stdin => Box::new(io::stdin()),
            Origin::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
        };
        let mut magic = Vec::new();
        reader.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
        let is_gzip = magic == GZIP_MAGIC;
        let whole = Cursor::new(magic).chain(reader);
        Ok(if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}
