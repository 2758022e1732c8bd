//! Looks many names up at once.
//!
//! A batch goes through passes that are short and hardly branch, so that many cache misses overlap and
//! little is mispredicted. They settle the names that are where they should be; the rest are probed for.
//!
//! Each pass first moves what it has captured into locals, or the compiler would load it again after
//! every atomic load.
#![allow(clippy::redundant_locals)]

use super::hash::{Hash, PIECE, all_pieces_agree, pieces_agree};
use super::slots::{Probe, Slots, View};
use super::{BLOCK, Block, Name};
use crate::cloned::cloned;
use crate::memory::prefetch;

/// What [`Slots::find_all`] gives for a name that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;
/// An index of a batch is a `u8`.
const BATCH: usize = 256;

/// Some of the indices of a batch, gathered without a branch.
struct Picked {
    indices: [u8; BATCH],
    count: usize,
}

impl Picked {
    const EMPTY: Self = Self { indices: [0; BATCH], count: 0 };

    /// `count` is the caller's, so that it stays in a register.
    #[inline(always)]
    fn push_if(&mut self, count: &mut usize, wanted: bool, index: usize) {
        self.indices[*count % BATCH] = index as u8;
        *count += usize::from(wanted);
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.indices[..self.count].iter().map(|&index| index.into())
    }
}

/// Each array has an entry for each name of the batch.
struct Batch<'b> {
    names: [Name; BATCH],
    ids: [u32; BATCH],
    probes: [Probe; BATCH],
    /// For a long name, the one that has its id, and the text that this points into.
    stored: [(&'b Name, &'b Vec<u8>); BATCH],
    missed: Picked,
}

/// The names of eight bytes at most, of one piece, and of more.
type Kinds = [Picked; 3];

impl Slots {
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
        let find = |name| self.find(name, text, block).unwrap_or(ABSENT);
        if names.len() < BATCH / 4 {
            ids.iter_mut().zip(names).for_each(|(id, &name)| *id = find(name));
            return !ids.contains(&ABSENT);
        }
        let batch = &mut Batch {
            names: [Name::default(); BATCH],
            ids: [0; BATCH],
            probes: [Probe::default(); BATCH],
            stored: [(&block(0).names[0], &block(0).text); BATCH],
            missed: Picked::EMPTY,
        };
        let (mut kinds, mut were_most_short, mut found_all) = ([Picked::EMPTY; 3], true, true);
        for (names, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            let all = 0..names.len().min(BATCH);
            batch.names[all.clone()].copy_from_slice(names);
            if were_most_short {
                // A long name is missed like any other, which spares sorting the many short ones.
                batch.settle_short(self, all.clone(), block);
                sort(&batch.names, batch.missed.iter(), &mut kinds);
                std::mem::swap(&mut batch.missed, &mut kinds[0]);
            } else {
                sort(&batch.names, all.clone(), &mut kinds);
                batch.settle_short(self, kinds[0].iter(), block);
            }
            batch.settle_long::<false>(self, &kinds[1], text, block);
            batch.settle_long::<true>(self, &kinds[2], text, block);
            were_most_short = kinds[1].count + kinds[2].count < BATCH / 4;
            found_all &= batch.probe_for_missed(self, text, block);
            ids.copy_from_slice(&batch.ids[all]);
        }
        found_all
    }
}

#[inline(always)]
fn sort(names: &[Name; BATCH], indices: impl Iterator<Item = usize>, kinds: &mut Kinds) {
    cloned(
        #[inline(always)]
        || {
            let (mut shorts, mut mediums, mut longs) = (0, 0, 0);
            let [short, medium, long] = kinds;
            for index in indices {
                let name = names[index % BATCH];
                let (is_short, has_pieces) = (!name.is_long(), name.length() > PIECE);
                short.push_if(&mut shorts, is_short, index);
                medium.push_if(&mut mediums, !is_short & !has_pieces, index);
                long.push_if(&mut longs, !is_short & has_pieces, index);
            }
            (short.count, medium.count, long.count) = (shorts, mediums, longs);
        },
    );
}

impl<'b> Batch<'b> {
    /// Starts the list of missed names anew.
    #[inline(always)]
    fn settle_short(
        &mut self,
        table: &Slots,
        indices: impl Iterator<Item = usize> + Clone,
        block: impl Fn(usize) -> &'b Block + Copy,
    ) {
        let (table, this, all) = (table.view(), &mut *self, indices.clone());
        cloned(
            #[inline(always)]
            move || {
                let (this, table) = (this, table);
                for index in all.map(|index| index % BATCH) {
                    this.probes[index] = table.first_probe(Hash::of_short(this.names[index]));
                    table.prefetch(this.probes[index].index);
                    if !table.is_cached() {
                        table.prefetch_second(this.probes[index].index);
                    }
                }
            },
        );
        let (this, all) = (&mut *self, indices.clone());
        if table.is_cached() {
            return this.pick_missed(indices, 0, move |this, index| {
                this.ids[index] = table.id_at(this.probes[index].index);
                let id = this.ids[index] as usize;
                block(id / BLOCK).names[id % BLOCK] == this.names[index]
            });
        }
        this.guess::<false>(table, all, block);
        this.pick_missed(indices, 0, |this, index| *this.stored[index].0 == this.names[index]);
    }

