//! Bitmaps that say where the names, the white space and the statements of a chunk end.

use super::hints::rarely;
use crate::scan::{self, BLOCK, Masks, Task, Vector};
use gatebench_netlist::backend::{Builder, LineFeeds};
use gatebench_netlist::cpu::Cpu;
use std::mem::replace;
use std::ops::Range;

/// Only a giant statement makes a chunk longer, and that is left to the general parser.
///
/// With arrays of a fixed size, a mask does for a bounds check. Their unused pages cost nothing.
pub(super) const MOST_BYTES: usize = 1 << 21;
const BLOCKS: usize = MOST_BYTES / BLOCK;
/// Set bits after the text stop every search.
const GUARD_BLOCKS: usize = 2;
pub(super) const ENDS_PER_BLOCK: usize = 6;

/// Each array has a word for each block, and starts at one of these.
///
/// A stop is a byte that does not go on with the word or the escaped name before it. A backslash in a
/// comment or a string makes these wrong up to the next white space. So whatever steps over one of
/// those then checks that it stands at a stop.
pub(super) const STOPS: usize = 0;
pub(super) const VISIBLE: usize = ARRAY;
const SEMICOLONS: usize = 2 * ARRAY;
/// This has a word for each group instead, with a bit for each block that has a `;`.
const SEMICOLON_BLOCKS: usize = 3 * ARRAY;
const WORDS: usize = 4 * ARRAY;
/// No multiple of a page, or all arrays would crowd the same sets of the cache.
const ARRAY: usize = BLOCKS + 40;

pub(super) type Words = [[u8; 8]; WORDS];

pub(super) struct Bitmaps(pub Box<Words>);

impl Default for Bitmaps {
    fn default() -> Self {
        Self(vec![[0; 8]; WORDS].try_into().expect("it has that many words"))
    }
}

impl Bitmaps {
    /// Says whether the builder's text fits.
    pub fn fill(&mut self, builder: &mut Builder<'_>, cpu: Cpu) -> bool {
        let (blocks, _) = builder.padded_text().as_chunks();
        if blocks.len() + GUARD_BLOCKS > BLOCKS {
            return false;
        }
        if !scan::run(cpu, Fill { blocks, words: &mut self.0, line_feeds: builder.line_feeds() }) {
            builder.is_bare();
        }
        for array in [STOPS, VISIBLE] {
            self.0[array + blocks.len()..][..GUARD_BLOCKS].fill([0xFF; 8]);
        }
        true
    }
}

/// At least 56 bits of [`STOPS`] or [`VISIBLE`], from that of the byte `at` on.
#[inline(always)]
pub(super) fn bits_from(words: &Words, array: usize, at: usize) -> u64 {
    let bytes = &words.as_flattened()[8 * array + at % MOST_BYTES / 8..];
    u64::from_le_bytes(*bytes.first_chunk().expect("a word follows each array")) >> (at % 8)
}

/// Writes the offsets after the next `wanted` semicolons in `range`, or a few more, and gives how many.
/// Some may be hidden in names or comments, and where they crowd some are left out.
#[inline(always)]
pub(super) fn statement_ends<const N: usize>(
    words: &Words,
    range: Range<usize>,
    wanted: usize,
    ends: &mut [u32; N],
) -> usize {
    let word = |index: usize| u64::from_le_bytes(words[index]);
    let (first, mut count) = (range.start % MOST_BYTES / BLOCK, 0);
    let (mut unread_blocks, mut unread) =
        (u64::MAX << (first % GROUP), u64::MAX << (range.start % BLOCK));
    if word(SEMICOLONS + first) == 0 {
        unread = u64::MAX;
    }
    let groups = first / GROUP..(range.end.min(MOST_BYTES) / BLOCK).div_ceil(GROUP);
    for group in groups.take(wanted) {
        let mut blocks = word(SEMICOLON_BLOCKS + group) & replace(&mut unread_blocks, u64::MAX);
        while blocks != 0 {
            let block = GROUP * group + blocks.trailing_zeros() as usize;
            let mut bits = word(SEMICOLONS + block) & replace(&mut unread, u64::MAX);
            let Some(next_ends) =
                ends[count..].first_chunk_mut::<ENDS_PER_BLOCK>().filter(|_| count < wanted)
            else {
                return count;
            };
            let (found, (few, more)) = (bits.count_ones() as usize, next_ends.split_at_mut(2));
            write_ends(few, block, &mut bits);
            if bits != 0 {
                rarely();
                write_ends(more, block, &mut bits);
                count = count.wrapping_sub(bits.count_ones() as usize);
            }
            (count, blocks) = (count.wrapping_add(found), blocks & (blocks - 1));
        }
    }
    count
}

