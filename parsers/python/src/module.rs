//! `gatebench.Module`

use crate::collections::{Instances, Nets};
use crate::errors::Failure;
use crate::instance::Instance;
use crate::net::Net;
use crate::store::Shared;
use crate::text::{Entries, Text};
use gatebench_netlist::{self as model, DeclarationKind, Direction, Item, ModuleId};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMappingProxy};

/// A module definition. An edit of it shows in all its instances.
#[pyclass(frozen, eq, hash, module = "gatebench")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Module {
    pub store: Shared,
    pub id: ModuleId,
}

impl Module {
    pub fn view<'a>(&self, netlist: &'a model::Netlist) -> Result<model::Module<'a>, Failure> {
        netlist.module(self.id).ok_or_else(|| Failure::removed("module"))
    }

    fn read<T>(&self, read: impl FnOnce(model::Module<'_>) -> T) -> PyResult<T> {
        Ok(read(self.view(&self.store.netlist())?))
    }
}

#[pymethods]
impl Module {
    /// The module's name.
    #[getter]
    fn name(&self) -> PyResult<Text> {
        self.read(|module| Text::of(module.name()))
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
    fn ports<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let ports: Vec<_> = self.read(|module| {
            let items = module.header_declarations().map(Item::Declaration).chain(module.items());
            let port = |item| match item {
                Item::Declaration(declaration) => match declaration.kind() {
                    DeclarationKind::Port(direction) => {
                        Some((Text::of(declaration.name()), direction.keyword()))
                    }
                    _ => None,
                },
                _ => None,
            };
            items.filter_map(port).collect()
        })?;
        let ports = PyDict::from_sequence(&ports.into_pyobject(py)?)?;
        Ok(PyMappingProxy::new(py, ports.as_mapping()))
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

    /// Adds an instance. `pins` maps pins to Verilog text, or lists the texts by position.
    #[pyo3(signature = (cell, name, pins=None))]
    fn add_instance(
        &self,
        py: Python<'_>,
        cell: Text,
        name: Text,
        pins: Option<Entries>,
    ) -> PyResult<Instance> {
        let pins = pins.unwrap_or_default();
        let pins: Vec<_> = pins.0.iter().map(|(key, text)| (key.get(), text.as_ref())).collect();
        let id = self.store.edit(py, |editor| editor.add_instance(self.id, cell, name, &pins))?;
        Ok(Instance { store: self.store.clone(), id })
    }

    /// Adds `assign target = value;`. With "1'b0" or "1'b1" that ties a bit off.
    fn add_assign(&self, py: Python<'_>, target: Text, value: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.add_assign(self.id, target, value))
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
        let unknown = || {
            PyValueError::new_err(format!(
                "a direction is 'input', 'output' or 'inout', not '{direction}'"
            ))
        };
        let direction = Direction::from_keyword(&direction.0).ok_or_else(unknown)?;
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
