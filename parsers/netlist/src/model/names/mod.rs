//! Names in eight bytes.

mod batch;
mod keys;
mod lookups;
mod slots;
mod store;
mod table;

pub(crate) use lookups::ABSENT;
pub(crate) use slots::Slots;
pub(crate) use store::{Names, SharedNames, are_mostly_short, copy_name};
pub(crate) use table::NameTable;

use std::hint::select_unpredictable;

/// The longest name that is held inline, after spaces that pad it.
const INLINE: usize = 8;
const SPACES: u64 = u64::from_le_bytes([b' '; INLINE]);
/// Last bytes, which no name has: of a long name in some text, of one in a store, and of an alias.
const LONG: u8 = b'\t';
const STORED: u8 = b'\r';
const ALIAS: u8 = b'\n';
const LENGTH_BITS: u32 = 24;

/// By a name's length, the bits that pad it and their value. A table is quicker than the sums, and
/// one this long needs no check for the lengths that a word of a bitmap can give.
const PADDINGS: &[(u64, u64); 80] = &{
    let mut paddings = [(0, 0); 80];
    // Not a byte of an empty name is kept, since all bits are set.
    paddings[0].1 = u64::MAX;
    let mut length = 1;
    while length < INLINE {
        paddings[length] = (8 * (INLINE - length) as u64, SPACES >> (8 * length));
        length += 1;
    }
    paddings
};

/// Fewer names than this are quicker one by one than as a batch.
const FEWEST: usize = 32;

/// The ids whose long names share a text.
pub(crate) const BLOCK: usize = 256;

/// A short name itself, or the length and the offset of a long one in some other bytes.
///
/// So a look-up of a short name hashes and compares one word, and follows no pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Name([u8; INLINE]);

impl Name {
    /// No name, to fill an array with.
    pub const ZEROS: Self = Self([0; INLINE]);
    /// Stands for an id that is not in use.
    const GAP: Self = Self([ALIAS; INLINE]);

    /// The name at `text[start..start + length]`, where `text` has eight bytes from `start` on and
    /// `length` is from 1 to the limit on tokens.
    #[inline(always)]
    pub fn new(text: &[u8], start: usize, length: usize) -> Self {
        let bytes = *text[start..].first_chunk().expect("the text is padded");
        let (head, long) = (Self::head(bytes, length), Self::long(LONG, start, length).word());
        Self(select_unpredictable(length > INLINE, long, head).to_le_bytes())
    }

    /// A name's first eight bytes, after any spaces that pad it, given the eight bytes at its start.
    #[inline(always)]
    pub const fn head(bytes: [u8; INLINE], length: usize) -> u64 {
        let (shift, padding) = PADDINGS[if length < PADDINGS.len() { length } else { INLINE }];
        u64::from_le_bytes(bytes).wrapping_shl(shift as u32) | padding
    }

    /// A factor and an addend for [`Self::with_terms`], which a hot loop can keep in a table.
    pub const fn terms(length: usize) -> (u64, u64) {
        match length {
            1..=INLINE => (1 << PADDINGS[length].0, PADDINGS[length].1),
            _ => (1 << LENGTH_BITS, ((LONG as u64) << 56) + length as u64),
        }
    }

    /// [`Self::new`], given the eight bytes at `start` and the [`Self::terms`] of `length`.
    #[inline(always)]
    pub fn with_terms(bytes: u64, start: usize, length: usize, terms: (u64, u64)) -> Self {
        let base = select_unpredictable(length > INLINE, start as u64, bytes);
        Self(base.wrapping_mul(terms.0).wrapping_add(terms.1).to_le_bytes())
    }

    /// The name that is all of `text`.
    #[inline]
    pub(crate) fn of(text: &[u8]) -> Self {
        let head = text.iter().take(INLINE).rfold(0, |head, &byte| head << 8 | u64::from(byte));
        Self::new(&head.to_le_bytes(), 0, text.len())
    }

    #[inline(always)]
    fn long(mark: u8, offset: usize, length: usize) -> Self {
        let word = (u64::from(mark) << 56) + ((offset as u64) << LENGTH_BITS) + length as u64;
        Self(word.to_le_bytes())
    }

    #[inline(always)]
    fn word(self) -> u64 {
        u64::from_le_bytes(self.0)
    }

    #[inline(always)]
    fn mark(self) -> u8 {
        (self.word() >> 56) as u8
    }

    #[inline(always)]
    fn is_long(self) -> bool {
        self.mark() | (LONG ^ STORED) == STORED
    }

    #[inline(always)]
    fn offset(self) -> usize {
        (self.word() >> LENGTH_BITS) as u32 as usize
    }

    #[inline(always)]
    fn length(self) -> usize {
        self.word() as usize % (1 << LENGTH_BITS)
    }

    /// Whether this is a long name in a store, and as long as the `other`, which is in some text.
    #[inline(always)]
    fn has_length_of(self, other: Self) -> bool {
        let outside_offset = !(u64::from(u32::MAX) << LENGTH_BITS);
        (self.word() ^ other.word()) & outside_offset == u64::from(LONG ^ STORED) << 56
    }

    /// The length of a long name, and 0 for a short one.
    #[inline(always)]
    fn long_length(self) -> usize {
        select_unpredictable(self.is_long(), self.length(), 0)
    }

    #[inline(always)]
    fn long_bytes(self, text: &[u8]) -> &[u8] {
        &text[self.offset()..][..self.length()]
    }

    /// Of the first 8 and the last 16 bytes, where literals mostly differ.
    #[inline(always)]
    pub(crate) fn quick_hash(self, text: &[u8]) -> u32 {
        let mut folded = self.word();
        if self.is_long() {
            let bytes = self.long_bytes(text);
            let word = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().expect("8 bytes"));
            let [first, middle, last] = [0, bytes.len().saturating_sub(16), bytes.len() - INLINE];
            folded = word(first) ^ word(middle).rotate_left(21) ^ word(last).rotate_left(42);
        }
        ((folded ^ folded >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
    }

    /// Whether it is spelled as `other` is, where both point into `text` if they are long.
    #[inline(always)]
    pub(crate) fn is_same(self, other: Self, text: &[u8]) -> bool {
        if self.is_long() {
            other.is_long() && self.long_bytes(text) == other.long_bytes(text)
        } else {
            self == other
        }
    }

    /// The name's bytes, given the bytes that long names point into.
    #[inline(always)]
    pub(crate) fn bytes<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        if self.is_long() {
            self.long_bytes(text)
        } else {
            &self.0[(self.word() ^ SPACES).trailing_zeros() as usize / 8..]
        }
    }
}
