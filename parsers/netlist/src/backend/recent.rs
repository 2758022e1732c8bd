//! The symbols of recent cell and pin names.
//!
//! A netlist has few such names and repeats them all the time. These caches know one by comparing a
//! few words of its spelling, with no loop over its bytes.

const SLOTS: usize = 256;
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

/// Says exactly what a token's bytes are, and is never all zeros.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Spelling<const WORDS: usize>([u64; WORDS]);

impl Spelling<1> {
    /// That of the token of 1 to 8 bytes with which `padded` starts.
    #[inline(always)]
    pub fn short(padded: &[u8], length: usize) -> Self {
        // No token starts with a zero byte, so the bytes that remain tell the length too.
        Self([u64::from_be_bytes(*padded.first_chunk().expect("the text is padded"))
            >> (64 - 8 * length)])
    }
}

impl Spelling<5> {
    /// That of a token of 9 to 32 bytes: four words, which may overlap, and the length.
    #[inline(always)]
    pub fn medium(token: &[u8]) -> Self {
        let word = |at: usize| {
            u64::from_le_bytes(*token[at.min(token.len() - 8)..].first_chunk().expect("8 bytes"))
        };
        Self([word(0), word(8), word(16), word(24), token.len() as u64])
    }
}

impl<const WORDS: usize> Spelling<WORDS> {
    #[inline(always)]
    fn slot(&self) -> usize {
        let folded = self.0.iter().fold(0, |folded: u64, word| folded.rotate_left(27) ^ word);
        (folded.wrapping_mul(SPREAD) >> 56) as usize
    }
}

pub(super) struct Recent<const WORDS: usize>([(Spelling<WORDS>, u32); SLOTS]);

impl<const WORDS: usize> Recent<WORDS> {
    pub fn new() -> Self {
        Self([(Spelling([0; WORDS]), 0); SLOTS])
    }

    #[inline(always)]
    pub fn get(&self, spelling: Spelling<WORDS>) -> Option<u32> {
        let (Spelling(known), symbol) = &self.0[spelling.slot()];
        let differences =
            known.iter().zip(spelling.0).fold(0, |bits, (known, word)| bits | known ^ word);
        (differences == 0).then_some(*symbol)
    }

    pub fn set(&mut self, spelling: Spelling<WORDS>, symbol: u32) {
        self.0[spelling.slot()] = (spelling, symbol);
    }
}
