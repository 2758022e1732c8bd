//! The hash table that gives each distinct name an id.

use super::{Name, Names};
use crate::memory::{self, prefetch};
use std::hint::select_unpredictable;

/// What [`NameTable::find_all`] gives for a name that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;
/// Names whose slots are fetched together, so that their cache misses overlap.
const BATCH: usize = 256;

/// Gives names ids, in the order in which they are first added.
///
/// Open addressing with four bytes a slot. The table is at most half full, so an id needs fewer
/// bits than a slot's index, and the spare bits hold more of the hash. Zero is an empty slot.
#[derive(Debug)]
pub(crate) struct NameTable {
    names: Names,
    slots: Vec<u32>,
}

impl Default for NameTable {
    fn default() -> Self {
        Self { names: Names::default(), slots: vec![0; 16] }
    }
}

impl NameTable {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn get(&self, id: u32) -> &[u8] {
        self.names.get(id)
    }

    /// Moves the names out, and leaves the table empty.
    pub fn take_names(&mut self) -> Names {
        let mut names = std::mem::take(self).names;
        names.names.shrink_to_fit();
        names.long_names.shrink_to_fit();
        names
    }

    /// Makes room for `additional` more names.
    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        let wanted = 2 * (self.len() + additional);
        if wanted > self.slots.len() {
            self.grow(wanted.next_power_of_two());
            memory::reserve(&mut self.names.names, additional);
        }
    }

    /// The id of `name`, which is added if it is new. Long names point into `text`.
    #[inline(always)]
    pub fn intern(&mut self, name: Name, text: &[u8]) -> u32 {
        let hash = name.hash();
        self.probe(&name, hash, text).unwrap_or_else(|_| self.add_growing(name, text))
    }

    /// Interns each of `names`, and writes its id to `ids`.
    #[inline(never)]
    pub fn intern_all(&mut self, names: &[Name], text: &[u8], ids: &mut [u32]) {
        let mut hashes = [0; BATCH];
        for (batch, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            self.reserve(batch.len());
            self.fetch_slots(batch, &mut hashes);
            for ((name, &hash), id) in batch.iter().zip(&hashes).zip(ids) {
                let found = self.probe(name, hash, text);
                *id = found.unwrap_or_else(|slot| self.add(*name, hash, slot, text));
            }
        }
    }

    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`.
    ///
    /// Nearly every name is in its home slot or the next. Those are settled in short passes without
    /// a branch, so that many cache misses overlap and nothing is mispredicted. The rest are probed for.
    #[inline(never)]
    pub fn find_all(&self, names: &[Name], text: &[u8], ids: &mut [u32]) {
        let (stored, slots, mask) = (&self.names.names[..], &self.slots[..], self.mask());
        let Some(last_id) = stored.len().checked_sub(1) else { return ids.fill(ABSENT) };
        let (mut hashes, mut unsettled) = ([0; BATCH], [0_u8; BATCH]);
        for (batch, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            self.fetch_slots(batch, &mut hashes);
            for (&hash, id) in hashes.iter().zip(&mut *ids) {
                let (first, second) =
                    (slots[self.home(hash)], slots[self.home(hash.wrapping_add(1 << 32))]);
                let slot = select_unpredictable((first ^ hash as u32) <= mask, first, second);
                *id = (slot & mask).wrapping_sub(1);
                prefetch(stored, *id as usize);
            }
            let mut count = 0;
            for (index, (name, &id)) in batch.iter().zip(&*ids).enumerate() {
                let is_settled =
                    (stored[last_id.min(id as usize)] == *name) & (id != ABSENT) & !name.is_long();
                unsettled[count % BATCH] = index as u8;
                count += usize::from(!is_settled);
            }
            for index in unsettled[..count].iter().map(|&index| usize::from(index)) {
                ids[index] = self.probe(&batch[index], hashes[index], text).unwrap_or(ABSENT);
            }
        }
    }

    /// Hashes a batch, and starts to load its slots.
    #[inline(always)]
    fn fetch_slots(&self, batch: &[Name], hashes: &mut [u64; BATCH]) {
        for (name, hash) in batch.iter().zip(hashes) {
            *hash = name.hash();
            prefetch(&self.slots, self.home(*hash));
        }
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.slots.len() - 1)
    }

    /// The id of `name`, or else the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, name: &Name, hash: u64, text: &[u8]) -> Result<u32, usize> {
        let mask = self.mask();
        let mut index = self.home(hash);
        loop {
            let slot = self.slots[index];
            if slot == 0 {
                return Err(index);
            }
            let id = (slot & mask) - 1;
            if (slot ^ hash as u32) <= mask && self.names.holds(id, name, text) {
                return Ok(id);
            }
            index = (index + 1) & mask as usize;
        }
    }

    #[inline(always)]
    fn add(&mut self, mut name: Name, hash: u64, slot: usize, text: &[u8]) -> u32 {
        if name.is_long() {
            let offset = self.names.long_names.len();
            self.names.long_names.extend_from_slice(name.bytes(text));
            name = Name::long(name.words().0, offset, self.names.long_names.len() - offset);
        }
        let id = self.len() as u32;
        self.names.names.push(name);
        self.slots[slot] = hash as u32 & !self.mask() | (id + 1);
        id
    }

    #[inline(never)]
    fn add_growing(&mut self, name: Name, text: &[u8]) -> u32 {
        self.reserve(1);
        let hash = name.hash();
        self.probe(&name, hash, text).unwrap_or_else(|slot| self.add(name, hash, slot, text))
    }

    #[inline(never)]
    fn grow(&mut self, slots: usize) {
        // The names alone say where they go, so the old slots are freed first.
        self.slots = Vec::new();
        memory::reserve(&mut self.slots, slots);
        self.slots.resize(slots, 0);
        let mask = self.mask();
        let mut hashes = [0; BATCH];
        let mut id = 0;
        for batch in self.names.names.chunks(BATCH) {
            self.fetch_slots(batch, &mut hashes);
            for &hash in &hashes[..batch.len()] {
                let mut index = self.home(hash);
                while self.slots[index] != 0 {
                    index = (index + 1) & mask as usize;
                }
                id += 1;
                self.slots[index] = hash as u32 & !mask | id;
            }
        }
    }
}
