//! The hash table that finds the id of a name while a netlist is read. Threads may share one.

use super::keys::Key;
use super::store::Store;
use super::{BLOCK, Name};
use crate::cpu::Cpu;
use crate::memory::{self, prefetch};
use std::collections::BTreeMap;
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Set in each slot that is not empty. Ids leave it clear.
const TAKEN: u32 = 1 << 31;
/// A table of up to this many slots stays in a core's cache, and can afford to be sparse.
const CACHED_SLOTS: usize = 1 << 16;
/// The fewest slots between two probes: a prime, and more than the names of one stem are spread over.
const STRIDE: usize = Key::DIGITS + 1;
/// In a table of [`CACHED_SLOTS`] or more, these bits of the tag add to the stride. So two stems that meet once
/// seldom meet again.
const SPREAD: u32 = 0x7F << 4;
/// The hash has fixed seeds, so that a file costs the same instructions in every run. Names can thus
/// be made to collide, and those that find this many slots taken go to a sorted map instead.
const MOST_PROBES: usize = 48;

type Overflow = BTreeMap<Box<[u8]>, u32>;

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
    overflow: Mutex<Overflow>,
    cpu: Cpu,
}

/// A table in registers.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    slots: &'a [AtomicU32],
    id_mask: u32,
    spread: u32,
    overflow: &'a Mutex<Overflow>,
    pub cpu: Cpu,
}

/// The slot that a name tries next, and the part of its hash that its own slot holds.
#[derive(Clone, Copy)]
pub(super) struct Probe(u64);

/// An empty slot, or else the overflow.
type Vacancy = Option<Probe>;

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
    /// A table for `names` names with ids below `bound`, and at least twice the size of this.
    pub fn successor(&self, names: usize, bound: usize, cpu: Cpu) -> Self {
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
        Self {
            slots: memory::zeroed_table(len, len),
            id_mask,
            spread,
            id_limit,
            overflow: Mutex::default(),
            cpu,
        }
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
    pub fn has_capacity(&self, names: usize, bound: usize) -> bool {
        10 * names < 6 * self.slots.len() && bound <= self.id_limit
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_> {
        let Self { ref slots, id_mask, spread, ref overflow, cpu, .. } = *self;
        View { slots, id_mask, spread, overflow, cpu }
    }

    /// The id of `name`, or else where it belongs.
    #[inline(always)]
    pub(super) fn find(&self, name: Name, text: &[u8], store: impl Store) -> Result<u32, Vacancy> {
        let table = self.view();
        table.find(table.first_probe(Key::of(name, text)), (name, text), store)
    }

    /// Fills the place that [`Self::find`] gave.
    #[inline(always)]
    pub(super) fn enter(&mut self, vacancy: Vacancy, id: u32, name: &[u8]) {
        match vacancy {
            Some(probe) => *self.slots[probe.index()].get_mut() = probe.tag() | id,
            None => drop(lock(&self.overflow).insert(name.into(), id)),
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
    fn id_in(self, slot: u32) -> u32 {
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

    /// Puts `id` in the probe's slot, if that holds `expected`.
    #[inline(always)]
    pub fn replace<const SHARED: bool>(self, probe: Probe, expected: u32, id: u32) -> bool {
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

    /// The id in the first slot that has the right tag, or else 0.
    #[inline(always)]
    pub fn first_tagged(self, mut probe: Probe) -> u32 {
        self.walk(&mut probe, |_| true).map_or(0, |slot| self.id_in(slot))
    }

    /// Probes on to a slot that is empty, or has the right tag and a `wanted` id, and gives what it holds.
    #[inline(always)]
    fn walk(self, probe: &mut Probe, wanted: impl Fn(u32) -> bool) -> Option<u32> {
        for _ in 0..MOST_PROBES {
            let slot = self.slots[probe.index()].load(Acquire);
            let id = self.id_in(slot);
            if slot == 0 || slot ^ id == probe.tag() && wanted(id) {
                return Some(slot);
            }
            self.advance(probe);
        }
        None
    }

    /// The id of `name`, or else where it belongs.
    #[inline(always)]
    pub fn find(
        self,
        mut probe: Probe,
        (name, text): (Name, &[u8]),
        store: impl Store,
    ) -> Result<u32, Vacancy> {
        match self.walk(
            &mut probe,
            #[inline(always)]
            |id| store.holds(id, name, text),
        ) {
            Some(0) => Err(Some(probe)),
            Some(slot) => Ok(self.id_in(slot)),
            None => find_in(self.overflow, name, text).ok_or(None),
        }
    }

    /// Gives the higher and the lower id, if the name has another.
    #[inline(always)]
    pub fn enter<const SHARED: bool>(
        self,
        first: Probe,
        id: u32,
        (name, text): (Name, &[u8]),
        store: impl Store,
    ) -> Option<(u32, u32)> {
        let other = loop {
            let mut probe = first;
            let Some(slot) = self.walk(
                &mut probe,
                #[inline(always)]
                |id| store.holds(id, name, text),
            ) else {
                break enter_in(self.overflow, name, text, id);
            };
            let other = (slot != 0).then_some(self.id_in(slot));
            if other.is_some_and(|other| other < id) || self.replace::<SHARED>(probe, slot, id) {
                break other;
            }
        };
        other.map(|other| (id.max(other), id.min(other)))
    }
}

fn lock(overflow: &Mutex<Overflow>) -> MutexGuard<'_, Overflow> {
    overflow.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cold]
fn find_in(overflow: &Mutex<Overflow>, name: Name, text: &[u8]) -> Option<u32> {
    lock(overflow).get(name.bytes(text)).copied()
}

/// Keeps the lower id, and gives the one that the name had.
#[cold]
fn enter_in(overflow: &Mutex<Overflow>, name: Name, text: &[u8], id: u32) -> Option<u32> {
    let (mut overflow, name) = (lock(overflow), name.bytes(text));
    let lower = overflow.get(name).map_or(id, |&other| id.min(other));
    overflow.insert(name.into(), lower)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::names::{NameTable, Names};

    /// Names of eight bytes that all have one first slot in any small table.
    fn colliding(count: usize) -> Vec<Name> {
        let name = |number: u32| Name::of(format!("{number:06x}__").as_bytes());
        let collides = |name: &Name| Key::of(*name, b"").stem() >> 20 == 0;
        (0..).map(name).filter(collides).take(count).collect()
    }

    #[test]
    fn names_that_collide_go_to_the_overflow_and_keep_their_first_ids() {
        let names = colliding(4 * MOST_PROBES);
        let (declared, implicit) = names.split_at(3 * MOST_PROBES);
        let twice = Names::of(&declared.repeat(2), b"", &Default::default(), Cpu::best());
        let mut table = NameTable::of(twice, Cpu::best());
        assert!(lock(&table.slots.overflow).len() >= MOST_PROBES);
        let count = declared.len() as u32;
        assert_eq!(table.repeats, Vec::from_iter((0..count).map(|id| (count + id, id))));
        let mut ids = vec![0; 2 * names.len()];
        table.intern_all(&names.repeat(2), b"", &mut ids);
        let expected = (0..count).chain(2 * count..2 * count + implicit.len() as u32);
        assert_eq!(ids, Vec::from_iter(expected).repeat(2));
    }
}
