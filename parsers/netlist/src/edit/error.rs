//! Why an edit was refused.

use crate::diagnostic::{printable, quoted};
use crate::{Instance, Module};
use std::fmt;
use std::path::{Path, PathBuf};

/// An edit that cannot be made rightly. It displays as `FILE:LINE: CAUSE` where there is a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditError {
    message: String,
    place: Option<(PathBuf, u64)>,
}

impl EditError {
    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file of the instance or module that the edit was for, if that was read from one.
    pub fn file(&self) -> Option<&Path> {
        self.place.as_ref().map(|(file, _)| file.as_path())
    }

    /// Its line in that file, from 1.
    pub fn line(&self) -> Option<u64> {
        self.place.as_ref().map(|&(_, line)| line)
    }

    pub(super) fn new(message: String) -> Self {
        Self { message: printable(message.as_bytes()), place: None }
    }

    pub(super) fn removed(what: &str) -> Self {
        Self::new(format!("this {what} has been removed"))
    }

    #[doc(hidden)]
    pub fn in_module(module: Module<'_>, cause: impl fmt::Display) -> Self {
        let message = format!("{cause} (module {})", quoted(module.name()));
        Self::new(message).at(module.file(), module.line())
    }

    #[doc(hidden)]
    pub fn of_instance(instance: Instance<'_>, cause: impl fmt::Display) -> Self {
        let (name, module) = (quoted(instance.name()), quoted(instance.module().name()));
        let message = format!("{cause} (instance {name}, module {module})");
        Self::new(message).at(instance.file(), instance.line())
    }

    /// What an edit added has line 0.
    fn at(self, file: &Path, line: u64) -> Self {
        Self { place: (line > 0).then(|| (file.to_owned(), line)), ..self }
    }
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = &self.place {
            write!(f, "{}:{line}: ", file.display())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for EditError {}

pub(super) type Edit<T = ()> = Result<T, EditError>;
