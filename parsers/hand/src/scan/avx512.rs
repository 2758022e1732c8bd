//! The variant for x86-64 CPUs with AVX-512 and its byte compression: Ice Lake, Zen 4 and later.
#![allow(unsafe_code)]

use super::{BLOCK, Classes, KINDS, PHRASE, Scanner, Task, Vector, kind, nibbles};
use std::arch::x86_64::*;

pub(crate) fn detect() -> Option<Scanner> {
    let supported = is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt");
    supported.then_some(Scanner::Avx512(Avx512(())))
}

/// Made only in [`detect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Avx512(());

#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
#[inline(never)]
fn run_avx512<T: Task>(variant: Avx512, task: T) -> T::Output {
    task.run(variant)
}

static INDICES: [u8; BLOCK] = {
    let mut indices = [0; BLOCK];
    let mut index = 0;
    while index < BLOCK {
        indices[index] = index as u8;
        index += 1;
    }
    indices
};

impl Vector for Avx512 {
    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        // SAFETY: `self` proves the features that `run_avx512` is compiled for.
        unsafe { run_avx512(self, task) }
    }

    #[inline(always)]
    fn classify(self, block: &[u8; BLOCK]) -> Classes {
        // SAFETY: `self` proves the instructions, and each load reads exactly one array.
        unsafe {
            let bytes = _mm512_loadu_si512(block.as_ptr().cast());
            let low = _mm512_broadcast_i32x4(_mm_loadu_si128(nibbles::LOW.as_ptr().cast()));
            let high = _mm512_broadcast_i32x4(_mm_loadu_si128(nibbles::HIGH.as_ptr().cast()));
            let specials = _mm512_broadcast_i32x4(_mm_loadu_si128(nibbles::SPECIALS.as_ptr().cast()));
            let rows = _mm512_and_si512(_mm512_srli_epi16::<4>(bytes), _mm512_set1_epi8(0x0F));
            let (by_column, by_row) =
                (_mm512_shuffle_epi8(low, bytes), _mm512_shuffle_epi8(high, rows));
            let bits = _mm512_and_si512(by_column, by_row);
            Classes {
                space: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(nibbles::SPACE as i8)),
                word: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(nibbles::WORD as i8)),
                small: _mm512_cmpgt_epi8_mask(bytes, _mm512_set1_epi8(b'^' as i8)),
                backslash: _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(b'\\' as i8)),
                opener: _mm512_test_epi8_mask(bits, _mm512_set1_epi8(nibbles::OPENER as i8)),
                special: _mm512_cmpeq_epi8_mask(bytes, _mm512_shuffle_epi8(specials, bytes)),
                line_feed: _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(b'\n' as i8)),
                semicolon: _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(b';' as i8)),
            }
        }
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
            let (a, b) = (_mm512_loadu_si512(a.as_ptr().cast()), _mm512_loadu_si512(b.as_ptr().cast()));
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
