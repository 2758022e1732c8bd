//! Where text comes from.

use crate::diagnostic::Location;
use crate::{Diagnostic, Unpacked};
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// A file, standard input or bytes in memory. Any of them may be compressed: see [`Unpacked`].
#[derive(Clone)]
pub struct Source {
    pub(crate) name: Arc<Path>,
    origin: SourceKind,
    pub(crate) role: Role,
    /// What a relative name starts from, if not from the working folder.
    folder: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Design,
    Library,
    /// A file of a library folder.
    Found,
}

#[derive(Clone)]
enum SourceKind {
    File,
    Stdin,
    Bytes(Arc<[u8]>),
    Tapped(Box<Source>, Tap),
}

/// Receives a copy of what is read from a source, after unpacking.
#[derive(Clone, Default)]
pub(super) struct Tap(Arc<Mutex<Vec<u8>>>);

impl Tap {
    pub fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Tapped(Box<dyn Read + Send>, Tap);

impl Read for Tapped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.bytes().extend_from_slice(&buffer[..length]))
    }
}

impl Source {
    /// The file at `path`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            name: path.into().into(),
            origin: SourceKind::File,
            role: Role::Design,
            folder: PathBuf::new(),
        }
    }

    /// Standard input, which diagnostics call `<stdin>`.
    pub fn stdin() -> Self {
        Self { origin: SourceKind::Stdin, ..Self::file("<stdin>") }
    }

    /// `bytes`, as if they were the file `name`.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { origin: SourceKind::Bytes(bytes.into().into()), ..Self::file(name) }
    }

    /// Marks the source as one of cell models: see [`Module::is_library`](crate::Module::is_library).
    #[must_use]
    pub fn library(self) -> Self {
        Self { role: Role::Library, ..self }
    }

    /// This source with other text, for tests that plant a misreading.
    #[doc(hidden)]
    pub fn rewritten(self, rewrite: impl FnOnce(String) -> String) -> io::Result<Self> {
        let text = rewrite(io::read_to_string(self.open()?)?);
        Ok(Self { origin: SourceKind::Bytes(text.into_bytes().into()), ..self })
    }

    pub(super) fn found(path: PathBuf) -> Self {
        Self { role: Role::Found, ..Self::file(path) }
    }

    /// The source for a second reading, which a stream does not allow.
    pub(super) fn tapped(&self, tap: &Tap, folder: &Path) -> Result<Self, Diagnostic> {
        let source = Self { folder: folder.into(), ..self.clone() };
        if source.is_stream() {
            let message = "a stream cannot be read again, as the original style must";
            return Err(Diagnostic::error(Location::start_of(self.name.clone()), message));
        }
        Ok(Self { origin: SourceKind::Tapped(Box::new(source.clone()), tap.clone()), ..source })
    }

    /// A file whose name starts from the same folder as this one's.
    pub(super) fn beside(&self, name: PathBuf) -> Self {
        Self { folder: self.folder.clone(), ..Self::file(name) }
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// The source itself or, for standard input or a pipe, all its bytes in memory. It can then be
    /// read again, as [`Style::Original`](crate::Style::Original) needs.
    ///
    /// # Errors
    /// Fails if the stream cannot be read.
    pub fn replayable(self) -> io::Result<Self> {
        if !self.is_stream() {
            return Ok(self);
        }
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes)?;
        Ok(Self { origin: SourceKind::Bytes(bytes.into()), ..self })
    }

    pub(crate) fn is_design(&self) -> bool {
        self.role == Role::Design
    }

    pub(super) fn is_stream(&self) -> bool {
        match self.origin {
            SourceKind::File => {
                self.path().metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
            }
            SourceKind::Stdin => true,
            SourceKind::Bytes(_) | SourceKind::Tapped(..) => false,
        }
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(self.open_at_random()?.reader)
    }

    pub(super) fn open_at_random(&self) -> io::Result<Opened> {
        let mut stamp = None;
        let (reader, random) = match &self.origin {
            SourceKind::File => {
                let file = Arc::new(File::open(self.path())?);
                stamp = Stamp::of(&file);
                (Unpacked::new(file.clone())?, Some(RandomAccess::File(file)))
            }
            SourceKind::Stdin => (Unpacked::new(io::stdin())?, None),
            SourceKind::Bytes(bytes) => (
                Unpacked::new(Cursor::new(bytes.clone()))?,
                Some(RandomAccess::Bytes(bytes.clone())),
            ),
            SourceKind::Tapped(source, tap) => {
                let Opened { reader, stamp, .. } = source.open_at_random()?;
                let reader = Box::new(Tapped(reader, tap.clone()));
                return Ok(Opened { reader, random: None, stamp });
            }
        };
        let random = random.filter(|_| !reader.is_compressed());
        Ok(Opened { reader: Box::new(reader), random, stamp })
    }
}

pub(super) struct Opened {
    pub reader: Box<dyn Read + Send>,
    /// A way to read the same bytes in any order, if there may be one.
    pub random: Option<RandomAccess>,
    pub stamp: Option<Stamp>,
}

/// The length of a regular file and the time of its last change, from when it was opened.
///
/// A new file that takes over its name changes neither, and leaves what is read whole.
pub(super) struct Stamp(Arc<File>, (u64, Option<SystemTime>));

impl Stamp {
    fn of(file: &Arc<File>) -> Option<Self> {
        let about = file.metadata().ok().filter(|about| about.is_file())?;
        Some(Self(file.clone(), (about.len(), about.modified().ok())))
    }

    pub fn is_stale(&self) -> bool {
        Self::of(&self.0).is_none_or(|now| now.1 != self.1)
    }
}

/// Bytes that many threads may read at once.
#[derive(Clone)]
pub(super) enum RandomAccess {
    File(Arc<File>),
    Bytes(Arc<[u8]>),
}

impl RandomAccess {
    /// Absent for a pipe or a device, which can only be read in order.
    pub fn len(&self) -> Option<u64> {
        match self {
            Self::File(file) => file
                .metadata()
                .ok()
                .filter(|about| cfg!(unix) && about.is_file())
                .map(|about| about.len()),
            Self::Bytes(bytes) => Some(bytes.len() as u64),
        }
    }

    /// Fills as much of `buffer` as it can. The preprocessor meets any error again, and reports it.
    pub fn read_at(&self, buffer: &mut [u8], position: u64) -> usize {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read_once(&mut buffer[filled..], position + filled as u64) {
                Ok(length @ 1..) => filled += length,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
        filled
    }

    pub fn reader_from(self, position: u64) -> impl Read + Send {
        struct SourceReader(RandomAccess, u64);
        impl Read for SourceReader {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                self.0.read_once(buffer, self.1).inspect(|&length| self.1 += length as u64)
            }
        }
        SourceReader(self, position)
    }

    fn read_once(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        match self {
            #[cfg(unix)]
            Self::File(file) => std::os::unix::fs::FileExt::read_at(&**file, buffer, position),
            #[cfg(not(unix))]
            Self::File(_) => Err(io::ErrorKind::Unsupported.into()),
            Self::Bytes(bytes) => bytes.get(position as usize..).unwrap_or_default().read(buffer),
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}
