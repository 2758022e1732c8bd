//! The variant for x86-64 CPUs with AVX-512 and its byte compression: Ice Lake, Zen 4 and later.
#![allow(unsafe_code)]

use super::bytes::{BLOCK, KINDS, kind};
use super::vector::{CLASS_BITS, Classes, Masks, PHRASE, Task, Vector};
use gatebench_netlist::{compiled_for, cpu::Avx512};
use std::arch::x86_64::*;

compiled_for! { avx512, fn run_avx512<T: Task>(variant: Avx512, task: T) -> T::Output { task.run(variant) } }

static INDICES: [u8; BLOCK] = {
    let mut indices = [0; BLOCK];
    let mut index = 0;
    while index < BLOCK {
        indices[index] = index as u8;
        index += 1;
    }
    indices
};

/// Swaps the rows and the columns of eight by eight bytes.
static TRANSPOSED: [u8; BLOCK] = {
    let mut indices = [0; BLOCK];
    let mut index = 0;
    while index < BLOCK {
        indices[index] = (index % 8 * 8 + index / 8) as u8;
        index += 1;
    }
    indices
};

#[inline(always)]
fn class_bits(_: Avx512, block: &[u8; BLOCK]) -> __m512i {
    // SAFETY: the first argument proves the instructions, and each load reads 64 bytes of an array.
    unsafe {
        let below_64 = _mm512_loadu_si512(CLASS_BITS.as_ptr().cast());
        let below_128 = _mm512_loadu_si512(CLASS_BITS[BLOCK..].as_ptr().cast());
        // All bytes above 127 have its classes.
        let bytes = _mm512_loadu_si512(block.as_ptr().cast());
        _mm512_permutex2var_epi8(below_64, _mm512_min_epu8(bytes, _mm512_set1_epi8(127)), below_128)
    }
}

/// The even classes and the odd ones. A quarter of a vector has one class of both blocks.
#[inline(always)]
fn paired(proof: Avx512, first: &[u8; BLOCK], second: &[u8; BLOCK]) -> (__m512i, __m512i) {
    let (first, second) = (masks(proof, first), masks(proof, second));
    // SAFETY: the first argument proves the instructions, and nothing here touches memory.
    unsafe { (_mm512_unpacklo_epi64(first, second), _mm512_unpackhi_epi64(first, second)) }
}

/// Swaps the rows and the columns of four by four quarters.
#[inline(always)]
fn transposed(_: Avx512, [a, b, c, d]: [__m512i; 4]) -> [[u64; 8]; 4] {
    const EVEN: i32 = 0b10_00_10_00;
    const ODD: i32 = 0b11_01_11_01;
    // SAFETY: the first argument proves the instructions, and any 64 bytes are valid as eight numbers.
    unsafe {
        let (ab_even, ab_odd) =
            (_mm512_shuffle_i64x2::<EVEN>(a, b), _mm512_shuffle_i64x2::<ODD>(a, b));
        let (cd_even, cd_odd) =
            (_mm512_shuffle_i64x2::<EVEN>(c, d), _mm512_shuffle_i64x2::<ODD>(c, d));
        std::mem::transmute([
            _mm512_shuffle_i64x2::<EVEN>(ab_even, cd_even),
            _mm512_shuffle_i64x2::<EVEN>(ab_odd, cd_odd),
            _mm512_shuffle_i64x2::<ODD>(ab_even, cd_even),
            _mm512_shuffle_i64x2::<ODD>(ab_odd, cd_odd),
        ])
    }
}

/// The mask of each class, in a lane of its own.
#[inline(always)]
fn masks(proof: Avx512, block: &[u8; BLOCK]) -> __m512i {
    // SAFETY: the first argument proves the instructions, and the load reads exactly one array.
    unsafe {
        // As the left factor this transposes eight by eight bits, but reverses each byte's. As the
        // right one it reverses them again.
        let diagonal = _mm512_set1_epi64(0x8040_2010_0804_0201_u64.cast_signed());
        let reversed = _mm512_gf2p8affine_epi64_epi8::<0>(diagonal, class_bits(proof, block));
        let bytes = _mm512_gf2p8affine_epi64_epi8::<0>(reversed, diagonal);
        _mm512_permutexvar_epi8(_mm512_loadu_si512(TRANSPOSED.as_ptr().cast()), bytes)
    }
}

