//! Names with their hash table, for one thread.

use super::{ABSENT, Block, Name, Names, Slots};

/// Gives names ids, in the order in which they are added.
#[derive(Debug, Default)]
pub(crate) struct NameTable {
    pub names: Names,
    pub slots: Slots,
    /// Each id whose name a lower id has too, with such an id. A pair may stand twice.
    pub repeats: Vec<(u32, u32)>,
}

impl NameTable {
    /// Gives `names` the ids from 0 on, repeated ones too. Long names point into `text`.
    pub fn of(names: &[Name], text: &[u8]) -> Self {
        let mut blocks = Vec::with_capacity(names.len().div_ceil(super::BLOCK));
        blocks.extend(Block::all_of(names, text));
        let mut table = Self { names: Names { blocks }, ..Self::default() };
        table.rebuild();
        table
    }

    /// The id of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: Name, text: &[u8]) -> u32 {
        if !self.slots.has_room(self.names.bound() + 1, self.names.blocks.len() + 1) {
            self.rebuild();
        }
        let found = self.slots.find(name, text, |number| &self.names.blocks[number]);
        found.unwrap_or_else(|vacancy| {
            let id = self.names.push(name, text);
            self.slots.enter(vacancy, id);
            id
        })
    }

    /// Interns each of `names`, and writes its id to `ids`.
    pub fn intern_all(&mut self, names: &[Name], text: &[u8], ids: &mut [u32]) {
        let blocks = &self.names.blocks[..];
        if blocks.is_empty() {
            ids.fill(ABSENT);
        } else if self.slots.find_all(names, text, ids, move |number| &blocks[number]) {
            return;
        }
        for (&name, id) in names.iter().zip(ids).filter(|(_, id)| **id == ABSENT) {
            *id = self.intern(name, text);
        }
    }

    #[inline(never)]
    fn rebuild(&mut self) {
        let blocks = &self.names.blocks[..];
        self.slots = self.slots.successor(self.names.bound() + 1, blocks.len() + 1);
        let block = move |number: usize| &blocks[number];
        self.slots.enter_blocks::<false>(0..blocks.len(), block, &mut self.repeats);
    }
}