#[inline(always)]
fn write_ends(ends: &mut [u32], block: usize, bits: &mut u64) {
    for end in ends {
        *end = (block * BLOCK + 1) as u32 + bits.trailing_zeros();
        *bits &= bits.wrapping_sub(1);
    }
}

struct Fill<'a> {
    blocks: &'a [[u8; BLOCK]],
    words: &'a mut Words,
    line_feeds: &'a mut [LineFeeds],
}

/// Blocks whose classes are stored, and then combined several at a time.
const GROUP: usize = 64;

impl Task for Fill<'_> {
    /// Whether a special byte stands outside escaped names.
    type Output = bool;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> bool {
        let Self { blocks, words, line_feeds } = self;
        let (mut group, mut lines, mut specials) = (Group::EMPTY, 0, 0);
        let groups = blocks.chunks(GROUP).zip(line_feeds.chunks_mut(GROUP));
        for (number, (blocks, line_feeds)) in groups.enumerate() {
            let first = number * GROUP % BLOCKS;
            let (eights, rest) = blocks.as_chunks();
            for (at, eight) in eights.iter().enumerate().take(GROUP / 8) {
                vector.classify_eight(eight, group.masks(at));
            }
            if !rest.is_empty() {
                let mut eight = [[b' '; BLOCK]; 8];
                eight[..rest.len()].copy_from_slice(rest);
                vector.classify_eight(&eight, group.masks(eights.len()));
            }
            for (line_feeds, &bits) in line_feeds.iter_mut().zip(&group.line_feed) {
                *line_feeds = LineFeeds { bits, before: lines };
                lines += bits.count_ones();
            }
            if blocks.len() < GROUP {
                group.special[blocks.len()..].fill(0);
                group.semicolon[blocks.len()..].fill(0);
            }
            group.find_escapes();
            let mut semicolon_blocks = 0;
            for at in 0..GROUP {
                let Group { space, word, escaped, special, semicolon, .. } = &group;
                let plain = |at: usize| word[at] & !escaped[at];
                let continues = scan::continues(
                    plain(at + 1),
                    plain(at) >> 63,
                    escaped[at + 1],
                    escaped[at] >> 63,
                );
                words[STOPS + first + at] = (!continues).to_le_bytes();
                words[VISIBLE + first + at] = (!space[at]).to_le_bytes();
                words[SEMICOLONS + first + at] = semicolon[at].to_le_bytes();
                semicolon_blocks |= u64::from(semicolon[at] != 0) << at;
                specials |= special[at] & !escaped[at + 1];
            }
            words[SEMICOLON_BLOCKS + first / GROUP] = semicolon_blocks.to_le_bytes();
            (group.word[0], group.escaped[0]) = (group.word[GROUP], group.escaped[GROUP]);
        }
        specials != 0
    }
}

#[repr(C, align(64))]
struct Group {
    space: [u64; GROUP],
    backslash: [u64; GROUP],
    special: [u64; GROUP],
    line_feed: [u64; GROUP],
    semicolon: [u64; GROUP],
    /// These start with the last block of the group before.
    word: [u64; 1 + GROUP],
    escaped: [u64; 1 + GROUP],
}

impl Group {
    const EMPTY: Self = Self {
        space: [0; _],
        backslash: [0; _],
        special: [0; _],
        line_feed: [0; _],
        semicolon: [0; _],
        word: [0; _],
        escaped: [0; _],
    };

    #[inline(always)]
    fn masks(&mut self, eight: usize) -> Masks<'_> {
        Masks {
            space: &mut self.space.as_chunks_mut().0[eight],
            word: &mut self.word[1..].as_chunks_mut().0[eight],
            backslash: &mut self.backslash.as_chunks_mut().0[eight],
            line_feed: &mut self.line_feed.as_chunks_mut().0[eight],
            semicolon: &mut self.semicolon.as_chunks_mut().0[eight],
            special: &mut self.special.as_chunks_mut().0[eight],
        }
    }

    /// A block's names depend on whether one is open at its start. Only a block without white space
    /// hands that on, so each round takes such a name one block further.
    #[inline(always)]
    fn find_escapes(&mut self) {
        let Self { space, backslash, escaped, .. } = self;
        let mut tentative = [0; GROUP];
        for at in 0..GROUP {
            tentative[at] = scan::escaped(space[at], backslash[at], 0);
        }
        loop {
            escaped[1..].copy_from_slice(&tentative);
            let mut changed = 0;
            for at in 0..GROUP {
                let next = scan::escaped(space[at], backslash[at], escaped[at] >> 63);
                changed |= next ^ replace(&mut tentative[at], next);
            }
            if changed >> 63 == 0 {
                return escaped[1..].copy_from_slice(&tentative);
            }
        }
    }
}
