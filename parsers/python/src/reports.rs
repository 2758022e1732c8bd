//! Answers about the circuit. They are plain values, which later edits do not change.

use crate::instance::Instance;
use crate::store::Shared;
use crate::text::{Key, Text};
use gatebench_circuit::{self as circuit, Terminal, Traced};
use gatebench_netlist::InstanceId;
use pyo3::prelude::*;

/// Something on a net: a pin of a leaf cell, a port of the top, a constant or an expression.
#[pyclass(frozen, module = "gatebench")]
#[derive(Clone)]
pub struct Pin {
    /// Its path, such as "core/alu/U7/Y". A constant is spelled out.
    #[pyo3(get)]
    path: Text,
    /// Its key in the `pins` of its instance, or None if it is no pin of an instance.
    #[pyo3(get)]
    name: Option<Key>,
    /// The file that it stands in.
    #[pyo3(get)]
    file: Text,
    /// Its line in that file.
    #[pyo3(get)]
    line: u64,
    store: Shared,
    instance: Option<InstanceId>,
}

#[pymethods]
impl Pin {
    /// The instance that it belongs to, or None.
    #[getter]
    fn instance(&self) -> Option<Instance> {
        self.instance.map(|id| Instance { store: self.store.clone(), id })
    }

    fn __eq__(&self, other: &Self) -> bool {
        (&self.store, &self.path) == (&other.store, &other.path)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (&self.path).into_pyobject(py)?.hash()
    }

    fn __repr__(&self) -> String {
        format!("<Pin {}>", self.path)
    }
}

/// One bit of the flattened design, and all that is on it. An inout pin is a driver and a load.
#[pyclass(frozen, get_all, module = "gatebench")]
pub struct Signal {
    /// The path that was asked for.
    path: Text,
    /// The pins that drive it.
    drivers: Vec<Pin>,
    /// The pins that it drives.
    loads: Vec<Pin>,
    /// The pins whose direction no library gives.
    unknown: Vec<Pin>,
}

impl Signal {
    pub fn new(store: &Shared, path: Text, traced: Traced) -> Self {
        let pin = |Terminal { path, place, pin, .. }| Pin {
            path: Text(path.into()),
            name: pin.as_ref().map(|pin| Key::new(pin.name.as_ref(), pin.position)),
            file: Text::of_path(&place.file),
            line: place.line,
            store: store.clone(),
            instance: pin.map(|pin| pin.instance),
        };
        let lists = [traced.drivers, traced.loads, traced.unknown];
        let [drivers, loads, unknown] = lists.map(|list| list.into_iter().map(pin).collect());
        Self { path, drivers, loads, unknown }
    }
}

#[pymethods]
impl Signal {
    fn __repr__(&self) -> String {
        let [drivers, loads, unknown] = [&self.drivers, &self.loads, &self.unknown].map(Vec::len);
        format!("<Signal {}: drivers {drivers}, loads {loads}, unknown {unknown}>", self.path)
    }
}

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
