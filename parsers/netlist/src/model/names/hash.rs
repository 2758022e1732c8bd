//! Hashes and compares long names 32 bytes at a time, so that most take no loop and no branch.

use super::Name;

/// In a name's last two bytes, what tells `n120` to `n199` apart.
const LAST_DIGITS: u16 = 0x0F0F;
const PIECE: usize = 32;

/// Any [`PIECE`] of these bytes is ones, then zeros.
const KEEP: &[u8; 2 * PIECE] = &{
    let mut keep = [0; 2 * PIECE];
    let mut index = 0;
    while index < PIECE {
        keep[index] = 0xFF;
        index += 1;
    }
    keep
};

/// A name as the hash table sees it.
///
/// Tools number their nets, and use them in much the order of the numbers. So the last two digits
/// of a name are not hashed, which lets the table put up to a hundred such names side by side.
#[derive(Clone, Copy)]
pub(super) struct Hash {
    /// Of all but the digits. Only its high bits are well mixed.
    pub stem: u64,
    /// Below [`Hash::DIGITS`].
    pub digits: u32,
}

impl Hash {
    pub const DIGITS: usize = 166;

    #[inline(always)]
    fn new(stem: u64, last_bytes: u16) -> Self {
        // The product's second byte is ten times the first digit plus the second.
        let digits = (last_bytes & LAST_DIGITS).wrapping_mul(10 << 8 | 1) >> 8;
        Self { stem: stem.wrapping_mul(0xA076_1D64_78BD_642F), digits: digits.into() }
    }

    #[inline(always)]
    pub fn of_short(name: Name) -> Self {
        Self::new(name.word() & !(u64::from(LAST_DIGITS) << 48), (name.word() >> 48) as u16)
    }

    #[inline(always)]
    pub fn of_long(name: Name, text: &[u8]) -> Self {
        let (mut at, mut rest) = (name.offset(), name.length() - 2);
        let last_bytes = u16::from_le_bytes([text[at + rest], text[at + rest + 1]]);
        let mut stem = u64::from(last_bytes & !LAST_DIGITS);
        let step = |stem: u64, [a, b, c, d]: [u64; 4]| mix(a ^ stem, b).rotate_left(23) ^ mix(c, d);
        while rest > PIECE {
            stem = step(stem.rotate_left(32), piece(text, at));
            (at, rest) = (at + PIECE, rest - PIECE);
        }
        Self::new(step(stem.rotate_left(32), first_bytes(piece(text, at), rest)), last_bytes)
    }

    #[inline(always)]
    pub fn of(name: Name, text: &[u8]) -> Self {
        if name.is_long() { Self::of_long(name, text) } else { Self::of_short(name) }
    }
}

/// Whether `stored`, which may be short, is the long `name`. Each comes with the text it points into.
#[inline(always)]
pub(super) fn is_long_name((stored, store): (Name, &[u8]), (name, text): (Name, &[u8])) -> bool {
    if stored.without_offset() != name.without_offset() {
        return false;
    }
    let (mut done, mut unequal) = (0, 0);
    let compared = |done| {
        let (a, b) = (piece(store, stored.offset() + done), piece(text, name.offset() + done));
        std::array::from_fn(|index| a[index] ^ b[index])
    };
    let any = |[a, b, c, d]: [u64; 4]| a | b | c | d;
    while name.length() - done > PIECE {
        unequal |= any(compared(done));
        done += PIECE;
    }
    unequal | any(first_bytes(compared(done), name.length() - done)) == 0
}

/// The seeds are fixed so that a file costs the same in every run. Each starts with a byte that no
/// name has, a vertical tab.
#[inline(always)]
fn mix(low: u64, high: u64) -> u64 {
    let product =
        u128::from(low ^ 0x9E37_79B9_7F4A_7C0B) * u128::from(high ^ 0xD6E8_FEB8_6659_FD0B);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn words(bytes: &[u8; PIECE]) -> [u64; 4] {
    std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))
}

/// The bytes from `at` on, and zeros after the end of `text`.
#[inline(always)]
fn piece(text: &[u8], at: usize) -> [u64; 4] {
    #[cold]
    fn last(rest: &[u8]) -> [u8; PIECE] {
        std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))
    }
    let copy;
    words(match text.get(at..at + PIECE).and_then(<[u8]>::first_chunk) {
        Some(bytes) => bytes,
        None => {
            copy = last(&text[at..]);
            &copy
        }
    })
}

#[inline(always)]
fn first_bytes(piece: [u64; 4], count: usize) -> [u64; 4] {
    let keep = words(KEEP[PIECE - count..].first_chunk().expect("at most a piece"));
    std::array::from_fn(|index| piece[index] & keep[index])
}
