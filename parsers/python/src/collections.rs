//! The modules of a netlist, and the instances and nets of a module.

use crate::errors::Failure;
use crate::handles::{Instance, Module};
use crate::net::Net;
use crate::store::Shared;
use crate::text::Text;
use gatebench_netlist::{self as model, InstanceId, ModuleId, NetId};
use pyo3::prelude::*;

/// What a collection asks of the netlist.
trait Members {
    type Id: Copy;
    /// Goes through the ids that were there when it was made.
    type Cursor;

    fn store(&self) -> &Shared;
    fn count(&self, netlist: &model::Netlist) -> Result<usize, Failure>;
    fn find(&self, netlist: &model::Netlist, name: &Text) -> Result<Option<Self::Id>, Failure>;
    fn holds(&self, netlist: &model::Netlist, id: Self::Id) -> bool;
    fn start(&self, netlist: &model::Netlist) -> Result<Self::Cursor, Failure>;
    fn next(netlist: &model::Netlist, cursor: &mut Self::Cursor) -> Option<Self::Id>;
}

/// A live view of some `Members`, and its iterator.
macro_rules! collection {
    ($(#[$doc:meta])* $name:ident($holder:ty), $iterator:ident, $handle:ident, $make:expr, $noun:literal) => {
        $(#[$doc])*
        ///
        /// They iterate in file order and index by name. An iteration passes over what is removed
        /// while it runs, and does not reach what is added.
        #[pyclass(frozen, module = "gatebench")]
        pub struct $name(pub $holder);

        #[pymethods]
        impl $name {
            fn __len__(&self) -> PyResult<usize> {
                Ok(self.count(&self.store().netlist())?)
            }

            fn __bool__(&self) -> PyResult<bool> {
                Ok(self.__len__()? > 0)
            }

            fn __iter__(&self) -> PyResult<$iterator> {
                Ok($iterator { store: self.store().clone(), cursor: self.start(&self.store().netlist())? })
            }

            fn __getitem__(&self, name: Text) -> PyResult<$handle> {
                let missing = || Failure::not_found(format!("there is no {} '{name}'", $noun));
                Ok(self.get(name.clone())?.ok_or_else(missing)?)
            }

            fn __contains__(&self, item: &Bound<'_, PyAny>) -> PyResult<bool> {
                let netlist = self.store().netlist();
                Ok(match (item.cast::<$handle>().map(Bound::get), item.extract()) {
                    (Ok(handle), _) => handle.store == *self.store() && self.holds(&netlist, handle.id),
                    (_, Ok(name)) => self.find(&netlist, &name)?.is_some(),
                    _ => false,
                })
            }

            fn __repr__(&self) -> String {
                self.__len__().map_or(format!("<{}s of a removed module>", $noun), |count| {
                    format!("<{count} {}{}>", $noun, if count == 1 { "" } else { "s" })
                })
            }

            /// The one with that name, or None.
            fn get(&self, name: Text) -> PyResult<Option<$handle>> {
                Ok(self.find(&self.store().netlist(), &name)?.map(|id| ($make)(self.store(), id)))
            }
        }

        #[pyclass(module = "gatebench")]
        pub struct $iterator {
            store: Shared,
            cursor: <$name as Members>::Cursor,
        }

        #[pymethods]
        impl $iterator {
            fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
                this
            }

            fn __next__(&mut self) -> Option<$handle> {
                $name::next(&self.store.netlist(), &mut self.cursor).map(|id| ($make)(&self.store, id))
            }
        }
    };
}

collection!(
    /// The modules of a netlist.
    Modules(Shared), ModuleIterator, Module, |store: &Shared, id| Module { store: store.clone(), id }, "module"
);
collection!(
    /// The instances of a module.
    Instances(Module), InstanceIterator, Instance, Instance::new, "instance"
);
collection!(
    /// The nets of a module. A bus is one net.
    Nets(Module), NetIterator, Net, |store: &Shared, id| Net { store: store.clone(), id }, "net"
);

impl Members for Modules {
    type Id = ModuleId;
    /// The last one given, and a number above the indices of all.
    type Cursor = (Option<ModuleId>, usize);

    fn store(&self) -> &Shared {
        &self.0
    }

    fn count(&self, netlist: &model::Netlist) -> Result<usize, Failure> {
        Ok(netlist.modules().len())
    }

    fn find(&self, netlist: &model::Netlist, name: &Text) -> Result<Option<ModuleId>, Failure> {
        Ok(netlist.find_module(name).map(|it| it.id()))
    }

    fn holds(&self, netlist: &model::Netlist, id: ModuleId) -> bool {
        netlist.module(id).is_some()
    }

    fn start(&self, netlist: &model::Netlist) -> Result<Self::Cursor, Failure> {
        Ok((None, netlist.module_bound()))
    }

    fn next(netlist: &model::Netlist, (last, bound): &mut Self::Cursor) -> Option<ModuleId> {
        let next = netlist.modules_after(*last).find(|id| id.index() < *bound)?;
        Some(*last.insert(next))
    }
}

impl Members for Instances {
    type Id = InstanceId;
    /// The last one given, and the last to give.
    type Cursor = [Option<InstanceId>; 2];

    fn store(&self) -> &Shared {
        &self.0.store
    }

    fn count(&self, netlist: &model::Netlist) -> Result<usize, Failure> {
        Ok(self.0.view(netlist)?.instance_count())
    }

    fn find(&self, netlist: &model::Netlist, name: &Text) -> Result<Option<InstanceId>, Failure> {
        Ok(self.0.view(netlist)?.find_instance(name).map(|it| it.id()))
    }

    fn holds(&self, netlist: &model::Netlist, id: InstanceId) -> bool {
        id.module() == self.0.id && netlist.instance(id).is_some()
    }

    fn start(&self, netlist: &model::Netlist) -> Result<Self::Cursor, Failure> {
        Ok([None, self.0.view(netlist)?.instances_after(None).next_back()])
    }

    fn next(netlist: &model::Netlist, [last, end]: &mut Self::Cursor) -> Option<InstanceId> {
        let next = netlist.module((*end)?.module())?.instances_after(*last).next();
        Some(*last.insert(next.filter(|&next| Some(next) <= *end)?))
    }
}

impl Members for Nets {
    type Id = NetId;
    type Cursor = (ModuleId, std::ops::Range<usize>);

    fn store(&self) -> &Shared {
        &self.0.store
    }

    fn count(&self, netlist: &model::Netlist) -> Result<usize, Failure> {
        Ok(self.0.view(netlist)?.net_count())
    }

    fn find(&self, netlist: &model::Netlist, name: &Text) -> Result<Option<NetId>, Failure> {
        Ok(self.0.view(netlist)?.find_net(name).map(|it| it.id()))
    }

    fn holds(&self, netlist: &model::Netlist, id: NetId) -> bool {
        id.module() == self.0.id && netlist.net(id).is_some()
    }

    fn start(&self, netlist: &model::Netlist) -> Result<Self::Cursor, Failure> {
        Ok((self.0.id, 0..self.0.view(netlist)?.net_bound()))
    }

    fn next(netlist: &model::Netlist, (module, indices): &mut Self::Cursor) -> Option<NetId> {
        let module = netlist.module(*module)?;
        indices.find_map(|index| module.net_at(index)).map(|net| net.id())
    }
}
