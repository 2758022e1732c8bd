//! An index of ids by name.

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;
use std::sync::{LazyLock, OnceLock};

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

/// Seeded anew in each process, so that no file can hold names that are made to collide.
pub(super) fn hash_of(name: &[u8]) -> u32 {
    static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(Default::default);
    HASHER.hash_one(name) as u32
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
        let hash = hash_of(name);
        let is_same = |&(id, other): &(Id, u32)| other == hash && name_of(id) == name;
        index.firsts.find(widen(hash), is_same).map(|&(id, _)| id)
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