    /// Takes each name's likely id, and starts to load the name that has it.
    #[inline(always)]
    fn guess<const IS_LONG: bool>(
        &mut self,
        table: View<'_>,
        indices: impl Iterator<Item = usize>,
        block: impl Fn(usize) -> &'b Block + Copy,
    ) {
        cloned(
            #[inline(always)]
            move || {
                let (this, table, block) = (self, table, block);
                for index in indices.map(|index| index % BATCH) {
                    let id = table.likely_id(this.probes[index]);
                    let Block { names, text } = block(id as usize / BLOCK);
                    (this.ids[index], this.stored[index].0) = (id, &names[id as usize % BLOCK]);
                    prefetch(names, id as usize % BLOCK);
                    if IS_LONG {
                        this.stored[index].1 = text;
                    }
                }
            },
        );
    }

    /// Adds the names whose ids are not right to the first `misses` of the missed ones.
    #[inline(always)]
    fn pick_missed(
        &mut self,
        indices: impl Iterator<Item = usize>,
        misses: usize,
        is_right: impl Fn(&mut Self, usize) -> bool,
    ) {
        cloned(
            #[inline(always)]
            move || {
                let (this, mut misses, is_right) = (self, misses, is_right);
                for index in indices.map(|index| index % BATCH) {
                    let is_missed = !is_right(this, index);
                    this.missed.push_if(&mut misses, is_missed, index);
                }
                this.missed.count = misses;
            },
        );
    }

    #[inline(always)]
    fn settle_long<const HAS_PIECES: bool>(
        &mut self,
        table: &Slots,
        picked: &Picked,
        text: &[u8],
        block: impl Fn(usize) -> &'b Block + Copy,
    ) {
        if picked.count == 0 {
            return;
        }
        let (table, this) = (table.view(), &mut *self);
        cloned(
            #[inline(always)]
            move || {
                let (this, table, text) = (this, table, text);
                for index in picked.iter() {
                    let name = this.names[index];
                    let hash = match name.piece(text) {
                        Some(piece) if !HAS_PIECES => Hash::of_piece(piece, name.length()),
                        Some(_) => Hash::of_pieces(name.long_bytes(text)),
                        None => Hash::of(name, text),
                    };
                    this.probes[index] = table.first_probe(hash);
                    table.prefetch(this.probes[index].index);
                    table.prefetch_second(this.probes[index].index);
                }
            },
        );
        self.guess::<true>(table, picked.iter(), block);
        for (stored, store) in picked.iter().map(|index| self.stored[index]) {
            prefetch(store, stored.offset());
            prefetch(store, stored.offset() + if HAS_PIECES { 2 * PIECE } else { PIECE - 1 });
        }
        self.pick_missed(
            picked.iter(),
            self.missed.count,
            #[inline(always)]
            move |this, index| {
                let (name, (&stored, store)) = (this.names[index], this.stored[index]);
                stored.has_length_of(name)
                    && match (stored.piece(store), name.piece(text)) {
                        _ if HAS_PIECES => {
                            all_pieces_agree(name.long_bytes(text), &store[stored.offset()..])
                        }
                        (Some(a), Some(b)) => pieces_agree(a, b, name.length()),
                        _ => false,
                    }
            },
        );
    }

    /// Says whether all were found.
    #[inline(always)]
    fn probe_for_missed(
        &mut self,
        table: &Slots,
        text: &[u8],
        block: impl Fn(usize) -> &'b Block + Copy,
    ) -> bool {
        let table = table.view();
        cloned(
            #[inline(always)]
            move || {
                if !table.is_cached() {
                    for index in self.missed.iter() {
                        table.prefetch_later(self.probes[index].index);
                    }
                    for index in self.missed.iter() {
                        let id = table.skip_to_tag(&mut self.probes[index]) as usize;
                        prefetch(&block(id / BLOCK).names, id % BLOCK);
                    }
                }
                let mut found_all = true;
                for index in self.missed.iter() {
                    let (name, mut probe) = (self.names[index], self.probes[index]);
                    let slot = table.probe(&mut probe, (name, text), block);
                    self.ids[index] = if slot == 0 { ABSENT } else { table.id_in(slot) };
                    found_all &= slot != 0;
                }
                found_all
            },
        )
    }
}
