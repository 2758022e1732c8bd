//! Where text comes from.

use crate::Unpacked;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file, standard input or bytes in memory. Any of them may be compressed: see [`Unpacked`].
#[derive(Clone)]
pub struct Source {
    pub(crate) name: Arc<Path>,
    origin: Origin,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Design,
    Library,
    /// A file of a library folder.
    Found,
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
        Self { name: path.into().into(), origin: Origin::File, role: Role::Design }
    }

    /// Standard input, which diagnostics call `<stdin>`.
    pub fn stdin() -> Self {
        Self { name: Path::new("<stdin>").into(), origin: Origin::Stdin, role: Role::Design }
    }

    /// `bytes`, as if they were the file `name`.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into().into(),
            origin: Origin::Bytes(bytes.into().into()),
            role: Role::Design,
        }
    }

    /// Marks the source as one of cell models: see [`Module::is_library`](crate::Module::is_library).
    #[must_use]
    pub fn library(self) -> Self {
        Self { role: Role::Library, ..self }
    }

    pub(super) fn found(path: PathBuf) -> Self {
        Self { role: Role::Found, ..Self::file(path) }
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
