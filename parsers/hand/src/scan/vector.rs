//! What the scanner asks of a CPU variant.

use super::{BLOCK, KINDS};

/// One bit for each byte of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Classes {
    pub space: u64,
    pub word: u64,
    /// At least `a` to `z` and `_`, and no other byte of a word.
    pub small: u64,
    pub backslash: u64,
    /// `"` and `/`, which may start text that hides tokens.
    pub opener: u64,
}

/// A value of the type proves that the CPU has its instructions.
pub(super) trait Vector: Copy {
    fn classify(self, block: &[u8; BLOCK]) -> Classes;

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
