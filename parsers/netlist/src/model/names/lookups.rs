//! Looks many names up at once, or enters them.
//!
//! The passes settle the names that are where they should be. The rest are probed for.
#![allow(clippy::redundant_locals, clippy::needless_range_loop)]

use super::batch::{BATCH, Batch, GROUP, Picked};
use super::keys::{Key, PIECE, ROW, agree, window};
use super::slots::{Slots, View};
use super::store::Store;
use super::{BLOCK, FEWEST, Name};
use crate::cpu::Cpu;
use crate::memory::prefetch;
use std::hint::select_unpredictable;

/// What [`Slots::find_all`] gives for a name that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;

/// Each array has an entry for each name of the batch.
struct Lookups<'b> {
    batch: Batch,
    slots: [[u32; BATCH]; 2],
    /// The likely id, and the name that has it. A long name that proves right is then replaced by the
    /// batch's own, so that equal means found.
    ids: [u32; BATCH],
    found: [Name; BATCH],
    /// For a long name, the text of that id.
    stores: [&'b [u8]; BATCH],
    missed: Picked,
}

impl Slots {
    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`, and says whether all were found.
    /// The table must hold the name with id 0.
    #[inline(never)]
    pub fn find_all(
        &self,
        names: &[Name],
        text: &[u8],
        ids: &mut [u32],
        store: impl Store,
    ) -> bool {
        let find = |name| self.find(name, text, store).unwrap_or(ABSENT);
        if names.len() < 2 * FEWEST {
            ids.iter_mut().zip(names).for_each(|(id, &name)| *id = find(name));
            return !ids.contains(&ABSENT);
        }
        let lookups = &mut Lookups {
            batch: Batch::EMPTY,
            slots: [[0; _]; _],
            ids: [0; _],
            found: [Name::default(); _],
            stores: [&[]; _],
            missed: Picked::EMPTY,
        };
        let (table, mut found_all) = (self.view(), true);
        for (names, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            lookups.batch.load(names, text, table);
            lookups.guess(table, store);
            lookups.fetch_long(store, table.cpu);
            lookups.compare_long::<PIECE>(text, table.cpu);
            lookups.compare_long::<ROW>(text, table.cpu);
            found_all &= lookups.probe_for_missed(table, text, store);
            ids.copy_from_slice(&lookups.ids[..ids.len()]);
        }
        found_all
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

impl<'b> Lookups<'b> {
    #[inline(always)]
    fn guess(&mut self, table: View<'_>, store: impl Store + 'b) {
        table.cpu.run(
            #[inline(always)]
            move || {
                let (Self { batch, slots, ids, found, .. }, table, store) = (self, table, store);
                // Apart from the loads, the sums are vectorised.
                let groups = batch.groups();
                for index in (0..groups).map(|group| GROUP * group) {
                    for index in index..index + GROUP {
                        [slots[0][index], slots[1][index]] = table.first_slots(batch.probes[index]);
                    }
                }
                for index in 0..GROUP * groups {
                    ids[index] =
                        table.likely_id(batch.probes[index], [slots[0][index], slots[1][index]]);
                }
                for index in (0..groups).map(|group| GROUP * group) {
                    for index in index..index + GROUP {
                        found[index] = store.name(ids[index]);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn fetch_long(&mut self, store: impl Store + 'b, cpu: Cpu) {
        cpu.run(
            #[inline(always)]
            move || {
                let (Self { batch, ids, found, stores, .. }, store) = (self, store);
                for (picked, reach) in [(&batch.pieces, PIECE), (&batch.rows, ROW)] {
                    for index in picked.iter() {
                        stores[index] = store.text(ids[index]);
                        prefetch(stores[index], found[index].offset());
                        prefetch(stores[index], found[index].offset() + reach - 1);
                        if reach > 2 * PIECE {
                            prefetch(stores[index], found[index].offset() + reach / 2);
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn compare_long<const N: usize>(&mut self, text: &[u8], cpu: Cpu) {
        cpu.run(
            #[inline(always)]
            move || {
                let (Self { batch, found, stores, .. }, text) = (self, text);
                for index in if N == PIECE { &batch.pieces } else { &batch.rows }.iter() {
                    let (name, stored) = (batch.names[index], found[index]);
                    let (ours, theirs) =
                        (window::<N>(text, name.offset()), window(stores[index], stored.offset()));
                    let (Some(ours), Some(theirs)) = (ours, theirs) else { continue };
                    let is_same = stored.has_length_of(name) & agree(ours, theirs, name.length());
                    found[index] = select_unpredictable(is_same, name, stored);
                    if N == ROW && name.length() > N && is_same {
                        let is_same = stored.long_bytes(stores[index]) == name.long_bytes(text);
                        found[index] = if is_same { name } else { stored };
                    }
                }
            },
        );
    }

    /// Says whether all were found.
    #[inline(always)]
    fn probe_for_missed(&mut self, table: View<'_>, text: &[u8], store: impl Store + 'b) -> bool {
        table.cpu.run(
            #[inline(always)]
            move || {
                let (Self { batch, ids, found, missed, .. }, table) = (self, table);
                missed.fill(batch.len, |index| found[index] != batch.names[index]);
                if !table.is_cached() {
                    missed.iter().for_each(|index| table.prefetch_later(batch.probes[index]));
                    for index in missed.iter() {
                        store.prefetch(table.first_tagged(batch.probes[index]));
                    }
                }
                let mut found_all = true;
                for index in missed.iter() {
                    let found = table.find(batch.probes[index], (batch.names[index], text), store);
                    ids[index] = found.unwrap_or(ABSENT);
                    found_all &= found.is_ok();
                }
                found_all
            },
        )
    }
}
