//! Names with their hash table, for one thread.

use super::{ABSENT, Name, Names, Slots};
use crate::cpu::Cpu;

/// Gives names ids, in the order in which they are added.
#[derive(Debug, Default)]
pub(crate) struct NameTable {
    pub names: Names,
    pub slots: Slots,
    /// Each id whose name a lower id has too, with such an id. A pair may stand twice.
    pub repeats: Vec<(u32, u32)>,
    pub cpu: Cpu,
}

impl NameTable {
    /// Repeated names keep their ids too.
    pub fn of(names: Names, cpu: Cpu) -> Self {
        let mut table = Self { names, cpu, ..Self::default() };
        table.rebuild();
        table
    }

    /// The id of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: Name, text: &[u8]) -> u32 {
        if !self.slots.has_capacity(self.names.bound() + 1, self.names.bound() + 1) {
            self.rebuild();
        }
        let found = self.slots.find(name, text, self.names.store());
        found.unwrap_or_else(|vacancy| {
            let id = self.names.push(name, text);
            self.slots.enter(vacancy, id, name.bytes(text));
            id
        })
    }

    /// Interns each of `names`, and writes its id to `ids`.
    pub fn intern_all(&mut self, names: &[Name], text: &[u8], ids: &mut [u32]) {
        if self.names.bound() == 0 {
            ids.fill(ABSENT);
        } else if self.slots.find_all(names, text, ids, self.names.store()) {
            return;
        }
        for (&name, id) in names.iter().zip(ids).filter(|(_, id)| **id == ABSENT) {
            *id = self.intern(name, text);
        }
    }

    #[inline(never)]
    fn rebuild(&mut self) {
        let bound = self.names.bound();
        self.slots = self.slots.successor(bound + 1, bound + 1, self.cpu);
        self.slots.map_now();
        self.slots.enter_all::<false>(0..bound, self.names.store(), &mut self.repeats);
    }
}
