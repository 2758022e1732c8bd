//! The hash table that finds the id of a name while a netlist is read. Threads may share one.

use super::{BLOCK, Block, INLINE, Name};
use crate::memory::{self, prefetch};
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// What [`Slots::find_all`] gives for a name that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;
/// Names that go through each pass together, so that their cache misses overlap.
const BATCH: usize = 256;
/// Set in each slot that is not empty. Ids leave it clear.
const TAKEN: u32 = 1 << 31;
/// A table of up to this many slots stays in a core's cache, and can afford to be sparse.
const CACHED_SLOTS: usize = 1 << 16;

/// Open addressing with four bytes a slot: an id in the low bits, and part of the hash in the rest.
///
/// The names are in blocks elsewhere, so each call takes a function from a block's number to it.
#[derive(Debug, Default)]
pub(crate) struct Slots {
    slots: Box<[AtomicU32]>,
    id_mask: u32,
}

/// The seeds are fixed so that a file costs the same in every run. Each holds a byte that no name
/// has, a vertical tab, so neither factor can be zero.
#[inline(always)]
fn mix(low: u64, high: u64) -> u64 {
    let product =
        u128::from(low ^ 0x9E37_79B9_7F4A_7C0B) * u128::from(high ^ 0xD6E8_FEB8_6659_FD0B);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn short_hash(name: Name) -> u64 {
    mix(name.word(), 0)
}

/// Four words that cover the last 32 bytes of a long name, or all of it. They may overlap.
#[inline(always)]
fn tail(name: &[u8]) -> [u64; 4] {
    assert!(name.len() > INLINE);
    [32, 24, 16, 8].map(|back| {
        let word = name[name.len().saturating_sub(back)..].first_chunk();
        u64::from_le_bytes(*word.expect("the name is long"))
    })
}

/// The bytes before the [`tail`], and maybe some of it.
#[inline(always)]
fn body(name: &[u8]) -> &[[u8; 32]] {
    name[..name.len() - 1].as_chunks().0
}

#[inline(always)]
fn long_hash(name: &[u8]) -> u64 {
    let step = |hash: u64, [a, b, c, d]: [u64; 4]| mix(a ^ hash, b).rotate_left(23) ^ mix(c, d);
    let words = |piece: &[u8; 32]| {
        std::array::from_fn(|index| u64::from_le_bytes(piece.as_chunks().0[index]))
    };
    mix(step(body(name).iter().map(words).fold(name.len() as u64, step), tail(name)), 0)
}

#[inline(always)]
fn hash(name: Name, text: &[u8]) -> u64 {
    if name.is_long() { long_hash(name.long_bytes(text)) } else { short_hash(name) }
}

impl Block {
    #[inline(always)]
    fn holds(&self, id: u32, name: Name, text: &[u8]) -> bool {
        let stored = self.names[id as usize % BLOCK];
        if name.is_long() {
            stored.is_long() && stored.long_bytes(&self.text) == name.long_bytes(text)
        } else {
            stored == name
        }
    }
}

/// Some of the indices of a batch, gathered without a branch.
struct Picked {
    indices: [u8; BATCH],
    count: usize,
}

impl Picked {
    #[inline(always)]
    fn new() -> Self {
        Self { indices: [0; BATCH], count: 0 }
    }

    #[inline(always)]
    fn push_if(&mut self, wanted: bool, index: usize) {
        self.indices[self.count % BATCH] = index as u8;
        self.count += usize::from(wanted);
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.count].iter().map(|&index| index.into())
    }
}

impl Slots {
    /// A table with room for `names` names in `blocks` blocks, and at least twice the size of this.
    pub fn successor(&self, names: usize, blocks: usize) -> Self {
        let wanted = (2 * names).max((6 * names).min(CACHED_SLOTS));
        let len = wanted.max(2 * self.slots.len()).clamp(16, u32::MAX as usize);
        let ids = (2 * blocks * BLOCK).max(len).next_power_of_two().max(4 * BLOCK);
        Self { slots: memory::zeroed_atomics(len), id_mask: (ids - 1).min(!TAKEN as usize) as u32 }
    }

    /// The most blocks whose ids fit.
    pub fn block_limit(&self) -> usize {
        (self.id_mask as usize + 1) / BLOCK
    }

    #[inline]
    pub fn has_room(&self, names: usize, blocks: usize) -> bool {
        10 * names < 7 * self.slots.len() && blocks <= self.block_limit()
    }

