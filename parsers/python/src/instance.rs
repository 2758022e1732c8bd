//! `gatebench.Instance`

use crate::errors::Failure;
use crate::module::Module;
use crate::store::Shared;
use crate::text::{Key, Text, string};
use gatebench_netlist::{self as model, InstanceId, Wires};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMappingProxy, PyString};

/// An instance of a cell, a module or a gate, or an array of them.
#[pyclass(frozen, eq, hash, module = "gatebench")]
#[derive(PartialEq, Eq, Hash)]
pub struct Instance {
    pub store: Shared,
    pub id: InstanceId,
}

impl Instance {
    fn read<T>(&self, read: impl FnOnce(model::Instance<'_>) -> PyResult<T>) -> PyResult<T> {
        read(self.store.netlist().instance(self.id).ok_or_else(|| Failure::removed("instance"))?)
    }
}

#[pymethods]
impl Instance {
    /// Its name, which is empty for a gate that has none. Setting it renames the instance.
    #[getter]
    fn name<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        self.read(|instance| string(py, instance.name()))
    }

    #[setter]
    fn set_name(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.rename_instance(self.id, name))
    }

    /// The name of its cell or module, or the keyword of its gate. Setting it keeps the connections.
    #[getter]
    fn cell<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        self.read(|instance| string(py, instance.cell()))
    }

    #[setter]
    fn set_cell(&self, py: Python<'_>, cell: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.set_cell(self.id, cell))
    }

    /// The module that holds it.
    #[getter]
    fn module(&self) -> PyResult<Module> {
        self.read(|_| Ok(Module { store: self.store.clone(), id: self.id.module() }))
    }

    /// The file that it stands in.
    #[getter]
    fn file(&self) -> PyResult<Text> {
        self.read(|instance| Ok(Text::of_path(instance.file())))
    }

    /// The line of its name, or 0 if an edit added it.
    #[getter]
    fn line(&self) -> PyResult<u64> {
        self.read(|instance| Ok(instance.line()))
    }

    /// A read-only mapping from each pin, or position, to its connection as Verilog text.
    ///
    /// That of an open pin is empty. The mapping does not follow later edits.
    #[getter]
    fn pins<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let pins = PyDict::new(py);
        self.read(|instance| {
            let keys = self.store.keys(py, instance.shape())?;
            let mut entries = keys.iter_borrowed().zip(instance.connections());
            entries.try_for_each(|(key, connection)| {
                pins.set_item(key, Text::of_expr(connection.expr()))
            })
        })?;
        Ok(PyMappingProxy::new(py, pins.as_mapping()))
    }

    /// Likewise for the parameters or delays after `#`.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let parameters = PyDict::new(py);
        self.read(|instance| {
            instance.parameters().enumerate().try_for_each(|(position, given)| {
                parameters.set_item(Key::new(given.name, position), Text::of_expr(given.value))
            })
        })?;
        Ok(PyMappingProxy::new(py, parameters.as_mapping()))
    }

    /// Connects a pin to Verilog text such as "bus[3]" or "1'b0". The nets in it must exist.
    fn connect(&self, py: Python<'_>, pin: Key, connection: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.connect(self.id, pin.get(), connection))
    }

    /// Leaves a pin open.
    fn disconnect(&self, py: Python<'_>, pin: Key) -> PyResult<()> {
        self.store.edit(py, |editor| editor.disconnect(self.id, pin.get()))
    }

    /// Gives a parameter a value, in Verilog text.
    fn set_parameter(&self, py: Python<'_>, name: Key, value: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.set_parameter(self.id, name.get(), value))
    }

    /// Takes out the value of a parameter that is given by name.
    fn remove_parameter(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.remove_parameter(self.id, name))
    }

    /// Removes the instance, and joins the nets on two of its pins, as for a buffer.
    fn bypass(&self, py: Python<'_>, input: Key, output: Key) -> PyResult<()> {
        self.store.edit(py, |editor| editor.bypass(self.id, input.get(), output.get()))
    }

    /// Removes the instance and, unless `keep_wires`, the wires that only it used.
    #[pyo3(signature = (*, keep_wires=false))]
    fn remove(&self, py: Python<'_>, keep_wires: bool) -> PyResult<()> {
        let wires = if keep_wires { Wires::Keep } else { Wires::Remove };
        self.store.edit(py, |editor| editor.remove_instances(&[self.id], wires).map(drop))
    }

    fn __repr__(&self) -> String {
        let describe = |instance: model::Instance<'_>| {
            Ok(format!("<Instance {} of {}>", instance.name(), instance.cell()))
        };
        self.read(describe).unwrap_or_else(|_| "<Instance, removed>".to_owned())
    }
}
