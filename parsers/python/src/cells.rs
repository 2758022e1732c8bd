//! `gatebench.Cell` and `gatebench.CellPin`

use crate::text::Text;
use gatebench_circuit::{self as circuit, Query};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyMappingProxy};

/// A pin of a cell. A bus is one pin.
#[pyclass(frozen, get_all, module = "gatebench")]
#[derive(Clone)]
pub struct CellPin {
    /// Its name.
    name: Text,
    /// "input", "output", "three-state", "inout", "power" or "unknown".
    direction: &'static str,
    /// Its number of bits, or None if its range could not be worked out.
    width: Option<usize>,
    /// What it drives, as Liberty spells it, or None.
    function: Option<Text>,
}

#[pymethods]
impl CellPin {
    fn __repr__(&self) -> String {
        format!("<CellPin {}: {}>", self.name, self.direction)
    }
}

/// A cell of a Liberty library, or a module as its instances see it.
#[pyclass(frozen, module = "gatebench")]
pub struct Cell {
    /// Its name.
    #[pyo3(get)]
    name: Text,
    /// Its area in the library's unit, or None.
    #[pyo3(get)]
    area: Option<f64>,
    /// Whether its one output is known to follow its one input.
    #[pyo3(get)]
    is_buffer: bool,
    /// Whether its one output is known to be the inverse of its one input.
    #[pyo3(get)]
    is_inverter: bool,
    /// Whether it is known to hold a state, as a flip-flop, a latch or a memory does.
    #[pyo3(get)]
    is_sequential: bool,
    pins: Vec<CellPin>,
}

impl Cell {
    pub fn find(query: Query<'_>, name: Text) -> Option<Self> {
        let (cell, inverts) = (query.cell(&name)?, query.inverts(&name));
        let describe = |pin: &circuit::CellPin| CellPin {
            name: Text::of(pin.name()),
            direction: pin.direction().name(),
            width: pin.width(),
            function: pin.function().map(|function| Text::of(function.text())),
        };
        Some(Self {
            area: cell.area(),
            is_buffer: inverts == Some(false),
            is_inverter: inverts == Some(true),
            is_sequential: query.is_sequential(&name) == Some(true),
            pins: cell.pins().iter().map(describe).collect(),
            name,
        })
    }
}

#[pymethods]
impl Cell {
    /// A read-only mapping from the name of each pin to its CellPin.
    #[getter]
    fn pins<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let pins = self.pins.iter().map(|pin| (&pin.name, pin.clone())).into_py_dict(py)?;
        Ok(PyMappingProxy::new(py, pins.as_mapping()))
    }

    fn __repr__(&self) -> String {
        format!("<Cell {}>", self.name)
    }
}
