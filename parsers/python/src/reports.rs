//! Findings and differences. They are plain values, which later edits do not change.

use crate::text::Text;
use gatebench_circuit as circuit;
use pyo3::prelude::*;

/// A structural fault, as `gatebench check` reports it.
#[pyclass(frozen, eq, hash, module = "gatebench")]
#[derive(PartialEq, Eq, Hash)]
pub struct Finding(pub circuit::Finding);

#[pymethods]
impl Finding {
    /// Such as "undriven", "multiple-drivers", "open-input" or "loop".
    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind.name()
    }

    /// The path of what is at fault.
    #[getter]
    fn name(&self) -> Text {
        Text::of(&self.0.name)
    }

    /// The name of the module that it stands in.
    #[getter]
    fn module(&self) -> Text {
        Text::of(&self.0.module)
    }

    /// The file that it stands in.
    #[getter]
    fn file(&self) -> Text {
        Text::of_path(&self.0.place.file)
    }

    /// Its line in that file.
    #[getter]
    fn line(&self) -> u64 {
        self.0.place.line
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Finding {}>", self.0)
    }
}

/// One way in which two netlists differ, as `gatebench diff` reports it.
#[pyclass(frozen, eq, hash, module = "gatebench")]
#[derive(PartialEq, Eq, Hash)]
pub struct Difference(pub circuit::Difference);

#[pymethods]
impl Difference {
    /// "module", "port", "instance", "cell", "parameter", "connection" or "logic".
    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind.name()
    }

    /// What it is about, such as "pin", "gate", "assign" or "kept-text".
    #[getter]
    fn subject(&self) -> &'static str {
        self.0.subject.name()
    }

    /// False if the netlists are only not shown to be the same here.
    #[getter]
    fn shown(&self) -> bool {
        self.0.is_shown
    }

    /// The pins and ports that moved together.
    #[getter]
    fn pins(&self) -> Vec<Text> {
        self.0.pins.iter().map(Text::of).collect()
    }

    /// The net that they were on, and the one that they are on now. Open pins have None.
    #[getter]
    fn nets(&self) -> (Option<Text>, Option<Text>) {
        self.0.nets.each_ref().map(|net| net.as_ref().map(Text::of)).into()
    }

    /// The old and the new cell of an instance that was added, removed or given another cell.
    #[getter]
    fn cells(&self) -> (Option<Text>, Option<Text>) {
        self.0.cells.each_ref().map(|cell| cell.as_ref().map(Text::of)).into()
    }

    /// The old name of its module, if that was copied or renamed.
    #[getter]
    fn old_module(&self) -> Option<Text> {
        self.0.old_module.as_ref().map(Text::of)
    }

    /// What differs, by its name in its module, such as "U7/A".
    #[getter]
    fn name(&self) -> Text {
        Text::of(&self.0.name)
    }

    /// The name of the module that it stands in.
    #[getter]
    fn module(&self) -> Text {
        Text::of(&self.0.module)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Difference {}>", self.0)
    }
}
