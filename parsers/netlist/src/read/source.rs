//! Where text comes from.

use crate::Unpacked;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file, standard input or bytes in memory. Any of them may be compressed: see [`Unpacked`].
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
        Ok(Box::new(match &self.origin {
            Origin::File => Unpacked::open(&self.name),
            Origin::Stdin => Unpacked::new(io::stdin()),
            Origin::Bytes(bytes) => Unpacked::new(Cursor::new(bytes.clone())),
        }?))
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}
