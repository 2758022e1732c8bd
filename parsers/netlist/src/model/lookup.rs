//! Finding modules, instances and nets by id and by name.

use super::{Assignment, Instance, InstanceId, Module, ModuleId, Net, NetId, Netlist};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_64;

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

    pub(crate) fn assignment(
        &self,
        module: ModuleId,
        segment: u32,
        index: u32,
    ) -> Option<Assignment<'_>> {
        Assignment::live(self.module(module)?.context(segment), index)
    }

    pub(super) fn instance_name(&self, id: InstanceId) -> &[u8] {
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

/// Ids by name, built on first use. It holds no names, so each call says how to get them.
#[derive(Clone, Debug)]
pub(crate) struct ByName<Id>(OnceLock<Box<Index<Id>>>);

#[derive(Clone, Debug)]
struct Index<Id> {
    /// With half of the name's hash, so that growing looks at no name.
    firsts: HashTable<(Id, u32)>,
    /// Those whose name another had before them.
    repeats: Vec<Id>,
}

impl<Id> Default for ByName<Id> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

fn hash_of(name: &[u8]) -> u32 {
    xxh3_64(name) as u32
}

/// The table wants well-mixed bits at both ends.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<Id: Copy + PartialEq> ByName<Id> {
    pub fn find<'n, All: Iterator<Item = Id>>(
        &self,
        name: &[u8],
        all: impl FnOnce() -> All,
        name_of: impl Fn(Id) -> &'n [u8],
    ) -> Option<Id> {
        let index = self.0.get_or_init(|| {
            let mut index = Index { firsts: HashTable::new(), repeats: Vec::new() };
            all().for_each(|id| index.insert(id, &name_of));
            Box::new(index)
        });
        index.firsts.find(widen(hash_of(name)), |&(id, _)| name_of(id) == name).map(|&(id, _)| id)
    }

    /// Call this once `id` has its name.
    pub fn insert<'n>(&mut self, id: Id, name_of: impl Fn(Id) -> &'n [u8]) {
        if let Some(index) = self.0.get_mut() {
            index.insert(id, &name_of);
        }
    }

    /// Call this while `id` still has its name.
    pub fn remove<'n>(&mut self, id: Id, name_of: impl Fn(Id) -> &'n [u8]) {
        let Some(Index { firsts, repeats }) = self.0.get_mut().map(Box::as_mut) else { return };
        let name = name_of(id);
        match firsts.find_entry(widen(hash_of(name)), |&(first, _)| first == id) {
            Ok(mut first) => match repeats.iter().position(|&other| name_of(other) == name) {
                Some(heir) => first.get_mut().0 = repeats.remove(heir),
                None => drop(first.remove()),
            },
            Err(_) => repeats.retain(|&other| other != id),
        }
    }
}

impl<Id: Copy> Index<Id> {
    fn insert<'n>(&mut self, id: Id, name_of: &impl Fn(Id) -> &'n [u8]) {
        let name = name_of(id);
        if name.is_empty() {
            return;
        }
        let hash = hash_of(name);
        let is_same =
            |&(other, other_hash): &(Id, u32)| other_hash == hash && name_of(other) == name;
        match self.firsts.entry(widen(hash), is_same, |&(_, hash)| widen(hash)) {
            Entry::Occupied(_) => self.repeats.push(id),
            Entry::Vacant(slot) => drop(slot.insert((id, hash))),
        }
    }
}
