//! What a module and an instance hold. Their methods for Python have a file each, and hand out both.

use crate::errors::Failure;
use crate::store::Shared;
use gatebench_circuit::Occurrence;
use gatebench_netlist::{self as model, InstanceId, ModuleId};
use pyo3::prelude::*;
use std::hash::{Hash, Hasher};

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

    pub fn read<T>(&self, read: impl FnOnce(model::Module<'_>) -> T) -> PyResult<T> {
        Ok(read(self.view(&self.store.netlist())?))
    }
}

/// An instance of a cell, a module or a gate, or an array of them.
#[pyclass(frozen, eq, hash, module = "gatebench")]
pub struct Instance {
    pub store: Shared,
    pub id: InstanceId,
    /// Where it was found, which `signal` starts from.
    pub at: Occurrence,
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        (&self.store, self.id) == (&other.store, other.id)
    }
}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.store, self.id).hash(state);
    }
}

impl Instance {
    pub fn new(store: &Shared, at: impl Into<Occurrence>) -> Self {
        let at = at.into();
        Self { store: store.clone(), id: at.instance, at }
    }

    pub fn read<T>(&self, read: impl FnOnce(model::Instance<'_>) -> PyResult<T>) -> PyResult<T> {
        read(self.store.netlist().instance(self.id).ok_or_else(|| Failure::removed("instance"))?)
    }
}
