//! The hash table that finds the id of a name while a netlist is read. Threads may share one.

use super::hash::Hash;
use super::{BLOCK, Block, Name};
use crate::cloned::cloned;
use crate::memory::{self, prefetch};
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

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
    block_limit: usize,
}

/// A table in registers.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    slots: &'a [AtomicU32],
    id_mask: u32,
}

/// The slot that a name tries next, and the part of its hash that its own slot holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    pub index: u32,
    tag: u32,
}

impl Slots {
    /// A table with room for `names` names in `blocks` blocks, and at least twice the size of this.
    pub fn successor(&self, names: usize, blocks: usize) -> Self {
        let wanted = (9 * names / 4).max((5 * names).min(CACHED_SLOTS)) + STRIDE;
        let len = wanted.max(2 * self.slots.len()).min(u32::MAX as usize - 1);
        let len = len + usize::from(len.is_multiple_of(STRIDE));
        let most_blocks = TAKEN as usize / BLOCK;
        let block_limit = (2 * blocks).max(len / BLOCK).clamp(4, most_blocks);
        let id_mask = (block_limit * BLOCK).next_power_of_two() as u32 - 1;
        Self { slots: memory::zeroed_atomics(len), id_mask, block_limit }
    }

    /// The most blocks that it is for.
    pub fn block_limit(&self) -> usize {
        self.block_limit
    }

    #[inline]
    pub fn has_room(&self, names: usize, blocks: usize) -> bool {
        10 * names < 6 * self.slots.len() && blocks <= self.block_limit
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_> {
        View { slots: &self.slots, id_mask: self.id_mask }
    }

    /// The id of `name`, or else where it belongs.
    #[inline(always)]
    pub(super) fn find<'b>(
        &self,
        name: Name,
        text: &[u8],
        block: impl Fn(usize) -> &'b Block,
    ) -> Result<u32, Probe> {
        let table = self.view();
        let mut probe = table.first_probe(Hash::of(name, text));
        match table.probe(&mut probe, (name, text), block) {
            0 => Err(probe),
            slot => Ok(table.id_in(slot)),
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
        let (table, Block { names, text }) = (self.view(), block(number));
        cloned(
            #[inline(always)]
            move || {
                for (first, names) in ((number * BLOCK) as u32..).step_by(64).zip(names.chunks(64))
                {
                    let mut probes = [Probe::default(); 64];
                    for (&name, probe) in names.iter().zip(&mut probes) {
                        *probe = table.first_probe(Hash::of(name, text));
                        table.prefetch(probe.index);
                    }
                    for (id, (&name, &probe)) in (first..).zip(names.iter().zip(&probes)) {
                        if !table.replace::<SHARED>(probe, 0, id) {
                            repeats.extend(table.enter::<SHARED>(probe, id, (name, text), block));
                        }
                    }
                }
            },
        );
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn first_probe(self, hash: Hash) -> Probe {
        // The whole part of the product is a slot, and its fraction says more of the hash.
        let product = u128::from(hash.stem) * (self.slots.len() - Hash::DIGITS) as u128;
        let tag = ((product >> 33) as u32 | TAKEN) & !self.id_mask;
        Probe { index: (product >> 64) as u32 + hash.digits, tag }
    }

    #[inline(always)]
    fn next_index(self, index: u32) -> u32 {
        let next = index as usize + STRIDE;
        next.min(next.wrapping_sub(self.slots.len())) as u32
    }

    #[inline(always)]
    pub fn prefetch(self, index: u32) {
        prefetch(self.slots, index as usize);
    }

    #[inline(always)]
    pub fn prefetch_second(self, index: u32) {
        prefetch(self.slots, index as usize + STRIDE);
    }

    /// The third and the fourth slot.
    #[inline(always)]
    pub fn prefetch_later(self, index: u32) {
        prefetch(self.slots, index as usize + 2 * STRIDE);
        prefetch(self.slots, index as usize + 3 * STRIDE);
    }

    #[inline(always)]
    pub fn is_cached(self) -> bool {
        self.slots.len() <= 4 * CACHED_SLOTS
    }

    #[inline(always)]
    pub fn id_in(self, slot: u32) -> u32 {
        slot & self.id_mask
    }

    /// 0 for an empty slot.
    #[inline(always)]
    pub fn id_at(self, index: u32) -> u32 {
        self.id_in(self.slots[index as usize].load(Acquire))
    }

    /// The id in one of the first two slots whose tag is right, or else 0.
    #[inline(always)]
    pub fn likely_id(self, Probe { index, tag }: Probe) -> u32 {
        let slot = |at: usize| self.slots.get(at).map_or(u32::MAX, |slot| slot.load(Acquire) ^ tag);
        let id = slot(index as usize).min(slot(index as usize + STRIDE));
        select_unpredictable(id <= self.id_mask, id, 0)
    }

    /// Probes on to a slot that is empty or has the right tag, and gives the id in it.
    #[inline(always)]
    pub fn skip_to_tag(self, probe: &mut Probe) -> u32 {
        loop {
            let slot = self.slots[probe.index as usize].load(Acquire);
            if (slot == 0) | (slot & !self.id_mask == probe.tag) {
                return self.id_in(slot);
            }
            probe.index = self.next_index(probe.index);
        }
    }

    /// Probes on to a slot that is empty or holds `name`, and gives what it holds.
    #[inline(always)]
    pub fn probe<'b>(
        self,
        probe: &mut Probe,
        (name, text): (Name, &[u8]),
        block: impl Fn(usize) -> &'b Block,
    ) -> u32 {
        loop {
            let slot = self.slots[probe.index as usize].load(Acquire);
            let id = self.id_in(slot);
            if slot == 0
                || slot ^ id == probe.tag && block(id as usize / BLOCK).holds(id, name, text)
            {
                return slot;
            }
            probe.index = self.next_index(probe.index);
        }
    }

    /// Puts `id` in the probe's slot, if that holds `expected`.
    #[inline(always)]
    fn replace<const SHARED: bool>(self, probe: Probe, expected: u32, id: u32) -> bool {
        let slot = &self.slots[probe.index as usize];
        if SHARED {
            return slot.compare_exchange(expected, probe.tag | id, AcqRel, Acquire).is_ok();
        }
        let is_expected = slot.load(Relaxed) == expected;
        if is_expected {
            slot.store(probe.tag | id, Relaxed);
        }
        is_expected
    }

    /// Gives the higher and the lower id, if the name has another.
    #[inline(always)]
    fn enter<'b, const SHARED: bool>(
        self,
        mut probe: Probe,
        id: u32,
        name: (Name, &[u8]),
        block: impl Fn(usize) -> &'b Block + Copy,
    ) -> Option<(u32, u32)> {
        loop {
            let slot = self.probe(&mut probe, name, block);
            let other = self.id_in(slot);
            if slot != 0 && other < id || self.replace::<SHARED>(probe, slot, id) {
                return (slot != 0).then_some((id.max(other), id.min(other)));
            }
        }
    }
}
