//! Names that go through the hash table together.
//!
//! They take passes that are short and hardly branch, so that many cache misses overlap and little is
//! mispredicted. Each pass first moves what it has captured into locals, or the compiler would load it
//! again after every store.
#![allow(clippy::redundant_locals)]

use super::keys::{Key, PIECE, ROW};
use super::slots::{Probe, View};
use super::{BLOCK, Name};
use crate::cloned::cloned;

/// An index of a batch is a `u8`.
pub(super) const BATCH: usize = BLOCK;
/// Fewer names are quicker one by one.
pub(super) const FEWEST: usize = 32;

/// Some of the indices of a batch, gathered without a branch.
pub(super) struct Picked {
    indices: [u8; BATCH],
    count: usize,
}

impl Picked {
    pub const EMPTY: Self = Self { indices: [0; BATCH], count: 0 };

    /// Picks those of `indices` that are `wanted`.
    #[inline(always)]
    pub fn fill(&mut self, indices: impl Iterator<Item = usize>, wanted: impl Fn(usize) -> bool) {
        let mut count = 0;
        for index in indices {
            self.indices[count % BATCH] = index as u8;
            count += usize::from(wanted(index));
        }
        self.count = count;
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.indices[..self.count].iter().map(|&index| index.into())
    }
}

pub(super) struct Batch {
    pub len: usize,
    pub names: [Name; BATCH],
    keys: [Key; BATCH],
    pub probes: [Probe; BATCH],
    /// The long names of one piece, and those of more.
    pub pieces: Picked,
    pub rows: Picked,
}

impl Batch {
    pub const EMPTY: Self = Self {
        len: 0,
        names: [Name([0; _]); _],
        keys: [Key(0); _],
        probes: [Probe::NONE; _],
        pieces: Picked::EMPTY,
        rows: Picked::EMPTY,
    };

    #[inline(always)]
    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.len.min(BATCH)
    }

    /// Takes the next names, finds their first probes, and starts to load those slots.
    #[inline(never)]
    pub fn load(&mut self, names: &[Name], text: &[u8], table: View<'_>) {
        self.len = names.len();
        self.names[..names.len()].copy_from_slice(names);
        cloned(
            #[inline(always)]
            || {
                let this = &mut *self;
                this.keys = this.names.map(|name| Key(name.word()));
                this.sort();
            },
        );
        self.hash::<PIECE>(text);
        self.hash::<ROW>(text);
        cloned(
            #[inline(always)]
            move || {
                let (this, table) = (self, table);
                for index in this.indices() {
                    this.probes[index] = table.first_probe(this.keys[index]);
                }
                if !table.is_cached() {
                    this.probes[this.indices()].iter().for_each(|&probe| table.prefetch(probe));
                }
            },
        );
    }

    #[inline(always)]
    fn sort(&mut self) {
        let (all, Self { names, pieces, rows, .. }) = (self.indices(), self);
        pieces.fill(all, |index| names[index].is_long());
        let (mut fitting, mut others) = (0, 0);
        for at in 0..pieces.count.min(BATCH) {
            let index = pieces.indices[at];
            (pieces.indices[fitting % BATCH], rows.indices[others % BATCH]) = (index, index);
            fitting += usize::from(names[usize::from(index)].length() <= PIECE);
            others = at + 1 - fitting;
        }
        (pieces.count, rows.count) = (fitting, others);
    }

    #[inline(always)]
    fn hash<const N: usize>(&mut self, text: &[u8]) {
        cloned(
            #[inline(always)]
            move || {
                let (Self { names, keys, pieces, rows, .. }, text) = (self, text);
                for index in if N == PIECE { pieces } else { rows }.iter() {
                    keys[index] = Key::of_long::<N>(names[index], text);
                }
            },
        );
    }
}
