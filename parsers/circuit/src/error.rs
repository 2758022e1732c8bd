//! Places and errors.

use crate::limits::VARIANTS;
use gatebench_netlist::{EditError, Instance, Item, Module};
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

    /// Kept text, and what an edit added, has no place of its own, so that of its module is given.
    pub(crate) fn of_item(item: Item<'_>, module: Module<'_>) -> Self {
        let (file, line) = match item {
            Item::Instance(it) => (it.file(), it.line()),
            Item::Declaration(it) => (it.file(), it.line()),
            Item::Assign(it) | Item::Defparam(it) => (it.file(), it.line()),
            _ => (module.file(), 0),
        };
        if line == 0 { Self::of_module(module) } else { Self::new(file, line) }
    }

    pub(crate) fn of_instance(instance: Instance<'_>) -> Self {
        Self::of_item(Item::Instance(instance), instance.module())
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

    pub(crate) fn of_module(module: Module<'_>, message: impl Into<String>) -> Self {
        Self::at(Place::of_module(module), message)
    }

    pub(crate) fn endless(instance: Instance<'_>) -> Self {
        let (cell, name, holder) = (instance.cell(), instance.name(), instance.module().name());
        let message =
            format!("module {cell} contains itself, through the instance {name} in {holder}");
        Self::at(Place::of_instance(instance), message)
    }

    pub(crate) fn too_many_variants(instance: Instance<'_>) -> Self {
        let message = format!("parameters make more than {VARIANTS} variants of modules");
        Self::at(Place::of_instance(instance), message)
    }

    pub(crate) fn too_many_bits(module: Module<'_>, most: usize) -> Self {
        let name = module.name();
        Self::of_module(module, format!("the nets of module {name} have more than {most} bits"))
    }

    pub(crate) fn of_instance(instance: Instance<'_>, cause: impl fmt::Display) -> Self {
        EditError::of_instance(instance, cause).into()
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

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        let place = error.file().zip(error.line()).map(|(file, line)| Place::new(file, line));
        Self(Box::new((place, error.message().to_owned())))
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// `1 bit`, `2 bits`.
pub(crate) fn several(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
