//! Names in a fixed 16 bytes.

mod table;

pub(crate) use table::{ABSENT, NameTable};

use std::hint::select_unpredictable;

/// The longest name that is held inline. The last of the 16 bytes is its length.
const INLINE: usize = 15;
/// Stands in the place of the length when the name is held elsewhere.
const LONG: u64 = 0xFF << 56;
const OFFSET_BITS: u32 = 35;
/// Any large odd number.
const SPREAD: u64 = 0xA076_1D64_78BD_642F;

/// For each length, the bytes of a 16-byte load that belong to the name.
const PREFIX_MASKS: [[u64; 2]; INLINE + 1] = {
    let mut masks = [[0; 2]; INLINE + 1];
    let mut length = 0;
    while length <= INLINE {
        let mask: u128 = (1 << (8 * length)) - 1;
        masks[length] = [mask as u64, (mask >> 64) as u64];
        length += 1;
    }
    masks
};

#[inline(always)]
fn words_of(bytes: &[u8; 16]) -> (u64, u64) {
    let (halves, _) = bytes.as_chunks();
    (u64::from_le_bytes(halves[0]), u64::from_le_bytes(halves[1]))
}

/// The seeds are fixed so that a file costs the same in every run. Each holds a byte that no name
/// has, a space and a tab, so neither factor can be zero.
#[inline(always)]
fn mix(low: u64, high: u64) -> u64 {
    let product =
        u128::from(low ^ 0x9E37_79B9_7F4A_7C20) * u128::from(high ^ 0xD6E8_FEB8_6659_FD09);
    product as u64 ^ (product >> 64) as u64
}

/// A name of 16 bytes or more as pairs of words. The last may overlap the one before it.
#[inline(always)]
fn pieces(long_name: &[u8]) -> (impl Iterator<Item = (u64, u64)>, (u64, u64)) {
    let (whole, _) = long_name[..long_name.len() - 1].as_chunks();
    (whole.iter().map(words_of), words_of(long_name.last_chunk().expect("16 bytes")))
}

/// A short name itself or, for a long one, its hash, length and offset in some other bytes.
///
/// Most names are short, so most look-ups hash and compare two words and follow no pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(16))]
pub(crate) struct Name([u8; 16]);

impl Name {
    /// The name at `text[start..start + length]`, where `text` has 16 bytes after `start` and
    /// `length` is within the limit on tokens.
    #[inline(always)]
    pub fn new(text: &[u8], start: usize, length: usize) -> Self {
        if length > INLINE {
            let (first, last) = pieces(&text[start..start + length]);
            let step =
                |hash: u64, (low, high)| hash.rotate_left(23).wrapping_mul(SPREAD) ^ mix(low, high);
            return Self::long(step(first.fold(length as u64, step), last), start, length);
        }
        let (low, high) = words_of(text[start..].first_chunk().expect("16 bytes"));
        let [low_mask, high_mask] = PREFIX_MASKS[length];
        Self::from_words(low & low_mask, high & high_mask | (length as u64) << 56)
    }

    #[inline(always)]
    fn long(hash: u64, offset: usize, length: usize) -> Self {
        Self::from_words(hash, LONG | (length as u64) << OFFSET_BITS | offset as u64)
    }

    #[inline(always)]
    fn from_words(low: u64, high: u64) -> Self {
        let mut bytes = [0; 16];
        bytes[..8].copy_from_slice(&low.to_le_bytes());
        bytes[8..].copy_from_slice(&high.to_le_bytes());
        Self(bytes)
    }

    #[inline(always)]
    fn words(&self) -> (u64, u64) {
        words_of(&self.0)
    }

    #[inline(always)]
    fn is_long(&self) -> bool {
        self.words().1 >= LONG
    }

    /// The name's bytes, given the bytes that long names point into.
    #[inline(always)]
    pub fn bytes<'a>(&'a self, long_names: &'a [u8]) -> &'a [u8] {
        let (_, high) = self.words();
        if self.is_long() {
            let offset = (high & ((1 << OFFSET_BITS) - 1)) as usize;
            &long_names[offset..][..((high & !LONG) >> OFFSET_BITS) as usize]
        } else {
            &self.0[..usize::from(self.0[INLINE])]
        }
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        let (low, high) = self.words();
        mix(low, select_unpredictable(self.is_long(), 0, high)).wrapping_mul(SPREAD)
    }
}

/// Names by id.
#[derive(Debug, Default)]
pub(crate) struct Names {
    names: Vec<Name>,
    long_names: Vec<u8>,
}

impl Names {
    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        self.names[id as usize].bytes(&self.long_names)
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    #[inline(always)]
    fn holds(&self, id: u32, name: &Name, text: &[u8]) -> bool {
        let stored = &self.names[id as usize];
        if !name.is_long() {
            return stored == name;
        }
        let (stored_hash, stored_place) = stored.words();
        let (hash, place) = name.words();
        stored_hash == hash && stored_place >> OFFSET_BITS == place >> OFFSET_BITS && {
            let (ours, theirs) = (pieces(stored.bytes(&self.long_names)), pieces(name.bytes(text)));
            ours.1 == theirs.1 && ours.0.zip(theirs.0).all(|(ours, theirs)| ours == theirs)
        }
    }
}
