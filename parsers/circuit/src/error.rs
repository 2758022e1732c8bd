//! Places and errors.

use gatebench_netlist::{Instance, Item, Module};
use std::fmt;
use std::path::{Path, PathBuf};

/// A line of a file. It displays as `FILE:LINE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The file, as it was named for reading.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: u64,
}

impl Place {
    pub(crate) fn new(file: &Path, line: u64) -> Self {
        Self { file: file.to_owned(), line }
    }

    pub(crate) fn of_module(module: Module<'_>) -> Self {
        Self::new(module.file(), module.line())
    }

    /// Kept text has no place of its own, so that of its module is given.
    pub(crate) fn of_item(item: Item<'_>, module: Module<'_>) -> Self {
        match item {
            Item::Instance(instance) => Self::of_instance(instance),
            Item::Declaration(declaration) => Self::new(declaration.file(), declaration.line()),
            Item::Assign(assign) | Item::Defparam(assign) => {
                Self::new(assign.file(), assign.line())
            }
            _ => Self::of_module(module),
        }
    }

    pub(crate) fn of_instance(instance: Instance<'_>) -> Self {
        Self::new(instance.file(), instance.line())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// Why a library cannot be read, or a question about a circuit has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(Option<Place>, String)>);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new((None, message.into())))
    }

    pub(crate) fn at(place: Place, message: impl Into<String>) -> Self {
        Self(Box::new((Some(place), message.into())))
    }

    /// Where the cause stands, if it stands in a file.
    pub fn place(&self) -> Option<&Place> {
        self.0.0.as_ref()
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some(place) => write!(f, "{place}: error: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// `1 bit`, `2 bits`.
pub(crate) fn several(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
