//! `gatebench.Signal` and `gatebench.Pin`

use crate::errors::warn_of_gaps;
use crate::handles::Instance;
use crate::store::Shared;
use crate::text::{Key, Text};
use gatebench_circuit::{Occurrence, Probe, Terminal, Toward};
use pyo3::prelude::*;
use std::collections::HashSet;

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
    instance: Option<Occurrence>,
}

#[pymethods]
impl Pin {
    /// The instance that it belongs to, or None.
    #[getter]
    fn instance(&self) -> Option<Instance> {
        self.instance.clone().map(|at| Instance::new(&self.store, at))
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

/// How a signal was asked for.
pub enum Origin {
    Path(Text),
    Pin(Occurrence, Key, Option<i64>),
}

impl Origin {
    fn probe(&self) -> Probe<'_> {
        match self {
            Self::Path(path) => Probe::Path(&path.0),
            Self::Pin(at, pin, index) => Probe::Pin(at, pin.get(), *index),
        }
    }
}

/// One bit of the flattened design, and all that was on it when it was asked for. An inout pin is a
/// driver and a load.
#[pyclass(frozen, module = "gatebench")]
pub struct Signal {
    /// The path of the net or pin that was asked for.
    #[pyo3(get)]
    path: Text,
    /// The pins that drive it.
    #[pyo3(get)]
    drivers: Vec<Pin>,
    /// The pins that it drives.
    #[pyo3(get)]
    loads: Vec<Pin>,
    /// The pins whose direction no library gives.
    #[pyo3(get)]
    unknown: Vec<Pin>,
    store: Shared,
    origin: Origin,
}

impl Signal {
    pub fn new(py: Python<'_>, store: &Shared, origin: Origin) -> PyResult<Self> {
        let traced = store.ask(|query| query.net(origin.probe()))?;
        warn_of_gaps(py, &traced.gaps)?;
        let pin = |Terminal { path, place, pin, .. }| Pin {
            path: Text(path.into()),
            name: pin.as_ref().map(|pin| Key::new(pin.name.as_ref(), pin.position)),
            file: Text::of_path(&place.file),
            line: place.line,
            store: store.clone(),
            instance: pin.map(|pin| pin.occurrence),
        };
        let lists = [traced.drivers, traced.loads, traced.unknown];
        let [drivers, loads, unknown] = lists.map(|list| list.into_iter().map(pin).collect());
        Ok(Self {
            path: Text(traced.path.into()),
            drivers,
            loads,
            unknown,
            store: store.clone(),
            origin,
        })
    }

    fn cone(&self, py: Python<'_>, toward: Toward) -> PyResult<Vec<Instance>> {
        let (cone, mut seen) =
            (self.store.ask(|query| query.cone(self.origin.probe(), toward))?, HashSet::new());
        warn_of_gaps(py, &cone.gaps)?;
        let firsts = cone.instances.into_iter().filter(|at| seen.insert(at.instance));
        Ok(firsts.map(|at| Instance::new(&self.store, at)).collect())
    }
}

#[pymethods]
impl Signal {
    /// The leaves that feed it, the nearest first, up to ports and sequential cells, which are included.
    fn fan_in(&self, py: Python<'_>) -> PyResult<Vec<Instance>> {
        self.cone(py, Toward::Drivers)
    }

    /// The leaves that it feeds, likewise.
    fn fan_out(&self, py: Python<'_>) -> PyResult<Vec<Instance>> {
        self.cone(py, Toward::Loads)
    }

    fn __repr__(&self) -> String {
        let [drivers, loads, unknown] = [&self.drivers, &self.loads, &self.unknown].map(Vec::len);
        format!("<Signal {}: drivers {drivers}, loads {loads}, unknown {unknown}>", self.path)
    }
}
