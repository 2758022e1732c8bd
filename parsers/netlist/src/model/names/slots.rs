//! The hash table that finds the id of a name while a netlist is read. Threads may share one.

use super::batch::{Batch, FEWEST};
use super::keys::Key;
use super::{BLOCK, Block, Name};
use crate::memory::{self, prefetch};
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// Set in each slot that is not empty. Ids leave it clear.
const TAKEN: u32 = 1 << 31;
/// A table of up to this many slots stays in a core's cache, and can afford to be sparse.
const CACHED_SLOTS: usize = 1 << 16;
/// The slots between two probes: a prime, and more than the names of one stem are spread over.
const STRIDE: usize = Key::DIGITS + 1;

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
#[derive(Clone, Copy)]
pub(super) struct Probe(u64);

impl Probe {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    fn index(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn tag(self) -> u32 {
        self.0 as u32
    }
}

impl Slots {
    /// A table with room for `names` names in `blocks` blocks, and at least twice the size of this.
    pub fn successor(&self, names: usize, blocks: usize) -> Self {
        let wanted = (9 * names / 4).max((5 * names).min(CACHED_SLOTS)) + 2 * STRIDE;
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
        let mut probe = table.first_probe(Key::of(name, text));
        match table.probe(&mut probe, (name, text), block) {
            0 => Err(probe),
            slot => Ok(table.id_in(slot)),
        }
    }

    /// Fills the empty slot that [`Self::find`] gave.
    #[inline(always)]
    pub(super) fn enter(&mut self, probe: Probe, id: u32) {
        *self.slots[probe.index()].get_mut() = probe.tag() | id;
    }

    /// Enters the names of some blocks. Of two ids with one name the lower stays, whichever comes
    /// first, and both go to `repeats`. With `SHARED`, other threads may do the same meanwhile.
    #[inline(never)]
    pub fn enter_blocks<'b, const SHARED: bool>(
        &self,
        numbers: std::ops::Range<usize>,
        block: impl Fn(usize) -> &'b Block + Copy,
        repeats: &mut Vec<(u32, u32)>,
    ) {
        let (table, mut batch) = (self.view(), None);
        for number in numbers {
            let (Block { names, text }, first) = (block(number), (number * BLOCK) as u32);
            let mut enter = |probe, id, name| {
                repeats.extend(table.enter::<SHARED>(probe, id, (name, text), block));
            };
            if names.len() < FEWEST {
                for (id, &name) in (first..).zip(names) {
                    enter(table.first_probe(Key::of(name, text)), id, name);
                }
                continue;
            }
            let batch = batch.get_or_insert(Batch::EMPTY);
            batch.load(names, text, table);
            for index in batch.indices() {
                let (probe, id) = (batch.probes[index], first + index as u32);
                if !table.replace::<SHARED>(probe, 0, id) {
                    enter(probe, id, batch.names[index]);
                }
            }
        }
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn first_probe(self, key: Key) -> Probe {
        // The whole part of the product is a slot, and its fraction says more of the hash.
        let product = u64::from(key.stem()) * u64::from((self.slots.len() - Key::DIGITS - STRIDE) as u32);
        Probe((product + (key.digits() << 32) | u64::from(TAKEN)) & !u64::from(self.id_mask))
    }

    #[inline(always)]
    fn advance(self, probe: &mut Probe) {
        let next = probe.index() + STRIDE;
        let index = next.min(next.wrapping_sub(self.slots.len()));
        probe.0 = (index as u64) << 32 | u64::from(probe.tag());
    }

    /// The first and the second slot.
    #[inline(always)]
    pub fn prefetch(self, probe: Probe) {
        prefetch(self.slots, probe.index());
        prefetch(self.slots, probe.index() + STRIDE);
    }

    /// The third and the fourth slot.
    #[inline(always)]
    pub fn prefetch_later(self, probe: Probe) {
        prefetch(self.slots, probe.index() + 2 * STRIDE);
        prefetch(self.slots, probe.index() + 3 * STRIDE);
    }

    #[inline(always)]
    pub fn is_cached(self) -> bool {
        self.slots.len() <= 4 * CACHED_SLOTS
    }

    #[inline(always)]
    pub fn id_in(self, slot: u32) -> u32 {
        slot & self.id_mask
    }

    /// The id in one of the first two slots whose tag is right, or else 0.
    #[inline(always)]
    pub fn likely_id(self, probe: Probe) -> u32 {
        let slots = &self.slots[probe.index()..=probe.index() + STRIDE];
        let slot = |at: usize| slots[at].load(Acquire) ^ probe.tag();
        let id = slot(0).min(slot(STRIDE));
        select_unpredictable(id <= self.id_mask, id, 0)
    }

    /// Probes on to a slot that is empty or has the right tag, and gives the id in it.
    #[inline(always)]
    pub fn skip_to_tag(self, probe: &mut Probe) -> u32 {
        loop {
            let slot = self.slots[probe.index()].load(Acquire);
            if (slot == 0) | (slot & !self.id_mask == probe.tag()) {
                return self.id_in(slot);
            }
            self.advance(probe);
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
            let slot = self.slots[probe.index()].load(Acquire);
            let id = self.id_in(slot);
            if slot == 0
                || slot ^ id == probe.tag() && block(id as usize / BLOCK).holds(id, name, text)
            {
                return slot;
            }
            self.advance(probe);
        }
    }

    /// Puts `id` in the probe's slot, if that holds `expected`.
    #[inline(always)]
    fn replace<const SHARED: bool>(self, probe: Probe, expected: u32, id: u32) -> bool {
        let slot = &self.slots[probe.index()];
        if SHARED {
            return slot.compare_exchange(expected, probe.tag() | id, AcqRel, Acquire).is_ok();
        }
        let is_expected = slot.load(Relaxed) == expected;
        if is_expected {
            slot.store(probe.tag() | id, Relaxed);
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
