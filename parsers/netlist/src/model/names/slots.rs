//! The hash table that finds the id of a name while a netlist is read. Threads may share one.

use super::hash::{Hash, is_long_name};
use super::{BLOCK, Block, Name};
use crate::memory::{self, prefetch};
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// What [`Slots::find_all`] gives for a name that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;
/// Names that go through each pass together, so that their cache misses overlap.
const BATCH: usize = BLOCK;
/// Set in each slot that is not empty. Ids leave it clear.
const TAKEN: u32 = 1 << 31;
/// A table of up to this many slots stays in a core's cache, and can afford to be sparse.
const CACHED_SLOTS: usize = 1 << 16;
/// The slots between two probes: a prime, and more than the names of one stem are spread over.
const STRIDE: usize = Hash::DIGITS + 1;

/// Open addressing with four bytes a slot: an id in the low bits, and part of the hash in the rest.
///
/// The names are in blocks elsewhere, so each call takes a function from a block's number to it.
#[derive(Debug, Default)]
pub(crate) struct Slots {
    slots: Box<[AtomicU32]>,
    id_mask: u32,
}

/// The slot that a name tries next, and the part of its hash that its own slot holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    index: u32,
    tag: u32,
}

/// Some of the indices of a batch, gathered without a branch.
struct Picked([u8; BATCH]);

impl Picked {
    #[inline(always)]
    fn push_if(&mut self, count: &mut usize, wanted: bool, index: usize) {
        self.0[*count % BATCH] = index as u8;
        *count += usize::from(wanted);
    }

    #[inline(always)]
    fn first(&self, count: usize) -> impl Iterator<Item = usize> {
        self.0[..count].iter().map(|&index| index.into())
    }
}

impl Slots {
    /// A table with room for `names` names in `blocks` blocks, and at least twice the size of this.
    pub fn successor(&self, names: usize, blocks: usize) -> Self {
        let wanted = (9 * names / 4).max((6 * names).min(CACHED_SLOTS)) + STRIDE;
        let len = wanted.max(2 * self.slots.len()).min(u32::MAX as usize - 1);
        let len = len + usize::from(len.is_multiple_of(STRIDE));
        let ids = (2 * blocks * BLOCK).max(len).next_power_of_two().max(4 * BLOCK);
        Self { slots: memory::zeroed_atomics(len), id_mask: (ids - 1).min(!TAKEN as usize) as u32 }
    }

    /// The most blocks whose ids fit.
    pub fn block_limit(&self) -> usize {
        (self.id_mask as usize + 1) / BLOCK
    }

    #[inline]
    pub fn has_room(&self, names: usize, blocks: usize) -> bool {
        10 * names < 6 * self.slots.len() && blocks <= self.block_limit()
    }

    #[inline(always)]
    fn first_probe(&self, hash: Hash) -> Probe {
        // The whole part of the product is a slot, and its fraction says more of the hash.
        let product = u128::from(hash.stem) * (self.slots.len() - Hash::DIGITS) as u128;
        let tag = ((product >> 33) as u32 | TAKEN) & !self.id_mask;
        Probe { index: (product >> 64) as u32 + hash.digits, tag }
    }

    #[inline(always)]
    fn next_index(&self, index: u32) -> u32 {
        let next = index as usize + STRIDE;
        next.min(next.wrapping_sub(self.slots.len())) as u32
    }

