//! Finding modules, instances and nets by id and by name.

use super::{
    Assignment, Declaration, EntryId, Instance, InstanceId, Module, ModuleId, Net, NetId, Netlist,
};

impl Netlist {
    /// The module with this id, unless it has been removed.
    #[inline]
    pub fn module(&self, id: ModuleId) -> Option<Module<'_>> {
        self.modules
            .get(id.index())
            .filter(|entry| !entry.is_removed())
            .map(|entry| Module::new(self, entry))
    }

    /// The instance with this id, unless it has been removed.
    #[inline]
    pub fn instance(&self, id: InstanceId) -> Option<Instance<'_>> {
        let module = self.module(id.module)?;
        let segment = self.segments.get(id.segment as usize)?;
        if id.index >= segment.instances.len() {
            return None;
        }
        Instance::live(module.context(id.segment), id.index)
    }

    /// The net with this id, unless it has been removed.
    #[inline]
    pub fn net(&self, id: NetId) -> Option<Net<'_>> {
        self.module(id.module)?.net_at(id.index())
    }

    /// The first module with this name. The first call indexes them all.
    pub fn find_module(&self, name: impl AsRef<[u8]>) -> Option<Module<'_>> {
        let all = || self.modules().map(Module::id);
        let name_of = |id| self.module(id).map_or(&[][..], |module| module.name());
        self.module(self.modules_by_name.find(name.as_ref(), all, name_of)?)
    }

    /// The `assign` or `defparam` with this id, unless it has been removed.
    pub fn assignment(&self, id: EntryId) -> Option<Assignment<'_>> {
        Assignment::live(self.module(id.module)?.context(id.segment), id.index)
    }

    pub(crate) fn declaration(&self, id: EntryId) -> Option<Declaration<'_>> {
        Declaration::live(self.any_module(id.module).context(id.segment), id.index)
    }

    /// The module with this id, even if it has been removed.
    pub(crate) fn any_module(&self, id: ModuleId) -> Module<'_> {
        Module::new(self, &self.modules[id.index()])
    }

    /// A module and its copies, unless they have been removed.
    pub(crate) fn with_copies(&self, id: ModuleId) -> impl Iterator<Item = Module<'_>> {
        let edits = self.modules.get(id.index()).and_then(|entry| entry.edits.as_deref());
        let copies = edits.into_iter().flat_map(|edits| &edits.copies).copied();
        [id].into_iter().chain(copies).filter_map(|id| self.module(id))
    }

    pub(crate) fn instance_name(&self, id: InstanceId) -> &[u8] {
        self.instance(id).map_or(&[], |instance| instance.name())
    }
}

impl<'a> Module<'a> {
    /// The first instance with this name. The first call indexes the module's instances.
    pub fn find_instance(self, name: impl AsRef<[u8]>) -> Option<Instance<'a>> {
        let all = || self.instances().map(Instance::id);
        let name_of = |id| self.netlist.instance_name(id);
        self.netlist.instance(self.entry.instances_by_name.find(name.as_ref(), all, name_of)?)
    }

    /// The net with this name. The first call indexes the module's names.
    pub fn find_net(self, name: impl AsRef<[u8]>) -> Option<Net<'a>> {
        self.entry.scope.net(self.entry.scope.find(name.as_ref())?)
    }
}

impl<'a> Instance<'a> {
    /// The module that holds it.
    #[inline]
    pub fn module(self) -> Module<'a> {
        self.context.module()
    }
}
