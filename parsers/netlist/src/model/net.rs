//! Nets.

use super::{NetId, Scope, debug_as};
use bstr::{BStr, ByteSlice};

/// A net of one module: a scalar, a whole bus or an array. Equal views are the same net.
#[derive(Clone, Copy)]
pub struct Net<'a> {
    pub(crate) scope: &'a Scope,
    pub(crate) id: u32,
}

impl<'a> Net<'a> {
    /// An id that [`Netlist::net`](crate::Netlist::net) turns back into this net.
    #[inline]
    pub fn id(self) -> NetId {
        NetId { module: self.scope.module, index: self.id }
    }

    /// A number below [`Module::net_bound`](crate::Module::net_bound), for arrays over the module's nets.
    #[inline]
    pub fn index(self) -> usize {
        self.id as usize
    }

    /// The net's name.
    #[inline]
    pub fn name(self) -> &'a BStr {
        self.scope.names.get(self.id).as_bstr()
    }
}

impl PartialEq for Net<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.scope, other.scope)
    }
}

impl Eq for Net<'_> {}

impl std::hash::Hash for Net<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.id, std::ptr::from_ref(self.scope)).hash(state);
    }
}

debug_as!(Net, name);

impl Scope {
    /// `id` must be that of a name.
    #[inline]
    pub fn net(&self, id: u32) -> Option<Net<'_>> {
        (!self.non_nets.contains(id)).then_some(Net { scope: self, id })
    }
}
