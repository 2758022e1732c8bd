//! Bitmaps that say where the names, the white space and the statements of a chunk end.

use crate::scan::{self, BLOCK, Scanner, Task, Vector};
use gatebench_netlist::backend::{Builder, LineFeeds};
use std::hint::select_unpredictable;

/// Only a giant statement makes a chunk longer, and that is left to the general parser.
///
/// With arrays of a fixed size, a mask does for a bounds check. Their unused pages cost nothing.
pub(super) const MOST_BYTES: usize = 1 << 21;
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
/// Of the blocks that have a `;`, the bits and the number. So finding the next takes no loop.
const SEMICOLONS: usize = 2 * ARRAY;
const SEMICOLON_BLOCKS: usize = 3 * ARRAY;
/// For every block, how many of those come before it.
const RANKS: usize = 4 * ARRAY;
/// No multiple of a page, or all arrays would crowd the same sets of the cache.
const ARRAY: usize = BLOCKS + GROUP + 40;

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
        if !scanner.run(Fill { blocks, words: &mut self.0, line_feeds: builder.line_feeds() }) {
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
        let is_own = word(words, SEMICOLON_BLOCKS, index) as usize == at / BLOCK;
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
        let end = BLOCK * block + self.bits.trailing_zeros() as usize + 1;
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

/// Blocks whose classes are stored, and then combined several at a time.
const GROUP: usize = 64;

impl Task for Fill<'_> {
    /// Whether a special byte stands outside escaped names.
    type Output = bool;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> bool {
        let Self { blocks, words, line_feeds } = self;
        let (mut group, mut lines, mut rank, mut specials) = (Group::EMPTY, 0, 0, 0);
        let groups = blocks.chunks(GROUP).zip(line_feeds.chunks_mut(GROUP));
        for (first, (blocks, line_feeds)) in (0..BLOCKS).step_by(GROUP).zip(groups) {
            let first = first % BLOCKS;
            for at in 0..blocks.len().min(line_feeds.len()).min(GROUP) {
                let classes = vector.classify(&blocks[at]);
                (group.space[at], group.word[1 + at]) = (classes.space, classes.word);
                (group.backslash[at], group.special[at]) = (classes.backslash, classes.special);
                words[RANKS + first + at] = (rank as u64).to_le_bytes();
                words[SEMICOLONS + rank % BLOCKS] = classes.semicolon.to_le_bytes();
                words[SEMICOLON_BLOCKS + rank % BLOCKS] = ((first + at) as u64).to_le_bytes();
                rank += usize::from(classes.semicolon != 0);
                line_feeds[at] = LineFeeds { bits: classes.line_feed, before: lines };
                lines += classes.line_feed.count_ones();
            }
            group.special[blocks.len()..].fill(0);
            group.find_escapes();
            for at in 0..GROUP {
                let Group { space, word, escaped, special, .. } = &group;
                let plain = |at: usize| word[at] & !escaped[at];
                let continues =
                    scan::continues(plain(at + 1), plain(at) >> 63, escaped[at + 1], escaped[at] >> 63);
                words[STOPS + first + at] = (!continues).to_le_bytes();
                words[VISIBLE + first + at] = (!space[at]).to_le_bytes();
                specials |= special[at] & !escaped[at + 1];
            }
            (group.word[0], group.escaped[0]) = (group.word[GROUP], group.escaped[GROUP]);
        }
        words[SEMICOLONS + rank] = 1_u64.to_le_bytes();
        words[SEMICOLON_BLOCKS + rank] = (BLOCKS as u64).to_le_bytes();
        specials != 0
    }
}

struct Group {
    space: [u64; GROUP],
    backslash: [u64; GROUP],
    special: [u64; GROUP],
    /// These start with the last block of the group before.
    word: [u64; 1 + GROUP],
    escaped: [u64; 1 + GROUP],
}

impl Group {
    const EMPTY: Self =
        Self { space: [0; _], backslash: [0; _], special: [0; _], word: [0; _], escaped: [0; _] };

    /// Each round takes the names that are open at the end of a block one block further.
    #[inline(always)]
    fn find_escapes(&mut self) {
        let Self { space, backslash, escaped, .. } = self;
        let mut carries = [0; GROUP];
        loop {
            for at in 0..GROUP {
                escaped[1 + at] = scan::escaped(space[at], backslash[at], carries[at]);
            }
            // Only a block without white space hands on what it was handed.
            let mut is_settled = true;
            for at in 0..GROUP {
                is_settled &= (escaped[at] >> 63 == carries[at]) | (space[at] != 0);
                carries[at] = escaped[at] >> 63;
            }
            if is_settled {
                break;
            }
        }
        for at in 0..GROUP {
            escaped[1 + at] = scan::escaped(space[at], backslash[at], carries[at]);
        }
    }
}
