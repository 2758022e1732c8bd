//! Names for the parts of a netlist that borrow nothing and survive its edits.
//!
//! An id belongs to the netlist that gave it. Once its part is removed, it never names another.

/// A module, as [`Module::id`](crate::Module::id) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub(crate) u32);

impl ModuleId {
    /// Modules are numbered from 0, in the order in which they were read or added.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An instance, as [`Instance::id`](crate::Instance::id) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId {
    pub(crate) module: ModuleId,
    pub(crate) segment: u32,
    /// Among the instances of that segment.
    pub(crate) index: u32,
}

impl InstanceId {
    /// The module that holds the instance.
    #[inline]
    pub fn module(self) -> ModuleId {
        self.module
    }
}

/// An `assign`, a `defparam` or a declaration, as its `id` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    pub(crate) module: ModuleId,
    pub(crate) segment: u32,
    /// Among the entries of its kind in that segment.
    pub(crate) index: u32,
}

/// A net, as [`Net::id`](crate::Net::id) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NetId {
    pub(crate) module: ModuleId,
    /// In the module's scope.
    pub(crate) index: u32,
}

impl NetId {
    /// The module that holds the net.
    #[inline]
    pub fn module(self) -> ModuleId {
        self.module
    }

    /// A number below [`Module::net_bound`](crate::Module::net_bound), for arrays over nets.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A shape, as [`Shape::id`](crate::Shape::id) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(crate) u32);

impl ShapeId {
    /// The shape's place in [`Netlist::shapes`](crate::Netlist::shapes).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