    /// Probes on to a slot that is empty or holds `name`, and gives what it holds.
    #[inline(always)]
    fn probe<'b>(
        &self,
        probe: &mut Probe,
        (name, text): (Name, &[u8]),
        block: impl Fn(usize) -> &'b Block,
    ) -> u32 {
        loop {
            let slot = self.slots[probe.index as usize].load(Acquire);
            if slot == 0
                || slot & !self.id_mask == probe.tag
                    && holds(slot & self.id_mask, (name, text), &block)
            {
                return slot;
            }
            probe.index = self.next_index(probe.index);
        }
    }

    /// The id of `name`, or else where it belongs.
    #[inline(always)]
    pub(super) fn find<'b>(
        &self,
        name: Name,
        text: &[u8],
        block: impl Fn(usize) -> &'b Block,
    ) -> Result<u32, Probe> {
        let mut probe = self.first_probe(Hash::of(name, text));
        match self.probe(&mut probe, (name, text), block) {
            0 => Err(probe),
            slot => Ok(slot & self.id_mask),
        }
    }

    /// Fills the empty slot that [`Self::find`] gave.
    #[inline(always)]
    pub(super) fn enter(&mut self, Probe { index, tag }: Probe, id: u32) {
        *self.slots[index as usize].get_mut() = tag | id;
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
        let mut probes = [Probe::default(); BLOCK];
        for (&name, probe) in names.iter().zip(&mut probes) {
            *probe = self.first_probe(Hash::of(name, text));
            prefetch(&self.slots, probe.index as usize);
        }
        for (id, (&name, &(mut probe))) in
            ((number * BLOCK) as u32..).zip(names.iter().zip(&probes))
        {
            let slot = loop {
                let slot = self.probe(&mut probe, (name, text), block);
                let (cell, ours) = (&self.slots[probe.index as usize], probe.tag | id);
                if slot != 0 && slot < ours {
                    break slot;
                } else if !SHARED {
                    cell.store(ours, Relaxed);
                    break slot;
                } else if cell.compare_exchange(slot, ours, AcqRel, Acquire).is_ok() {
                    break slot;
                }
            };
            if slot != 0 {
                let other = slot & self.id_mask;
                repeats.push((id.max(other), id.min(other)));
            }
        }
    }

    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`, and says whether all were found.
    /// The table must hold the name with id 0.
    #[inline(never)]
    pub fn find_all<'b>(
        &self,
        names: &[Name],
        text: &[u8],
        ids: &mut [u32],
        block: impl Fn(usize) -> &'b Block + Copy,
    ) -> bool {
        if names.len() < 16 {
            let found = names.iter().map(|&name| self.find(name, text, block).unwrap_or(ABSENT));
            ids.iter_mut().zip(found).for_each(|(id, found)| *id = found);
            return !ids.contains(&ABSENT);
        }
        let mut missed = Picked([0; BATCH]);
        let mut long = Picked([0; BATCH]);
        let (mut shorts, mut homes) = ([Name::NONE; BATCH], [0; BATCH]);
        let mut long_work = LongWork::new(block(0));
        let (slots, id_mask, mut found_all) = (&self.slots[..], self.id_mask, true);
        // Each pass is short and hardly branches, so that many cache misses overlap and little is
        // mispredicted. Most names are in their first slot; the rest are then probed for one by one.
        for (batch, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            let (mut longs, mut misses) = (0, 0);
            for (index, (&name, (short, home))) in
                batch.iter().zip(shorts.iter_mut().zip(&mut homes)).enumerate()
            {
                long.push_if(&mut longs, name.is_long(), index);
                *short = select_unpredictable(name.is_long(), Name::NONE, name);
                *home = self.first_probe(Hash::of_short(*short)).index;
                prefetch(slots, *home as usize);
            }
            long_work.hash(self, batch, text, long.first(longs));
            for (index, (id, (&name, &home))) in
                ids.iter_mut().zip(shorts.iter().zip(&homes)).enumerate()
            {
                *id = slots[home as usize].load(Acquire) & id_mask;
                let stored = block(*id as usize / BLOCK).names[*id as usize % BLOCK];
                missed.push_if(&mut misses, (stored != name) & (name != Name::NONE), index);
            }
            missed.first(misses).for_each(|index| prefetch(slots, homes[index] as usize + STRIDE));
            long_work.guess(self, longs, block);
            for (guess, index) in long_work.guesses.iter().zip(long.first(longs)) {
                ids[index] = guess.id;
                let is_right = is_long_name((*guess.stored, guess.store), (batch[index], text));
                missed.push_if(&mut misses, !is_right, index);
            }
            for index in missed.first(misses) {
                ids[index] = self.find(batch[index], text, block).unwrap_or(ABSENT);
                found_all &= ids[index] != ABSENT;
            }
        }
        found_all
    }
}

#[inline(always)]
fn holds<'b>(id: u32, (name, text): (Name, &[u8]), block: &impl Fn(usize) -> &'b Block) -> bool {
    let Block { names, text: store } = block(id as usize / BLOCK);
    let stored = names[id as usize % BLOCK];
    if name.is_long() { is_long_name((stored, store), (name, text)) } else { stored == name }
}

/// The long names of a batch, on their way to the bytes that they are to be compared with.
struct LongWork<'b> {
    probes: [Probe; BATCH],
    guesses: [Guess<'b>; BATCH],
}

#[derive(Clone, Copy)]
struct Guess<'b> {
    id: u32,
    stored: &'b Name,
    store: &'b Vec<u8>,
}

impl<'b> LongWork<'b> {
    #[inline(always)]
    fn new(any: &'b Block) -> Self {
        let guess = Guess { id: 0, stored: &any.names[0], store: &any.text };
        Self { probes: [Probe::default(); BATCH], guesses: [guess; BATCH] }
    }

    #[inline(always)]
    fn hash(
        &mut self,
        table: &Slots,
        batch: &[Name],
        text: &[u8],
        long: impl Iterator<Item = usize>,
    ) {
        for (probe, index) in self.probes.iter_mut().zip(long) {
            *probe = table.first_probe(Hash::of_long(batch[index], text));
            prefetch(&table.slots, probe.index as usize);
            prefetch(&table.slots, probe.index as usize + STRIDE);
        }
    }

    /// Takes one of two slots whose tag is right, or else id 0.
    #[inline(always)]
    fn guess(&mut self, table: &Slots, count: usize, block: impl Fn(usize) -> &'b Block) {
        for (guess, &Probe { index, tag }) in self.guesses.iter_mut().zip(&self.probes[..count]) {
            let [first, second] = [index, table.next_index(index)]
                .map(|at| table.slots[at as usize].load(Acquire) ^ tag);
            let id = first.min(second);
            let id = select_unpredictable(id <= table.id_mask, id, 0);
            let Block { names, text } = block(id as usize / BLOCK);
            *guess = Guess { id, stored: &names[id as usize % BLOCK], store: text };
            prefetch(names, id as usize % BLOCK);
        }
        for Guess { stored, store, .. } in &self.guesses[..count] {
            prefetch(store, stored.offset());
            prefetch(store, stored.offset() + stored.length());
        }
    }
}
