//! What the scanner and the fast path ask of a CPU variant.

use super::bytes::{BLOCK, KINDS, is_space, is_word};

/// The most bytes that [`Vector::first_difference`] compares.
pub(crate) const PHRASE: usize = 32;

/// Work that is compiled once for each CPU variant. `run` and its callees must be `inline(always)`.
pub(crate) trait Task {
    type Output;

    fn run(self, vector: impl Vector) -> Self::Output;
}

/// One bit for each byte of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Classes {
    pub space: u64,
    pub word: u64,
    /// At least `a` to `z` and `_`, and no other byte of a word.
    pub small: u64,
    pub backslash: u64,
    /// `"` and `/`, which may start text that hides tokens.
    pub opener: u64,
    pub line_feed: u64,
    pub semicolon: u64,
    /// The openers, backticks and carriage returns: all that the preprocessor cares about.
    pub special: u64,
}

/// Where the [`Classes`] that the fast path needs go, for eight blocks.
pub(crate) struct Masks<'a> {
    pub space: &'a mut [u64; 8],
    pub word: &'a mut [u64; 8],
    pub backslash: &'a mut [u64; 8],
    pub line_feed: &'a mut [u64; 8],
    pub semicolon: &'a mut [u64; 8],
    pub special: &'a mut [u64; 8],
}

/// For each byte, a bit for each class that it is in, in the order of their fields.
pub(super) static CLASS_BITS: [u8; 256] = {
    let (mut all, mut index) = ([0; 256], 0);
    while index < all.len() {
        let byte = index as u8;
        let is_opener = byte == b'"' || byte == b'/';
        all[index] = is_space(byte) as u8
            | (is_word(byte) as u8) << 1
            | ((byte > b'^') as u8) << 2
            | ((byte == b'\\') as u8) << 3
            | (is_opener as u8) << 4
            | ((byte == b'\n') as u8) << 5
            | ((byte == b';') as u8) << 6
            | ((is_opener || byte == b'`' || byte == b'\r') as u8) << 7;
        index += 1;
    }
    all
};

/// A value of the type proves that the CPU has its instructions.
pub(crate) trait Vector: Copy {
    fn classify(self, block: &[u8; BLOCK]) -> Classes;

    /// Writes the classes of eight blocks.
    #[inline(always)]
    fn classify_eight(self, blocks: &[[u8; BLOCK]; 8], masks: Masks<'_>) {
        for (at, block) in blocks.iter().enumerate() {
            let classes = self.classify(block);
            (masks.space[at], masks.word[at]) = (classes.space, classes.word);
            (masks.backslash[at], masks.special[at]) = (classes.backslash, classes.special);
            (masks.line_feed[at], masks.semicolon[at]) = (classes.line_feed, classes.semicolon);
        }
    }

    /// Runs `task` in a function of its own, which is compiled for this variant.
    fn run<T: Task>(self, task: T) -> T::Output;

    /// The first byte that differs, among those that have a bit in `wanted`, which is one run of bits.
    #[inline(always)]
    fn first_difference(self, a: &[u8; PHRASE], b: &[u8; PHRASE], wanted: u32) -> Option<usize> {
        let mut at = wanted.trailing_zeros() as usize;
        let end = PHRASE - wanted.leading_zeros() as usize;
        while at < end {
            let from = at.min(PHRASE - 8);
            let word = |bytes: &[u8; PHRASE]| {
                u64::from_le_bytes(*bytes[from..].first_chunk().expect("8 bytes"))
            };
            let unequal = (word(a) ^ word(b)) >> (8 * (at - from));
            if unequal != 0 {
                return Some(at + unequal.trailing_zeros() as usize / 8).filter(|&at| at < end);
            }
            at = from + 8;
        }
        None
    }

    /// Whether the first `length` bytes are equal, or all if it is from 64 to 255.
    #[inline(always)]
    fn agree(self, a: &[u8; BLOCK], b: &[u8; BLOCK], length: u8) -> bool {
        let wanted = u64::MAX.unbounded_shl(length.into()) ^ u64::MAX;
        let (a, b) = (a.as_chunks().0, b.as_chunks().0);
        self.first_difference(&a[0], &b[0], wanted as u32).is_none()
            && self.first_difference(&a[1], &b[1], (wanted >> PHRASE) as u32).is_none()
    }

    /// Writes `base` plus the position of each set bit. The rest of `out` may be overwritten.
    #[inline(always)]
    fn positions(self, mut bits: u64, base: u32, out: &mut [u32; BLOCK]) {
        // Groups of a fixed size keep the number of bits from the branch predictor.
        for group in out.as_chunks_mut::<8>().0 {
            for position in group {
                *position = base + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
    }

    /// Writes the position and the kind of each token that starts at a set bit.
    #[inline(always)]
    fn starts(
        self,
        block: &[u8; BLOCK],
        mut bits: u64,
        base: u32,
        out: &mut [u32; BLOCK],
        kinds: &mut [u8; BLOCK],
    ) {
        for (group, kinds) in
            out.as_chunks_mut::<8>().0.iter_mut().zip(kinds.as_chunks_mut::<8>().0)
        {
            for (position, kind) in group.iter_mut().zip(kinds) {
                let index = bits.trailing_zeros();
                *position = base + index;
                *kind = KINDS[usize::from(block[index as usize % BLOCK])];
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
    }
}