impl Vector for Avx512 {
    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        // SAFETY: `self` proves the features that `run_avx512` is compiled for.
        unsafe { run_avx512(self, task) }
    }

    #[inline(always)]
    fn classify(self, block: &[u8; BLOCK]) -> Classes {
        let bits = class_bits(self, block);
        // SAFETY: `self` proves the instructions, and nothing here touches memory.
        unsafe {
            Classes {
                space: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(1)),
                word: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(2)),
                small: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(4)),
                backslash: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(8)),
                opener: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(16)),
                line_feed: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(32)),
                semicolon: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(64)),
                special: _mm512_movepi8_mask(bits),
            }
        }
    }

    /// Transposing is cheaper than a mask for each class of each block.
    #[inline(always)]
    fn classify_eight(self, blocks: &[[u8; BLOCK]; 8], masks: Masks<'_>) {
        let [a, b, c, d, e, f, g, h] = blocks;
        let ((ab_even, ab_odd), (cd_even, cd_odd)) = (paired(self, a, b), paired(self, c, d));
        let ((ef_even, ef_odd), (gh_even, gh_odd)) = (paired(self, e, f), paired(self, g, h));
        let [space, _, _, semicolon] = transposed(self, [ab_even, cd_even, ef_even, gh_even]);
        let [word, backslash, line_feed, special] =
            transposed(self, [ab_odd, cd_odd, ef_odd, gh_odd]);
        (*masks.space, *masks.word, *masks.backslash) = (space, word, backslash);
        (*masks.line_feed, *masks.semicolon, *masks.special) = (line_feed, semicolon, special);
    }

    #[inline(always)]
    fn first_difference(self, a: &[u8; PHRASE], b: &[u8; PHRASE], wanted: u32) -> Option<usize> {
        // SAFETY: `self` proves AVX-512, which includes AVX2, and each load reads exactly one array.
        let equal = unsafe {
            let (a, b) =
                (_mm256_loadu_si256(a.as_ptr().cast()), _mm256_loadu_si256(b.as_ptr().cast()));
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b))
        };
        let unequal = !equal.cast_unsigned() & wanted;
        (unequal != 0).then_some(unequal.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn agree(self, a: &[u8; BLOCK], b: &[u8; BLOCK], length: u8) -> bool {
        // SAFETY: `self` proves the instructions, and each load reads exactly one array.
        unsafe {
            let (a, b) =
                (_mm512_loadu_si512(a.as_ptr().cast()), _mm512_loadu_si512(b.as_ptr().cast()));
            _bzhi_u64(_mm512_cmpneq_epi8_mask(a, b), length.into()) == 0
        }
    }

    #[inline(always)]
    fn positions(self, bits: u64, base: u32, out: &mut [u32; BLOCK]) {
        // SAFETY: `self` proves the instructions, the load reads exactly one array, and each store
        // writes one quarter of `out`.
        unsafe {
            let mut indices =
                _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(INDICES.as_ptr().cast()));
            for (index, quarter) in out.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                // Few blocks have over 32 tokens, but many have about 16.
                if index == 2 && bits.count_ones() <= 32 {
                    break;
                }
                let widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(indices));
                _mm512_storeu_si512(
                    quarter.as_mut_ptr().cast(),
                    _mm512_add_epi32(widened, _mm512_set1_epi32(base as i32)),
                );
                indices = _mm512_alignr_epi32::<4>(indices, indices);
            }
        }
    }

    #[inline(always)]
    fn starts(
        self,
        block: &[u8; BLOCK],
        bits: u64,
        base: u32,
        out: &mut [u32; BLOCK],
        kinds: &mut [u8; BLOCK],
    ) {
        self.positions(bits, base, out);
        // SAFETY: `self` proves the instructions, and each load and store covers 64 bytes of an array.
        unsafe {
            let bytes = _mm512_loadu_si512(block.as_ptr().cast());
            let below_64 = _mm512_loadu_si512(KINDS.as_ptr().cast());
            let below_128 = _mm512_loadu_si512(KINDS[BLOCK..].as_ptr().cast());
            let ascii = _mm512_permutex2var_epi8(below_64, bytes, below_128);
            let broken = _mm512_set1_epi8(kind::BROKEN as i8);
            let all = _mm512_mask_mov_epi8(ascii, _mm512_movepi8_mask(bytes), broken);
            _mm512_storeu_si512(kinds.as_mut_ptr().cast(), _mm512_maskz_compress_epi8(bits, all));
        }
    }
}
