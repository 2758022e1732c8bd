//! The variant for x86-64 CPUs with AVX2.
#![allow(unsafe_code)]

use super::bytes::BLOCK;
use super::nibbles;
use super::vector::{Classes, PHRASE, Task, Vector};
use gatebench_netlist::{compiled_for, cpu::Avx2};
use std::arch::x86_64::*;

compiled_for! { avx2, fn run_avx2<T: Task>(variant: Avx2, task: T) -> T::Output { task.run(variant) } }

impl Vector for Avx2 {
    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        // SAFETY: `self` proves the features that `run_avx2` is compiled for.
        unsafe { run_avx2(self, task) }
    }

    #[inline(always)]
    fn classify(self, block: &[u8; BLOCK]) -> Classes {
        let mut classes = Classes::default();
        for (index, half) in block.as_chunks::<32>().0.iter().enumerate() {
            // SAFETY: `self` proves AVX2, and each load reads exactly one array.
            let [no_space, no_word, small, backslash, opener, special, line_feed, semicolon] = unsafe {
                let bytes = _mm256_loadu_si256(half.as_ptr().cast());
                let low =
                    _mm256_broadcastsi128_si256(_mm_loadu_si128(nibbles::LOW.as_ptr().cast()));
                let high =
                    _mm256_broadcastsi128_si256(_mm_loadu_si128(nibbles::HIGH.as_ptr().cast()));
                let specials =
                    _mm256_broadcastsi128_si256(_mm_loadu_si128(nibbles::SPECIALS.as_ptr().cast()));
                let rows = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(0x0F));
                let bits = _mm256_and_si256(
                    _mm256_shuffle_epi8(low, bytes),
                    _mm256_shuffle_epi8(high, rows),
                );
                let space = _mm256_and_si256(bits, _mm256_set1_epi8(nibbles::SPACE as i8));
                let word = _mm256_and_si256(bits, _mm256_set1_epi8(nibbles::WORD as i8));
                const { assert!(nibbles::OPENER == 0x80, "the mask of `bits` is that of its top bits") };
                [
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(space, _mm256_setzero_si256())),
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(word, _mm256_setzero_si256())),
                    _mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, _mm256_set1_epi8(b'^' as i8))),
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b'\\' as i8))),
                    _mm256_movemask_epi8(bits),
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(
                        bytes,
                        _mm256_shuffle_epi8(specials, bytes),
                    )),
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b'\n' as i8))),
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b';' as i8))),
                ]
            };
            let placed = |mask: i32| u64::from(mask as u32) << (32 * index);
            classes.space |= placed(!no_space);
            classes.word |= placed(!no_word);
            classes.small |= placed(small);
            classes.backslash |= placed(backslash);
            classes.opener |= placed(opener);
            classes.special |= placed(special);
            classes.line_feed |= placed(line_feed);
            classes.semicolon |= placed(semicolon);
        }
        classes
    }

    #[inline(always)]
    fn first_difference(self, a: &[u8; PHRASE], b: &[u8; PHRASE], wanted: u32) -> Option<usize> {
        let unequal = !equal_bytes(self, a, b) & wanted;
        (unequal != 0).then_some(unequal.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn agree(self, a: &[u8; BLOCK], b: &[u8; BLOCK], length: u8) -> bool {
        let (a, b) = (a.as_chunks().0, b.as_chunks().0);
        let (low, high) = (equal_bytes(self, &a[0], &b[0]), equal_bytes(self, &a[1], &b[1]));
        // SAFETY: `self` proves BMI2.
        unsafe { _bzhi_u64(!(u64::from(high) << PHRASE | u64::from(low)), length.into()) == 0 }
    }
}

#[inline(always)]
fn equal_bytes(_: Avx2, a: &[u8; PHRASE], b: &[u8; PHRASE]) -> u32 {
    // SAFETY: the first argument proves AVX2, and each load reads exactly one array.
    unsafe {
        let (a, b) = (_mm256_loadu_si256(a.as_ptr().cast()), _mm256_loadu_si256(b.as_ptr().cast()));
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)).cast_unsigned()
    }
}
