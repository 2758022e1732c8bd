//! `gatebench.Instance`

use crate::handles::{Instance, Module};
use crate::net::Connection;
use crate::signal::{Origin, Signal};
use crate::text::{Key, Text, string};
use crate::views;
use gatebench_netlist::{self as model, Wires};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMappingProxy, PyString};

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

    /// The name of its cell or module, or the keyword of its gate.
    ///
    /// Setting it keeps the connections, and renames the pins if the new cell has the same function.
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

    /// Likewise for the parameters or delays after `#`, and those that `defparam`s beside it set.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let parameters = PyDict::new(py);
        self.read(|instance| {
            instance.parameters().enumerate().try_for_each(|(position, given)| {
                parameters.set_item(Key::new(given.name, position), Text::of_expr(given.value))
            })?;
            instance.defparams().try_for_each(|(name, value)| {
                parameters.set_item(Text::of(name), Text::of_expr(Some(value)))
            })
        })?;
        Ok(PyMappingProxy::new(py, parameters.as_mapping()))
    }

    /// A mapping from its attributes to their values as Verilog text. Changing it edits the instance.
    #[getter]
    fn attributes<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        views::attributes(this)
    }

    #[setter]
    fn set_attributes(this: &Bound<'_, Self>, all: &Bound<'_, PyAny>) -> PyResult<()> {
        views::attributes(this)?.call_method1("_replace", (all,)).map(drop)
    }

    fn _attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.read(|instance| views::attribute_texts(py, instance.attributes()))
    }

    fn _set_attribute(&self, py: Python<'_>, name: Text, value: Option<Text>) -> PyResult<()> {
        let value = value.as_ref().map(AsRef::as_ref);
        self.store.edit(py, |editor| editor.set_attribute(self.id, &name.0, value))
    }

    /// The drivers and loads of the bit on a pin. A bus needs an `index`.
    ///
    /// In a module that is used twice, it starts from the path by which this handle was found.
    #[pyo3(signature = (pin, index=None))]
    fn signal(&self, py: Python<'_>, pin: Key, index: Option<i64>) -> PyResult<Signal> {
        Signal::new(py, &self.store, Origin::Pin(self.at.clone(), pin, index))
    }

    /// Connects a pin to a Net, to a net by its name, or to Verilog text such as "bus[3]" or "1'b0".
    fn connect(&self, py: Python<'_>, pin: Key, connection: Connection) -> PyResult<()> {
        let text = connection.text(&self.store, self.id.module())?;
        self.store.edit(py, |editor| editor.connect(self.id, pin.get(), text))
    }

    /// Takes a pin out of its list. In a list by position it is left open. Its net stays.
    fn remove_pin(&self, py: Python<'_>, name: Key) -> PyResult<()> {
        self.store.edit(py, |editor| editor.remove_pins(self.id, &[name.get()], Wires::Keep))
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

    /// Removes a buffer, and joins the nets on its input and output. Only an unknown cell needs those named.
    ///
    /// A `dont_touch` instance, or a cell that is known to be no buffer, needs `force`.
    #[pyo3(signature = (input=None, output=None, *, force=false))]
    fn bypass(
        &self,
        py: Python<'_>,
        input: Option<Key>,
        output: Option<Key>,
        force: bool,
    ) -> PyResult<()> {
        if input.is_some() != output.is_some() {
            return Err(PyTypeError::new_err("name both the input and the output, or neither"));
        }
        let pins =
            input.as_ref().zip(output.as_ref()).map(|(input, output)| [input.get(), output.get()]);
        self.store.edit(py, |editor| editor.bypass_one(self.id, pins, force))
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
