//! The words that statements begin with: cells, and a few keywords.

use super::hints::{rarely, usually};
use super::steps::{StepIndex, Steps};
use super::text::Text;
use crate::keywords::{self, Keyword};
use crate::scan::{self, BLOCK, Vector};
use gatebench_netlist::backend::may_be_soft_keyword;
use hashbrown::HashMap;
use std::mem::replace;
use std::ops::Range;

const SLOT_BITS: u32 = 12;
/// Slots that are tried for a word, from its own on.
const PROBES: usize = 4;
/// Past this many, a cell is learned only when it comes again: in a large hierarchy, most never do.
const LEARNED_AT_SIGHT: usize = 256;
const SIGHTED: usize = 1024;

#[repr(C, align(64))]
pub(super) struct Opener {
    /// The word and spaces, or as much as fits.
    spelling: [u8; BLOCK],
    pub last: LastInstance,
    /// Absent for a cell.
    pub keyword: Option<Keyword>,
    /// Has no step after it unless this is a cell or a gate.
    pub first_step: StepIndex,
}

/// The connection list of a cell's last instance. Fillers and taps repeat theirs to the byte.
#[derive(Clone, Copy, Default)]
pub(super) struct LastInstance {
    /// The instances that are not to be compared, since the last comparisons were in vain.
    pub pause: u8,
    pub has_differed: bool,
    pub stretch: u32,
    /// From the end of its name to the end of its statement.
    pub start: u32,
    pub length: u32,
    pub shape: u32,
    pub pins: u32,
    pub first_link: u32,
}

pub(super) struct Openers {
    pub all: Vec<Opener>,
    by_word: HashMap<Box<[u8]>, usize>,
    /// By a quick hash, the indices of nearly all openers.
    slots: Box<Slots>,
    /// The hashes of some cells that were not learned.
    sighted: Vec<u32>,
}

type Slots = [u16; (1 << SLOT_BITS) + PROBES];

/// [`Openers`] in registers.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub all: &'a [Opener],
    slots: &'a Slots,
}

impl Finder<'_> {
    /// The index of a word that has been looked up before, with few exceptions.
    #[inline(always)]
    pub fn find(
        self,
        vector: impl Vector,
        text: &Text<'_>,
        start: usize,
        length: usize,
    ) -> Option<usize> {
        let (bytes, _) = (text.array(start)?, usually((length < BLOCK).then_some(()))?);
        for &index in &self.slots[first_slot(quick_hash(bytes, length))..][..PROBES] {
            let known = &usually(self.all.get(usize::from(index)))?.spelling;
            if vector.agree(known, bytes, length as u8) && known[length] == b' ' {
                return Some(index.into());
            }
            rarely();
        }
        None
    }
}

const EMPTY: u16 = u16::MAX;

impl Default for Openers {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            by_word: HashMap::new(),
            slots: Box::new([EMPTY; _]),
            sighted: Vec::new(),
        }
    }
}

impl Openers {
    #[inline(always)]
    pub fn finder(&self) -> Finder<'_> {
        Finder { all: &self.all, slots: &self.slots }
    }

    #[inline(never)]
    pub fn look_up(
        &mut self,
        text: &Text<'_>,
        word: Range<usize>,
        steps: &mut Steps,
    ) -> Option<usize> {
        let (spelled, length) = (text.bytes.get(word.clone())?, word.len());
        if !scan::starts_name(spelled[0]) || may_be_soft_keyword(spelled) {
            return None;
        }
        if let Some(&index) = self.by_word.get(spelled) {
            return Some(index);
        }
        let keyword = keywords::of_kind(keywords::kind_of_word(text.bytes, word.start, length));
        let cell = spelled.strip_prefix(b"\\").unwrap_or(spelled);
        let hash = quick_hash(text.array(word.start)?, length.min(BLOCK - 1));
        if keyword.is_none() && self.all.len() >= LEARNED_AT_SIGHT {
            self.sighted.resize(SIGHTED, 0);
            if replace(&mut self.sighted[first_slot(hash) % SIGHTED], hash) != hash {
                return None;
            }
        }
        let index = self.all.len();
        self.all.push(Opener {
            spelling: std::array::from_fn(|at| spelled.get(at).copied().unwrap_or(b' ')),
            keyword,
            first_step: steps.add_cell(cell, keyword.is_some())?,
            last: LastInstance::default(),
        });
        self.by_word.insert(spelled.into(), index);
        let slots = &mut self.slots[first_slot(hash)..][..PROBES];
        // Each opener has a step, and there are fewer steps than a `u16` can count.
        slots[slots.iter().position(|&slot| slot == EMPTY).unwrap_or(0)] = index as u16;
        Some(index)
    }
}

/// By a short word's length, what keeps its bytes and drops those after it.
const OWN_BYTES: &[u128; 17] = &{
    let (mut masks, mut length) = ([0; 17], 1);
    while length < masks.len() {
        masks[length] = masks[length - 1] << 8 | 0xFF;
        length += 1;
    }
    masks
};

/// Of the first 8 and the last 16 bytes: libraries put what tells their cells apart at either end.
#[inline(always)]
fn quick_hash(bytes: &[u8; BLOCK], length: usize) -> u32 {
    let word = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().expect("8 bytes"));
    let folded = if length > 16 {
        word(0) ^ word(length - 16).rotate_left(21) ^ word(length - 8).rotate_left(42)
    } else {
        let own = u128::from_le_bytes(*bytes.first_chunk().expect("16 bytes")) & OWN_BYTES[length];
        own as u64 ^ ((own >> 64) as u64).rotate_left(21)
    };
    (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

#[inline(always)]
fn first_slot(hash: u32) -> usize {
    (hash >> (32 - SLOT_BITS)) as usize
}
