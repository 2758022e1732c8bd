//! The hash table that finds the id of a name while a netlist is read. Threads may share one.

use super::batch::{Batch, FEWEST};
use super::keys::Key;
use super::store::Store;
use super::{BLOCK, Name};
use crate::memory::{self, prefetch};
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// Set in each slot that is not empty. Ids leave it clear.
const TAKEN: u32 = 1 << 31;
/// A table of up to this many slots stays in a core's cache, and can afford to be sparse.
const CACHED_SLOTS: usize = 1 << 16;
/// The fewest slots between two probes: a prime, and more than the names of one stem are spread over.
const STRIDE: usize = Key::DIGITS + 1;
/// In a table of [`CACHED_SLOTS`] or more, these bits of the tag add to the stride. So two stems that meet once
/// seldom meet again.
const SPREAD: u32 = 0x7F << 4;

const MOST_SLOTS: usize = u32::MAX as usize - (1 << 10);

/// Open addressing with four bytes a slot: an id in the low bits, and part of the hash in the rest.
///
/// The names are elsewhere, so each call takes their store.
#[derive(Debug, Default)]
pub(crate) struct Slots {
    slots: Box<[AtomicU32]>,
    id_mask: u32,
    spread: u32,
    id_limit: usize,
}

/// A table in registers.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    slots: &'a [AtomicU32],
    id_mask: u32,
    spread: u32,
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
    /// A table with room for `names` names with ids below `bound`, and at least twice the size of this.
    pub fn successor(&self, names: usize, bound: usize) -> Self {
        let wanted = (9 * names / 4).max((5 * names).min(CACHED_SLOTS)) + 2 * STRIDE;
        let len = wanted.max(2 * self.slots.len()).min(MOST_SLOTS);
        let spread = if len < CACHED_SLOTS { 0 } else { SPREAD };
        // Every stride must come to every slot.
        let longest = STRIDE + spread as usize;
        let least_factor = if spread == 0 { STRIDE } else { 2 };
        let suits =
            |len: &usize| !(least_factor..=longest).any(|factor| len.is_multiple_of(factor));
        let len = (len..).find(suits).expect("there is always another prime");
        let id_limit =
            (3 * bound / 2).max(6 * len / 10).next_multiple_of(BLOCK).min(TAKEN as usize);
        let id_mask = id_limit.next_power_of_two() as u32 - 1;
        Self { slots: memory::zeroed_table(len, len), id_mask, spread, id_limit }
    }

    /// Spares each page of a new table a fault for the first load, and another for the first store.
    pub fn map_now(&self) {
        memory::map_now(&*self.slots);
    }

    /// The most blocks of ids that it is for.
    pub fn block_limit(&self) -> usize {
        self.id_limit / BLOCK
    }

    #[inline]
    pub fn has_room(&self, names: usize, bound: usize) -> bool {
        10 * names < 6 * self.slots.len() && bound <= self.id_limit
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_> {
        View { slots: &self.slots, id_mask: self.id_mask, spread: self.spread }
    }

    /// The id of `name`, or else where it belongs.
    #[inline(always)]
    pub(super) fn find(&self, name: Name, text: &[u8], store: impl Store) -> Result<u32, Probe> {
        let table = self.view();
        let mut probe = table.first_probe(Key::of(name, text));
        match table.probe(&mut probe, (name, text), store) {
            0 => Err(probe),
            slot => Ok(table.id_in(slot)),
        }
    }

    /// Fills the empty slot that [`Self::find`] gave.
    #[inline(always)]
    pub(super) fn enter(&mut self, probe: Probe, id: u32) {
        *self.slots[probe.index()].get_mut() = probe.tag() | id;
    }

    /// Enters the names with these ids, of which the first starts a block. Of two ids with one name
    /// the lower stays, whichever comes first, and both go to `repeats`. With `SHARED`, other threads
    /// may do the same meanwhile.
    #[inline(never)]
    pub fn enter_all<const SHARED: bool>(
        &self,
        ids: std::ops::Range<usize>,
        store: impl Store,
        repeats: &mut Vec<(u32, u32)>,
    ) {
        let (table, ids) = (self.view(), ids.start as u32..ids.end as u32);
        let mut enter = |probe, id| {
            let name = (store.name(id), store.text(id));
            repeats.extend(table.enter::<SHARED>(probe, id, name, store));
        };
        if ids.len() < FEWEST {
            return ids.for_each(|id| {
                enter(table.first_probe(Key::of(store.name(id), store.text(id))), id)
            });
        }
        let (mut batch, mut names) = (Batch::EMPTY, [Name::default(); BLOCK]);
        for first in ids.clone().step_by(BLOCK) {
            let names = &mut names[..BLOCK.min((ids.end - first) as usize)];
            names.iter_mut().zip(first..).for_each(|(name, id)| *name = store.name(id));
            batch.load(names, store.text(first), table);
            for (&probe, id) in batch.probes[batch.indices()].iter().zip(first..) {
                if !table.replace::<SHARED>(probe, 0, id) {
                    enter(probe, id);
                }
            }
        }
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn first_probe(self, key: Key) -> Probe {
        // The whole part of the product is a slot, and its fraction says more of the hash.
        let product = u64::from(key.stem())
            * u64::from((self.slots.len() - Key::DIGITS - STRIDE) as u32 - self.spread);
        let word = product + (key.digits() << 32);
        Probe((word | u64::from(TAKEN)) & !u64::from(self.id_mask))
    }

    #[inline(always)]
    fn stride(self, probe: Probe) -> usize {
        STRIDE + (probe.tag() >> 20 & self.spread) as usize
    }

    #[inline(always)]
    fn advance(self, probe: &mut Probe) {
        let next = probe.index() + self.stride(*probe);
        let index = next.min(next.wrapping_sub(self.slots.len()));
        probe.0 = (index as u64) << 32 | u64::from(probe.tag());
    }

    /// The first and the second slot.
    #[inline(always)]
    pub fn prefetch(self, probe: Probe) {
        prefetch(self.slots, probe.index());
        prefetch(self.slots, probe.index() + self.stride(probe));
    }

    /// The third and the fourth slot.
    #[inline(always)]
    pub fn prefetch_later(self, probe: Probe) {
        prefetch(self.slots, probe.index() + 2 * self.stride(probe));
        prefetch(self.slots, probe.index() + 3 * self.stride(probe));
    }

    #[inline(always)]
    pub fn is_cached(self) -> bool {
        self.slots.len() <= 4 * CACHED_SLOTS
    }

    #[inline(always)]
    pub fn id_in(self, slot: u32) -> u32 {
        slot & self.id_mask
    }

    /// What the first two slots hold.
    #[inline(always)]
    pub fn first_slots(self, probe: Probe) -> [u32; 2] {
        let second = self.slots[probe.index() + self.stride(probe)].load(Acquire);
        [self.slots[probe.index()].load(Acquire), second]
    }

    /// The id in one of the [`Self::first_slots`] whose tag is right, or else 0.
    #[inline(always)]
    pub fn likely_id(self, probe: Probe, slots: [u32; 2]) -> u32 {
        let id = (slots[0] ^ probe.tag()).min(slots[1] ^ probe.tag());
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
    pub fn probe(self, probe: &mut Probe, (name, text): (Name, &[u8]), store: impl Store) -> u32 {
        loop {
            let slot = self.slots[probe.index()].load(Acquire);
            let id = self.id_in(slot);
            if slot == 0 || slot ^ id == probe.tag() && store.holds(id, name, text) {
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
    fn enter<const SHARED: bool>(
        self,
        mut probe: Probe,
        id: u32,
        name: (Name, &[u8]),
        store: impl Store,
    ) -> Option<(u32, u32)> {
        loop {
            let slot = self.probe(&mut probe, name, store);
            let other = self.id_in(slot);
            if slot != 0 && other < id || self.replace::<SHARED>(probe, slot, id) {
                return (slot != 0).then_some((id.max(other), id.min(other)));
            }
        }
    }
}
