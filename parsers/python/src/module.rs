//! `gatebench.Module`

use crate::collections::{Instances, Nets};
use crate::handles::{Instance, Module};
use crate::net::{Connection, Net};
use crate::text::{Entries, Key, Text};
use crate::views;
use gatebench_netlist::{Direction, EditError, Item, Wires};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

#[pymethods]
impl Module {
    /// The module's name. Setting it renames the module, also in its instances.
    #[getter]
    fn name(&self) -> PyResult<Text> {
        self.read(|module| Text::of(module.name()))
    }

    #[setter]
    fn set_name(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        let old = self.name()?;
        self.store.edit(py, |editor| editor.rename_module(self.id, &name))?;
        self.store.follow_top(&old, name);
        Ok(())
    }

    /// A mapping from its attributes to their values as Verilog text. Changing it edits the module.
    #[getter]
    fn attributes<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        views::attributes(this)
    }

    #[setter]
    fn set_attributes(this: &Bound<'_, Self>, all: &Bound<'_, PyAny>) -> PyResult<()> {
        views::attributes(this)?.call_method1("_replace", (all,)).map(drop)
    }

    fn _attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.read(|module| views::attribute_texts(py, module.attributes()))?
    }

    fn _set_attribute(&self, py: Python<'_>, name: Text, value: Option<Text>) -> PyResult<()> {
        let value = value.as_ref().map(AsRef::as_ref);
        self.store.edit(py, |editor| editor.set_module_attribute(self.id, &name.0, value))
    }

    /// The file that holds its header.
    #[getter]
    fn file(&self) -> PyResult<Text> {
        self.read(|module| Text::of_path(module.file()))
    }

    /// The line of its header, or 0 if an edit added it.
    #[getter]
    fn line(&self) -> PyResult<u64> {
        self.read(|module| module.line())
    }

    /// Its instances of cells, modules and gates.
    #[getter]
    fn instances(&self) -> PyResult<Instances> {
        self.read(|_| Instances(self.clone()))
    }

    /// Its nets, declared or implicit.
    #[getter]
    fn nets(&self) -> PyResult<Nets> {
        self.read(|_| Nets(self.clone()))
    }

    /// A mapping from each net that is declared as a port to "input", "output" or "inout".
    #[getter]
    fn ports<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.get().read(|_| ())?;
        views::by_name(this, "port")
    }

    fn _port_names(&self) -> PyResult<Vec<Text>> {
        self.read(|module| module.port_declarations().map(|it| Text::of(it.name())).collect())
    }

    fn _find_port(&self, name: Text) -> PyResult<Option<&'static str>> {
        self.read(|module| module.direction_of(module.find_net(name)?).map(Direction::keyword))
    }

    /// Each `assign` as its target and its value, in Verilog text.
    #[getter]
    fn assigns(&self) -> PyResult<Vec<(Text, Text)>> {
        let sides = |item| match item {
            Item::Assign(assign) => {
                Some((Text::of_expr(Some(assign.target())), Text::of_expr(Some(assign.value()))))
            }
            _ => None,
        };
        let netlist = self.store.netlist();
        Ok(self.view(&netlist)?.items().filter_map(sides).collect())
    }

    /// Declares a wire or, with a range such as (7, 0), a bus.
    #[pyo3(signature = (name, range=None))]
    fn add_net(&self, py: Python<'_>, name: Text, range: Option<(i64, i64)>) -> PyResult<Net> {
        let id = self.store.edit(py, |editor| editor.add_net(self.id, name, range))?;
        Ok(Net { store: self.store.clone(), id })
    }

    /// Adds an instance. `pins` maps pins to what `Instance.connect` takes, or lists that by position.
    #[pyo3(signature = (cell, name, pins=None))]
    fn add_instance(
        &self,
        py: Python<'_>,
        cell: Text,
        name: Text,
        pins: Option<Entries<Connection>>,
    ) -> PyResult<Instance> {
        let text = |(key, it): (Key, Connection)| Ok((key, it.text(&self.store, self.id)?));
        let pins = pins.into_iter().flat_map(|it| it.0).map(text).collect::<PyResult<Vec<_>>>()?;
        let pins: Vec<_> = pins.iter().map(|(key, text)| (key.get(), text.as_ref())).collect();
        let id = self.store.edit(py, |editor| editor.add_instance(self.id, cell, name, &pins))?;
        Ok(Instance::new(&self.store, id))
    }

    /// Adds `assign target = value;`. With "1'b0" or "1'b1" that ties a bit off.
    fn add_assign(&self, py: Python<'_>, target: Connection, value: Connection) -> PyResult<()> {
        let (target, value) =
            (target.text(&self.store, self.id)?, value.text(&self.store, self.id)?);
        self.store.edit(py, |editor| editor.add_assign(self.id, target, value))
    }

    /// Removes each `assign` to this target, as `assigns` spells it. Its nets stay.
    fn remove_assign(&self, py: Python<'_>, target: Connection) -> PyResult<()> {
        let target = target.text(&self.store, self.id)?;
        self.store.edit(py, |editor| -> Result<_, EditError> {
            let ids = editor.assigns_to(self.id, &target.0)?;
            editor.remove_assigns(&ids, Wires::Keep).map(drop)
        })
    }

    /// Adds an "input", "output" or "inout" after the other ports. Instances leave it open.
    #[pyo3(signature = (name, direction, range=None))]
    fn add_port(
        &self,
        py: Python<'_>,
        name: Text,
        direction: Text,
        range: Option<(i64, i64)>,
    ) -> PyResult<Net> {
        let unknown = || format!("a direction is 'input', 'output' or 'inout', not '{direction}'");
        let direction = Direction::from_keyword(&direction.0)
            .ok_or_else(|| PyValueError::new_err(unknown()))?;
        let id = self.store.edit(py, |editor| editor.add_port(self.id, name, direction, range))?;
        Ok(Net { store: self.store.clone(), id })
    }

    /// Removes a port, and its pin from each instance of the module. Its net stays if it is used.
    fn remove_port(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.remove_port(self.id, name))
    }

    /// Adds a copy of the module under another name.
    fn copy(&self, py: Python<'_>, name: Text) -> PyResult<Self> {
        let id = self.store.edit(py, |editor| editor.copy_module(self.id, name))?;
        Ok(Self { store: self.store.clone(), id })
    }

    /// Removes the module, which nothing may instantiate.
    fn remove(&self, py: Python<'_>) -> PyResult<()> {
        self.store.edit(py, |editor| editor.remove_module(self.id))
    }

    fn __repr__(&self) -> String {
        self.name().map_or("<Module, removed>".to_owned(), |name| format!("<Module {name}>"))
    }
}
