//! Bitmaps that say where the names, the white space and the statements of a chunk end.

use crate::scan::{self, BLOCK, Scanner, Task, Vector};
use gatebench_netlist::backend::{Builder, LineFeeds};
use std::hint::select_unpredictable;

/// Only a giant statement makes a chunk longer, and that is left to the general parser.
///
/// With arrays of a fixed size, a mask does for a bounds check. Their unused pages cost nothing.
const MOST_BYTES: usize = 1 << 21;
const BLOCKS: usize = MOST_BYTES / BLOCK;
/// Set bits after the text stop every search.
const GUARD_BLOCKS: usize = 2;

/// Each array has a word for each block, and starts at one of these.
///
/// A stop is a byte that does not go on with the word or the escaped name before it. A backslash in a
/// comment or a string makes these wrong up to the next white space. So whatever steps over one of
/// those then checks that it stands at a stop.
pub(super) const STOPS: usize = 0;
pub(super) const VISIBLE: usize = ARRAY;
/// Of the blocks that have a `;`, the bits and the offset. So finding the next takes no loop.
const SEMICOLONS: usize = 2 * ARRAY;
const SEMICOLON_BLOCKS: usize = 3 * ARRAY;
/// For every block, how many of those come before it.
const RANKS: usize = 4 * ARRAY;
/// No multiple of a page, or all arrays would crowd the same sets of the cache.
const ARRAY: usize = BLOCKS + 40;

pub(super) type Words = [[u8; 8]; 5 * ARRAY];

pub(super) struct Bitmaps(pub Box<Words>);

impl Default for Bitmaps {
    fn default() -> Self {
        Self(vec![[0; 8]; 5 * ARRAY].try_into().expect("it has that many words"))
    }
}

impl Bitmaps {
    /// Says whether the builder's text fits.
    pub fn fill(&mut self, builder: &mut Builder<'_>, scanner: Scanner) -> bool {
        let (blocks, _) = builder.padded_text().as_chunks();
        if blocks.len() + GUARD_BLOCKS > BLOCKS {
            return false;
        }
        for array in [STOPS, VISIBLE] {
            self.0[array + blocks.len()..][..GUARD_BLOCKS].fill([0xFF; 8]);
        }
        if !scanner.run(Fill { blocks, words: &mut self.0, line_feeds: builder.line_feeds() }) {
            builder.has_no_comments();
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

/// Gives the offsets after semicolons, which may be in comments, and then one past every text.
#[derive(Clone, Copy)]
pub(super) struct StatementEnds {
    index: usize,
    bits: u64,
}

impl StatementEnds {
    #[inline(always)]
    pub fn from(words: &Words, at: usize) -> Self {
        let index = word(words, RANKS, at / BLOCK) as usize;
        let is_own = word(words, SEMICOLON_BLOCKS, index) as usize <= at;
        let unread = if is_own { u64::MAX << (at % BLOCK) } else { u64::MAX };
        Self::at(words, index, word(words, SEMICOLONS, index) & unread)
    }

    #[inline(always)]
    fn at(words: &Words, index: usize, bits: u64) -> Self {
        let next = word(words, SEMICOLONS, index + 1);
        let (index, bits) = (index + usize::from(bits == 0), select_unpredictable(bits == 0, next, bits));
        Self { index, bits }
    }

    #[inline(always)]
    pub fn next(&mut self, words: &Words) -> usize {
        let block = word(words, SEMICOLON_BLOCKS, self.index) as usize;
        let end = block + self.bits.trailing_zeros() as usize + 1;
        *self = Self::at(words, self.index, self.bits & self.bits.wrapping_sub(1));
        end
    }
}

#[inline(always)]
fn word(words: &Words, array: usize, index: usize) -> u64 {
    u64::from_le_bytes(words[array + index % BLOCKS])
}

struct Fill<'a> {
    blocks: &'a [[u8; BLOCK]],
    words: &'a mut Words,
    line_feeds: &'a mut [LineFeeds],
}

impl Task for Fill<'_> {
    /// Whether there may be a comment or a string.
    type Output = bool;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> bool {
        let Self { blocks, words, line_feeds } = self;
        let (mut in_word, mut in_escape, mut lines, mut openers, mut rank) = (0, 0, 0, 0, 0);
        let count = blocks.len().min(line_feeds.len()).min(BLOCKS);
        for index in 0..count {
            let classes = vector.classify(&blocks[index]);
            let (word, escaped) = classes.names(in_escape);
            let stops = !scan::continues(word, in_word, escaped, in_escape);
            words[STOPS + index] = stops.to_le_bytes();
            words[VISIBLE + index] = (!classes.space).to_le_bytes();
            words[RANKS + index] = (rank as u64).to_le_bytes();
            words[SEMICOLONS + rank % BLOCKS] = classes.semicolon.to_le_bytes();
            words[SEMICOLON_BLOCKS + rank % BLOCKS] = ((index * BLOCK) as u64).to_le_bytes();
            rank += usize::from(classes.semicolon != 0);
            line_feeds[index] = LineFeeds { bits: classes.line_feed, before: lines };
            (in_word, in_escape) = (word >> 63, escaped >> 63);
            lines += classes.line_feed.count_ones();
            openers |= classes.opener & !escaped;
        }
        words[SEMICOLONS + rank] = 1_u64.to_le_bytes();
        words[SEMICOLON_BLOCKS + rank] = (MOST_BYTES as u64).to_le_bytes();
        openers != 0
    }
}
