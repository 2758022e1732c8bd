//! Names that go through the hash table together.
//!
//! They take passes that are short and hardly branch, so that many cache misses overlap and little is
//! mispredicted. Each pass first moves what it has captured into locals, or the compiler would load it
//! again after every store.
#![allow(clippy::redundant_locals)]

use super::keys::{Key, PIECE, ROW};
use super::slots::{Probe, View};
use super::{BLOCK, Name};
use crate::cpu::Cpu;

/// An index of a batch is a `u8`.
pub(super) const BATCH: usize = BLOCK;
/// Loops over whole groups are unrolled.
pub(super) const GROUP: usize = 8;

/// For each byte, the positions of its set bits, in a byte each.
static POSITIONS: [u64; 256] = {
    let (mut all, mut bits) = ([0; 256], 1);
    while bits < all.len() {
        all[bits] = all[bits & (bits - 1)] << 8 | bits.trailing_zeros() as u64;
        bits += 1;
    }
    all
};

/// Some of the indices of a batch, gathered without a branch.
pub(super) struct Picked {
    indices: [u8; BATCH + 8],
    count: usize,
}

impl Picked {
    pub const EMPTY: Self = Self { indices: [0; _], count: 0 };

    /// Picks those of the first `len` indices that are `wanted`, which is asked of some more.
    #[inline(always)]
    pub fn fill(&mut self, len: usize, wanted: impl Fn(usize) -> bool) {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let mut flags: [u8; BATCH] = [0; _];
        for (index, flag) in flags.iter_mut().enumerate() {
            *flag = wanted(index).into();
        }
        flags[len..].fill(0);
        let mut count = 0;
        if flags != [0; BATCH] {
            for (group, flags) in flags.as_chunks().0.iter().enumerate() {
                // The product has the eight flags in its top byte.
                let bits = u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                let indices = POSITIONS[bits as usize] + 8 * ONES * group as u64;
                self.indices[count % BATCH..][..8].copy_from_slice(&indices.to_le_bytes());
                count += bits.count_ones() as usize;
            }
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
        names: [Name::ZEROS; _],
        keys: [Key(0); _],
        probes: [Probe::NONE; _],
        pieces: Picked::EMPTY,
        rows: Picked::EMPTY,
    };

    #[inline(always)]
    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.len.min(BATCH)
    }

    /// The groups that hold them. What fills the last one up has valid probes too.
    #[inline(always)]
    pub fn groups(&self) -> usize {
        self.len.div_ceil(GROUP).min(BATCH / GROUP)
    }

    /// Takes the next names, finds their first probes, and starts to load those slots.
    #[inline(never)]
    pub fn load(&mut self, names: &[Name], text: &[u8], table: View<'_>) {
        self.len = names.len();
        self.names[..names.len()].copy_from_slice(names);
        table.cpu.run(
            #[inline(always)]
            || {
                let Self { len, names, keys, pieces, rows, .. } = &mut *self;
                let mut lengths = [0_u8; BATCH];
                for (index, name) in names.iter().enumerate() {
                    keys[index] = Key(name.word());
                    lengths[index] = (name.long_length() as u32).min(u8::MAX.into()) as u8;
                }
                pieces.fill(*len, |index| (1..=PIECE as u8).contains(&lengths[index]));
                rows.fill(*len, |index| lengths[index] > PIECE as u8);
            },
        );
        self.hash::<PIECE>(text, table.cpu);
        self.hash::<ROW>(text, table.cpu);
        table.cpu.run(
            #[inline(always)]
            move || {
                let (this, table) = (self, table);
                for index in 0..GROUP * this.groups() {
                    this.probes[index] = table.first_probe(this.keys[index]);
                }
                if !table.is_cached() {
                    this.probes[this.indices()].iter().for_each(|&probe| table.prefetch(probe));
                }
            },
        );
    }

    #[inline(always)]
    fn hash<const N: usize>(&mut self, text: &[u8], cpu: Cpu) {
        cpu.run(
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
