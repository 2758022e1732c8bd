//! `gatebench.Signal` and `gatebench.Pin`

use crate::errors::warn_of_gaps;
use crate::handles::Instance;
use crate::store::Shared;
use crate::text::{Key, Text, string};
use gatebench_circuit::{Occurrence, Probe, Terminal, Toward, Traced};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use std::collections::HashSet;
use std::sync::Arc;

/// A signal and its pins share this, and make Python's objects of it only when they are asked.
struct Answer {
    store: Shared,
    traced: Traced,
}

/// One of the lists of an answer.
type List = fn(&Traced) -> &[Terminal];

/// Something on a net: a pin of a leaf cell, a port of the top, a constant or an expression.
#[pyclass(frozen, module = "gatebench")]
pub struct Pin {
    answer: Arc<Answer>,
    list: List,
    index: usize,
}

impl Pin {
    fn terminal(&self) -> &Terminal {
        &(self.list)(&self.answer.traced)[self.index]
    }
}

#[pymethods]
impl Pin {
    /// Its path, such as "core/alu/U7/Y". A constant is spelled out.
    #[getter]
    fn path<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        string(py, &self.terminal().path)
    }

    /// Its key in the `pins` of its instance, or None if it is no pin of an instance.
    #[getter]
    fn name(&self) -> Option<Key> {
        self.terminal().pin.as_ref().map(|pin| Key::new(pin.name.as_ref(), pin.position))
    }

    /// The file that it stands in.
    #[getter]
    fn file(&self) -> Text {
        Text::of_path(&self.terminal().place.file)
    }

    /// Its line in that file.
    #[getter]
    fn line(&self) -> u64 {
        self.terminal().place.line
    }

    /// The instance that it belongs to, or None.
    #[getter]
    fn instance(&self) -> Option<Instance> {
        let pin = self.terminal().pin.as_ref()?;
        Some(Instance::new(&self.answer.store, pin.occurrence.clone()))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.answer.store == other.answer.store && self.terminal().path == other.terminal().path
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.path(py)?.hash()
    }

    fn __repr__(&self) -> String {
        format!("<Pin {}>", self.terminal().path)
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
    answer: Arc<Answer>,
    origin: Origin,
}

impl Signal {
    pub fn new(py: Python<'_>, store: &Shared, origin: Origin) -> PyResult<Self> {
        let traced = store.ask(|query| query.net(origin.probe()))?;
        warn_of_gaps(py, &traced.gaps)?;
        Ok(Self { answer: Arc::new(Answer { store: store.clone(), traced }), origin })
    }

    fn pins<'py>(&self, py: Python<'py>, list: List) -> PyResult<Bound<'py, PyList>> {
        let pin = |index| Pin { answer: self.answer.clone(), list, index };
        PyList::new(py, (0..list(&self.answer.traced).len()).map(pin))
    }

    fn cone(&self, py: Python<'_>, toward: Toward) -> PyResult<Vec<Instance>> {
        let store = &self.answer.store;
        let (cone, mut seen) =
            (store.ask(|query| query.cone(self.origin.probe(), toward))?, HashSet::new());
        warn_of_gaps(py, &cone.gaps)?;
        let firsts = cone.instances.into_iter().filter(|at| seen.insert(at.instance));
        Ok(firsts.map(|at| Instance::new(store, at)).collect())
    }
}

#[pymethods]
impl Signal {
    /// The path of the net or pin that was asked for.
    #[getter]
    fn path<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        string(py, &self.answer.traced.path)
    }

    /// The pins that drive it.
    #[getter]
    fn drivers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.pins(py, |traced| &traced.drivers)
    }

    /// The pins that it drives.
    #[getter]
    fn loads<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.pins(py, |traced| &traced.loads)
    }

    /// The pins whose direction no library gives.
    #[getter]
    fn unknown<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.pins(py, |traced| &traced.unknown)
    }

    /// The leaves that feed it, the nearest first, up to ports and sequential cells, which are included.
    fn fan_in(&self, py: Python<'_>) -> PyResult<Vec<Instance>> {
        self.cone(py, Toward::Drivers)
    }

    /// The leaves that it feeds, likewise.
    fn fan_out(&self, py: Python<'_>) -> PyResult<Vec<Instance>> {
        self.cone(py, Toward::Loads)
    }

    fn __repr__(&self) -> String {
        let Traced { path, drivers, loads, unknown, .. } = &self.answer.traced;
        let [drivers, loads, unknown] = [drivers, loads, unknown].map(Vec::len);
        format!("<Signal {path}: drivers {drivers}, loads {loads}, unknown {unknown}>")
    }
}
