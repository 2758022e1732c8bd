//! Hashes and compares names. Those of up to 32 bytes, and then those of up to 128, take no branch.

use super::Name;

/// In a name's last two bytes, what tells `n120` to `n199` apart.
const LAST_DIGITS: u16 = 0x0F0F;
pub(super) const PIECE: usize = 32;
pub(super) type Piece = [u8; PIECE];

/// From `PIECE - length` on, these keep a name's bytes; and those less its [`LAST_DIGITS`].
const KEEP: &[u8; 2 * PIECE] = &keep(0xFF);
const KEEP_STEM: &[u8; 2 * PIECE] = &keep(!LAST_DIGITS as u8);

const fn keep(of_last_two: u8) -> [u8; 2 * PIECE] {
    let mut keep = [0; 2 * PIECE];
    let mut index = 0;
    while index < PIECE {
        keep[index] = if index < PIECE - 2 { 0xFF } else { of_last_two };
        index += 1;
    }
    keep
}

/// Fixed, so that a file costs the same in every run. Each half starts with a byte that no name
/// has, a vertical tab, so that no factor can be zero.
const SEEDS: [u64; 4] =
    [0x9E37_790B_7F4A_7C0B, 0xD6E8_FE0B_6659_FD0B, 0xA076_1D0B_78BD_640B, 0xE703_7E0B_A0B4_280B];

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
        Self { stem, digits: digits.into() }
    }

    #[inline(always)]
    pub fn of_short(name: Name) -> Self {
        let stem = name.word() & !(u64::from(LAST_DIGITS) << 48);
        Self::new(stem.wrapping_mul(SEEDS[0]), (name.word() >> 48) as u16)
    }

    /// For the name in the first `length` bytes of `piece`, which are more than a short name has.
    #[inline(always)]
    pub fn of_piece(piece: &Piece, length: usize) -> Self {
        Self::ending_in(piece, length, SEEDS)
    }

    /// For a name of more than one piece.
    #[inline(always)]
    pub fn of_pieces(name: &[u8]) -> Self {
        // These pieces stop short of the digits, unless the name is too short for that.
        let (mut seeds, body) = (SEEDS, &name[..(name.len() - 2).max(PIECE)]);
        each_piece(body.len(), 3, |at| {
            let piece = words(piece_at(body, at));
            seeds = std::array::from_fn(|lane| {
                let word = piece[lane];
                let seeded = word ^ SEEDS[lane];
                let product = u64::from(seeded as u32) * (seeded >> 32);
                seeds[lane].rotate_left(17).wrapping_add(product).wrapping_add(word)
            });
        });
        Self::ending_in(piece_at(name, name.len() - PIECE), PIECE, seeds)
    }

    #[inline(always)]
    fn ending_in(piece: &Piece, length: usize, seeds: [u64; 4]) -> Self {
        let digits_at = length.wrapping_sub(2).min(PIECE - 2);
        let (words, keep) = (words(piece), words(piece_at(KEEP_STEM, PIECE - 2 - digits_at)));
        let mix = |lane: usize| {
            let [a, b] = [lane, lane + 1].map(|lane| words[lane] & keep[lane] ^ seeds[lane]);
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let last_bytes = u16::from_le_bytes([piece[digits_at], piece[digits_at + 1]]);
        Self::new((mix(0) ^ mix(2)).wrapping_mul(SEEDS[0]), last_bytes)
    }

    #[inline(always)]
    pub fn of(name: Name, text: &[u8]) -> Self {
        #[cold]
        fn near_the_end(name: &[u8]) -> Hash {
            let mut piece = [0; PIECE];
            piece[..name.len()].copy_from_slice(name);
            Hash::of_piece(&piece, name.len())
        }
        if !name.is_long() {
            Self::of_short(name)
        } else if name.length() > PIECE {
            Self::of_pieces(name.long_bytes(text))
        } else if let Some(piece) = name.piece(text) {
            Self::of_piece(piece, name.length())
        } else {
            near_the_end(name.long_bytes(text))
        }
    }
}

impl Name {
    /// The bytes from the start of a long name on, unless `text` ends before them.
    #[inline(always)]
    pub(super) fn piece(self, text: &[u8]) -> Option<&Piece> {
        text.get(self.offset()..self.offset() + PIECE)?.first_chunk()
    }
}

/// Whether the first `length` bytes are equal.
#[inline(always)]
pub(super) fn pieces_agree(a: &Piece, b: &Piece, length: usize) -> bool {
    let keep = piece_at(KEEP, PIECE - length.min(PIECE));
    let (a, b, keep) = (words(a), words(b), words(keep));
    (0..4).fold(0, |unequal, lane| unequal | (a[lane] ^ b[lane]) & keep[lane]) == 0
}

/// For two names of one length, of more than one piece.
#[inline(always)]
pub(super) fn all_pieces_agree(a: &[u8], b: &[u8]) -> bool {
    let (b, mut unequal) = (&b[..a.len()], [0; 4]);
    each_piece(a.len(), 4, |at| {
        let (a, b) = (words(piece_at(a, at)), words(piece_at(b, at)));
        unequal = std::array::from_fn(|lane| unequal[lane] | a[lane] ^ b[lane]);
    });
    unequal == [0; 4]
}

/// Gives offsets of pieces that cover `length` bytes. They may overlap, and are at least `fewest`.
#[inline(always)]
fn each_piece(length: usize, fewest: usize, mut visit: impl FnMut(usize)) {
    let last = length.checked_sub(PIECE).expect("at least one piece");
    for index in 0..fewest {
        visit(last.min(index * PIECE));
    }
    let mut at = fewest * PIECE;
    while at < length {
        visit(last.min(at));
        at += PIECE;
    }
}

#[inline(always)]
fn piece_at(bytes: &[u8], at: usize) -> &Piece {
    bytes[at..].first_chunk().expect("a whole piece")
}

#[inline(always)]
fn words(bytes: &Piece) -> [u64; 4] {
    std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))
}