    /// Never the last slot.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * (self.slots.len() as u64 - 1)) >> 32) as usize
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        (hash as u32 | TAKEN) & !self.id_mask
    }

    /// The id in the home slot or, if that is another name's, in the next; or 0.
    #[inline(always)]
    fn likely_id(&self, hash: u64) -> u32 {
        let pair: &[_; 2] = self.slots[self.home(hash)..].first_chunk().expect("not the last");
        let (first, second) = (pair[0].load(Acquire), pair[1].load(Acquire));
        let is_first = first ^ (hash as u32 | TAKEN) <= self.id_mask;
        select_unpredictable(is_first, first, second) & self.id_mask
    }

    /// From the slot at `index` on, the first that is empty or holds `name`, and what it holds.
    #[inline(always)]
    fn probe<'b>(
        &self,
        mut index: usize,
        (name, hash, text): (Name, u64, &[u8]),
        block: impl Fn(usize) -> &'b Block,
    ) -> (usize, u32) {
        loop {
            let slot = self.slots[index].load(Acquire);
            let id = slot & self.id_mask;
            if slot == 0
                || slot ^ id == self.tag(hash) && block(id as usize / BLOCK).holds(id, name, text)
            {
                return (index, slot);
            }
            index = if index + 1 == self.slots.len() { 0 } else { index + 1 };
        }
    }

    /// The id of `name`, or else the slot where it belongs and its tag.
    #[inline(always)]
    pub(super) fn find<'b>(
        &self,
        name: Name,
        text: &[u8],
        block: impl Fn(usize) -> &'b Block,
    ) -> Result<u32, (usize, u32)> {
        let hash = hash(name, text);
        match self.probe(self.home(hash), (name, hash, text), block) {
            (index, 0) => Err((index, self.tag(hash))),
            (_, slot) => Ok(slot & self.id_mask),
        }
    }

    /// Fills the empty slot that [`Self::find`] gave.
    #[inline(always)]
    pub(super) fn enter(&mut self, (index, tag): (usize, u32), id: u32) {
        *self.slots[index].get_mut() = tag | id;
    }

    /// Enters the names of one block. Of two ids with one name the lower stays, whichever comes
    /// first, and both go to `repeats`. With `SHARED`, other threads may do the same meanwhile.
    #[inline(never)]
    pub fn enter_block<'b, const SHARED: bool>(
        &self,
        number: usize,
        block: impl Fn(usize) -> &'b Block + Copy,
        repeats: &mut Vec<(u32, u32)>,
    ) {
        let Block { names, text } = block(number);
        let mut hashes = [0; BLOCK];
        for (&name, hashed) in names.iter().zip(&mut hashes) {
            *hashed = hash(name, text);
            prefetch(&self.slots, self.home(*hashed));
        }
        for (id, (&name, &hash)) in ((number * BLOCK) as u32..).zip(names.iter().zip(&hashes)) {
            let mut index = self.home(hash);
            let mut slot;
            let ours = self.tag(hash) | id;
            loop {
                (index, slot) = self.probe(index, (name, hash, text), block);
                if slot != 0 && slot < ours {
                    break;
                } else if !SHARED {
                    break self.slots[index].store(ours, Relaxed);
                } else if self.slots[index].compare_exchange(slot, ours, AcqRel, Acquire).is_ok() {
                    break;
                }
            }
            if slot != 0 {
                let other = slot & self.id_mask;
                repeats.push((id.max(other), id.min(other)));
            }
        }
    }

    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`, and says whether all were found.
    /// The table must hold the name with id 0.
    ///
    /// Nearly every name is in its home slot or the next. Those are settled in short passes without
    /// a branch, so that many cache misses overlap and nothing is mispredicted. The rest are probed for.
    #[inline(never)]
    pub fn find_all<'b>(
        &self,
        names: &[Name],
        text: &[u8],
        ids: &mut [u32],
        block: impl Fn(usize) -> &'b Block + Copy,
    ) -> bool {
        let stored = |id: u32| block(id as usize / BLOCK).names[id as usize % BLOCK];
        let (mut rest, mut hashes, mut found_all) = (Picked::new(), [0; BATCH], true);
        for (batch, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            rest.count = 0;
            for (index, (&name, id)) in batch.iter().zip(&mut *ids).enumerate() {
                // A long name's word is of no use, so all of those go to one slot, which is cached.
                *id = self.likely_id(select_unpredictable(name.is_long(), 0, short_hash(name)));
                rest.push_if((stored(*id) != name) | name.is_long(), index);
            }
            for index in rest.iter() {
                hashes[index] = hash(batch[index], text);
                prefetch(&self.slots, self.home(hashes[index]));
            }
            if self.slots.len() > CACHED_SLOTS {
                for id in rest.iter().map(|index| self.likely_id(hashes[index])) {
                    prefetch(&block(id as usize / BLOCK).text, stored(id).offset());
                }
            }
            for index in rest.iter() {
                let key = (batch[index], hashes[index], text);
                let (_, slot) = self.probe(self.home(key.1), key, block);
                ids[index] = if slot == 0 { ABSENT } else { slot & self.id_mask };
                found_all &= slot != 0;
            }
        }
        found_all
    }
}
