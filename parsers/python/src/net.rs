//! `gatebench.Net`

use crate::errors::Failure;
use crate::handles::Module;
use crate::store::Shared;
use crate::text::Text;
use crate::views;
use gatebench_netlist::{ModuleId, NetId};
use pyo3::prelude::*;
use pyo3::types::PyMappingProxy;

/// A net of one module: a scalar or a whole bus. `Netlist.net` gives the drivers and loads of a bit.
#[pyclass(frozen, eq, hash, module = "gatebench")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Net {
    pub store: Shared,
    pub id: NetId,
}

/// What a pin may be connected to.
pub enum Connection {
    Net(Net),
    Text(Text),
}

impl FromPyObject<'_, '_> for Connection {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.cast::<Net>() {
            Ok(net) => Ok(Self::Net(net.get().clone())),
            Err(_) => object.extract().map(Self::Text),
        }
    }
}

impl Connection {
    /// Its Verilog text in a module.
    pub fn text(self, store: &Shared, module: ModuleId) -> PyResult<Text> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Net(net) if net.store == *store && net.id.module() == module => {
                Ok(Text([b"\\", &net.name()?.0[..], b" "].concat()))
            }
            Self::Net(net) => {
                Err(Failure::new(format!("the net {} is in another module", net.name()?)).into())
            }
        }
    }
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

    /// The two bounds of a bus, such as (7, 0), or None for a net of one bit without a range.
    ///
    /// Parameters have the values that the module itself gives them.
    #[getter]
    fn range(&self) -> PyResult<Option<(i64, i64)>> {
        Ok(self.store.ask(|query| query.range(self.id))?)
    }

    /// A read-only mapping from the attributes of its declarations to their values as Verilog text.
    #[getter]
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let netlist = self.store.netlist();
        let both = netlist.module(self.id.module()).zip(netlist.net(self.id));
        let (module, net) = both.ok_or_else(|| Failure::removed("net"))?;
        let all =
            views::attribute_texts(py, module.declarations_of(net).flat_map(|it| it.attributes()))?;
        Ok(PyMappingProxy::new(py, all.as_mapping()))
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
