//! The library's errors and warnings as Python's.

use crate::text::Text;
use gatebench_netlist::{Diagnostic, EditError};
use pyo3::prelude::*;
use std::io;
use std::path::Path;

/// What any thread can make of an error, without the interpreter.
pub struct Failure {
    class: &'static str,
    message: String,
    file: Option<Text>,
    line: Option<u64>,
    column: Option<u64>,
}

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        Self { class: "Error", message: message.to_string(), file: None, line: None, column: None }
    }

    pub fn not_found(message: String) -> Self {
        Self { class: "NotFoundError", ..Self::new(message) }
    }

    pub fn removed(what: &str) -> Self {
        Self::new(format!("this {what} has been removed"))
    }

    pub fn of_writing(path: &Path, error: io::Error) -> Self {
        match error.downcast::<Diagnostic>() {
            Ok(diagnostic) => diagnostic.into(),
            Err(error) => {
                let failure = Self::new(format!("cannot write {}: {error}", path.display()));
                Self { class: "FileError", ..failure.at(Some(path), None) }
            }
        }
    }

    fn at(self, file: Option<&Path>, line: Option<u64>) -> Self {
        Self { file: file.map(Text::of_path), line: line.filter(|&line| line > 0), ..self }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        let placed = Self::new(&error).at(Some(error.file()), Some(error.line()));
        Self { column: Some(error.column()), ..placed }
    }
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Self {
        Self::new(&error).at(error.file(), error.line())
    }
}

impl From<gatebench_circuit::Error> for Failure {
    fn from(error: gatebench_circuit::Error) -> Self {
        Self::new(&error)
            .at(error.place().map(|place| &*place.file), error.place().map(|place| place.line))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let raise = |py: Python<'_>| {
            let error = class(py, failure.class)?.call1((failure.message,))?;
            error.setattr("file", failure.file)?;
            error.setattr("line", failure.line)?;
            error.setattr("column", failure.column)?;
            Ok(Self::from_value(error))
        };
        Python::attach(raise).unwrap_or_else(|error| error)
    }
}

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("gatebench._errors")?.getattr(name)
}

pub fn warn(py: Python<'_>, warnings: impl IntoIterator<Item = impl ToString>) -> PyResult<()> {
    warnings.into_iter().try_for_each(|warning| {
        py.import("warnings")?
            .call_method1("warn", (warning.to_string(), class(py, "NetlistWarning")?))?;
        Ok(())
    })
}

pub fn warn_of_gaps(py: Python<'_>, gaps: &[gatebench_circuit::Gap]) -> PyResult<()> {
    warn(py, gaps.iter().map(|gap| format!("the answer may be incomplete: {gap}")))
}
