//! The modules of a netlist, and the instances and nets of a module.

use crate::errors::Failure;
use crate::instance::Instance;
use crate::module::Module;
use crate::net::Net;
use crate::store::Shared;
use crate::text::Text;
use gatebench_netlist::{self as model, InstanceId, ModuleId, NetId};
use pyo3::prelude::*;

/// A live view of the `$id`s that `$all` gives and `$find` finds by name, and its iterator.
macro_rules! collection {
    ($(#[$doc:meta])* $name:ident($holder:ty), $cursor:ident, $handle:ident($id:ty), $noun:literal,
     $resolve:expr, $all:ident, $find:ident, $lookup:ident) => {
        $(#[$doc])*
        ///
        /// They iterate in file order and index by name. An iteration passes over what is removed
        /// while it runs, and does not reach what is added.
        #[pyclass(frozen, module = "gatebench")]
        pub struct $name(pub $holder);

        #[pymethods]
        impl $name {
            fn __len__(&self) -> PyResult<usize> {
                Ok($resolve(&self.0, &self.0.store().netlist())?.$all().count())
            }

            fn __bool__(&self) -> PyResult<bool> {
                Ok($resolve(&self.0, &self.0.store().netlist())?.$all().next().is_some())
            }

            fn __iter__(&self) -> PyResult<$cursor> {
                let store = self.0.store().clone();
                let ids: Vec<$id> = $resolve(&self.0, &store.netlist())?.$all().map(|it| it.id()).collect();
                Ok($cursor { store, ids: ids.into_iter() })
            }

            fn __getitem__(&self, name: Text) -> PyResult<$handle> {
                let missing = || Failure::not_found(format!("there is no {} '{name}'", $noun));
                Ok(self.get(name.clone())?.ok_or_else(missing)?)
            }

            fn __contains__(&self, item: &Bound<'_, PyAny>) -> PyResult<bool> {
                let netlist = self.0.store().netlist();
                let holder = $resolve(&self.0, &netlist)?;
                Ok(match item.cast::<$handle>().map(Bound::get) {
                    Ok(handle) => handle.store == *self.0.store() && netlist.$lookup(handle.id).is_some_and(|it| {
                        holder.$find(it.name()).into_iter().chain(holder.$all()).any(|it| it.id() == handle.id)
                    }),
                    Err(_) => item.extract::<Text>().is_ok_and(|name| holder.$find(&name).is_some()),
                })
            }

            fn __repr__(&self) -> String {
                self.__len__().map_or(format!("<{}s of a removed module>", $noun), |count| {
                    format!("<{count} {}{}>", $noun, if count == 1 { "" } else { "s" })
                })
            }

            /// The one with that name, or None.
            fn get(&self, name: Text) -> PyResult<Option<$handle>> {
                let store = self.0.store();
                let id = $resolve(&self.0, &store.netlist())?.$find(&name).map(|it| it.id());
                Ok(id.map(|id| $handle { store: store.clone(), id }))
            }
        }

        #[pyclass(module = "gatebench")]
        pub struct $cursor {
            store: Shared,
            ids: std::vec::IntoIter<$id>,
        }

        #[pymethods]
        impl $cursor {
            fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
                this
            }

            fn __next__(&mut self) -> Option<$handle> {
                let netlist = self.store.netlist();
                let id = self.ids.find(|&id| netlist.$lookup(id).is_some())?;
                Some($handle { store: self.store.clone(), id })
            }
        }
    };
}

trait Holder {
    fn store(&self) -> &Shared;
}

impl Holder for Shared {
    fn store(&self) -> &Shared {
        self
    }
}

impl Holder for Module {
    fn store(&self) -> &Shared {
        &self.store
    }
}

fn whole<'a>(_: &Shared, netlist: &'a model::Netlist) -> Result<&'a model::Netlist, Failure> {
    Ok(netlist)
}

collection!(
    /// The modules of a netlist.
    Modules(Shared), ModuleIterator, Module(ModuleId), "module", whole, modules, find_module, module
);
collection!(
    /// The instances of a module.
    Instances(Module), InstanceIterator, Instance(InstanceId), "instance", Module::view, instances, find_instance, instance
);
collection!(
    /// The nets of a module. A bus is one net.
    Nets(Module), NetIterator, Net(NetId), "net", Module::view, nets, find_net, net
);
