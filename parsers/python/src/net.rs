//! `gatebench.Net`

use crate::errors::Failure;
use crate::module::Module;
use crate::store::Shared;
use crate::text::Text;
use gatebench_netlist::NetId;
use pyo3::prelude::*;

/// A net of one module: a scalar or a whole bus. `Netlist.net` gives the drivers and loads of a bit.
#[pyclass(frozen, eq, hash, module = "gatebench")]
#[derive(PartialEq, Eq, Hash)]
pub struct Net {
    pub store: Shared,
    pub id: NetId,
}

#[pymethods]
impl Net {
    /// The net's name. Setting it renames the net and, for a port, the pins of the module's instances.
    #[getter]
    fn name(&self) -> PyResult<Text> {
        let name = self.store.netlist().net(self.id).map(|net| Text::of(net.name()));
        Ok(name.ok_or_else(|| Failure::removed("net"))?)
    }

    #[setter]
    fn set_name(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        self.store.edit(py, |editor| editor.rename_net(self.id, name))
    }

    /// The module that holds it.
    #[getter]
    fn module(&self) -> PyResult<Module> {
        self.name().map(|_| Module { store: self.store.clone(), id: self.id.module() })
    }

    /// Removes the net, which nothing may use.
    fn remove(&self, py: Python<'_>) -> PyResult<()> {
        self.store.edit(py, |editor| editor.remove_net(self.id))
    }

    fn __repr__(&self) -> String {
        self.name().map_or("<Net, removed>".to_owned(), |name| format!("<Net {name}>"))
    }
}
