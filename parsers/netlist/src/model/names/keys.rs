//! Hashes and compares long names. Those of up to 128 bytes take no branch.

use super::{INLINE, Name};

/// What one vector holds. A name is taken as one such piece, or in rows of four.
pub(super) const PIECE: usize = 32;
pub(super) const ROW: usize = 4 * PIECE;

/// From `ROW - length` on, these keep a name's bytes.
const KEEP: &[u8; 2 * ROW] = &{
    let mut keep = [0; 2 * ROW];
    let mut index = 0;
    while index < ROW {
        keep[index] = 0xFF;
        index += 1;
    }
    keep
};

/// Odd, with its bits well spread.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Fixed, so that a file costs the same in every run. Each half starts with a byte that no name
/// has, a vertical tab, so that no factor can be zero.
const SEEDS: &[u64; ROW / 8] = &{
    let (mut seeds, mut index, mut state) = ([0; ROW / 8], 0, MIXER);
    while index < seeds.len() {
        state = (state ^ state >> 29).wrapping_mul(MIXER);
        seeds[index] = state & 0xFFFF_FF00_FFFF_FF00 | 0x8000_000B_8000_000B;
        index += 1;
    }
    seeds
};

/// A short name itself, or else a hash of a long one that ends in its last two bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Key(pub u64);

impl Key {
    /// In a name's last two bytes, what tells `n120` to `n199` apart.
    const LAST_DIGITS: u64 = 0x0F0F << 48;
    /// Above every [`Self::digits`].
    pub const DIGITS: usize = 166;

    #[inline(always)]
    pub fn of(name: Name, text: &[u8]) -> Self {
        if !name.is_long() {
            Self(name.word())
        } else if name.length() <= PIECE {
            Self::of_long::<PIECE>(name, text)
        } else {
            Self::of_long::<ROW>(name, text)
        }
    }

    /// `N` is [`PIECE`] for the names that fit in one, and [`ROW`] for the others.
    #[inline(always)]
    pub fn of_long<const N: usize>(name: Name, text: &[u8]) -> Self {
        match window::<N>(text, name.offset()) {
            Some(bytes) if (INLINE + 1..=N).contains(&name.length()) => {
                Self::ending_in(bytes, name.length(), 0)
            }
            _ => Self::of_any::<N>(name.long_bytes(text)),
        }
    }

    /// For a name that is very long, or is near the end of its text.
    #[inline(always)]
    fn of_any<const N: usize>(mut name: &[u8]) -> Self {
        let mut before = 0;
        while let Some((row, _)) = name.split_first_chunk::<N>().filter(|_| name.len() > N) {
            before = (sum(row, N - 2) ^ before).wrapping_mul(MIXER);
            name = &name[N - 2..];
        }
        let mut last = [0; N];
        last[..name.len()].copy_from_slice(name);
        Self::ending_in(&last, name.len(), before)
    }

    #[inline(always)]
    fn ending_in<const N: usize>(bytes: &[u8; N], length: usize, before: u64) -> Self {
        let last_bytes = u16::from_le_bytes(*bytes[..length].last_chunk().expect("a long name"));
        Self((sum(bytes, length - 2) ^ before) >> 16 | u64::from(last_bytes) << 48)
    }

    /// A hash of all but the last two digits.
    ///
    /// Tools number their nets, and use them in much the order of the numbers. Leaving the digits out
    /// lets the table put up to a hundred such names side by side.
    #[inline(always)]
    pub fn stem(self) -> u32 {
        ((self.0 & !Self::LAST_DIGITS).wrapping_mul(MIXER) >> 32) as u32
    }

    #[inline(always)]
    pub fn digits(self) -> u64 {
        // The product's second byte is ten times the first digit plus the second.
        (((self.0 & Self::LAST_DIGITS) >> 48) * (10 << 8 | 1)) >> 8 & 0xFF
    }
}

/// The NH hash of the first `length` bytes.
#[inline(always)]
fn sum<const N: usize>(bytes: &[u8; N], length: usize) -> u64 {
    let mut lanes = [0_u64; 4];
    for at in (0..N).step_by(PIECE) {
        for (lane, sum) in lanes.iter_mut().enumerate() {
            let at = at + 8 * lane;
            let seeded = word(bytes, at) & word(keep::<N>(length), at) ^ SEEDS[at / 8];
            *sum = sum.wrapping_add(u64::from(seeded as u32) * (seeded >> 32));
        }
    }
    lanes.into_iter().fold(0, u64::wrapping_add)
}

/// Whether the first `length` bytes are equal, or all `N` if that is less.
#[inline(always)]
pub(super) fn agree<const N: usize>(a: &[u8; N], b: &[u8; N], length: usize) -> bool {
    let mut lanes = [0; 4];
    for at in (0..N).step_by(PIECE) {
        for (lane, unequal) in lanes.iter_mut().enumerate() {
            let at = at + 8 * lane;
            *unequal |= (word(a, at) ^ word(b, at)) & word(keep::<N>(length), at);
        }
    }
    lanes == [0; 4]
}

/// The bytes from `offset` on, unless `text` ends before them.
#[inline(always)]
pub(super) fn window<const N: usize>(text: &[u8], offset: usize) -> Option<&[u8; N]> {
    text.get(offset..offset + N)?.first_chunk()
}

#[inline(always)]
fn keep<const N: usize>(length: usize) -> &'static [u8; N] {
    KEEP[ROW - length.min(N)..].first_chunk().expect("it has a row of zeros")
}

#[inline(always)]
fn word<const N: usize>(bytes: &[u8; N], at: usize) -> u64 {
    u64::from_le_bytes(bytes.as_chunks().0[at / 8])
}
