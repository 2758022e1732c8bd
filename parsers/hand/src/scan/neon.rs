//! The variant for 64-bit Arm CPUs.
#![allow(unsafe_code)]

use super::bytes::BLOCK;
use super::nibbles;
use super::vector::{Classes, Task, Vector};
use gatebench_netlist::cpu::Neon;
use std::arch::aarch64::*;

#[target_feature(enable = "neon")]
#[inline(never)]
fn run_neon<T: Task>(variant: Neon, task: T) -> T::Output {
    task.run(variant)
}

impl Vector for Neon {
    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        // SAFETY: `self` proves the features that `run_neon` is compiled for.
        unsafe { run_neon(self, task) }
    }

    #[inline(always)]
    fn classify(self, block: &[u8; BLOCK]) -> Classes {
        // SAFETY: `self` proves NEON, and each load reads exactly one array.
        unsafe {
            // Lane `i` of vector `j` is byte `4 * i + j`, the order that `mask` undoes.
            let uint8x16x4_t(a, b, c, d) = vld4q_u8(block.as_ptr());
            let (low, high) = (vld1q_u8(nibbles::LOW.as_ptr()), vld1q_u8(nibbles::HIGH.as_ptr()));
            let specials = vld1q_u8(nibbles::SPECIALS.as_ptr());
            let bits = [a, b, c, d].map(|bytes| {
                vandq_u8(
                    vqtbl1q_u8(low, vandq_u8(bytes, vdupq_n_u8(0x0F))),
                    vqtbl1q_u8(high, vshrq_n_u8::<4>(bytes)),
                )
            });
            let having = |class| mask(self, bits.map(|bits| vtstq_u8(bits, vdupq_n_u8(class))));
            Classes {
                space: having(nibbles::SPACE),
                word: having(nibbles::WORD),
                small: mask(self, [a, b, c, d].map(|bytes| vcgtq_u8(bytes, vdupq_n_u8(b'^')))),
                backslash: mask(self, [a, b, c, d].map(|bytes| vceqq_u8(bytes, vdupq_n_u8(b'\\')))),
                opener: having(nibbles::OPENER),
                special: mask(
                    self,
                    [a, b, c, d].map(|bytes| {
                        vceqq_u8(bytes, vqtbl1q_u8(specials, vandq_u8(bytes, vdupq_n_u8(0x0F))))
                    }),
                ),
                line_feed: mask(self, [a, b, c, d].map(|bytes| vceqq_u8(bytes, vdupq_n_u8(b'\n')))),
                semicolon: mask(self, [a, b, c, d].map(|bytes| vceqq_u8(bytes, vdupq_n_u8(b';')))),
            }
        }
    }
}

/// One bit for each byte of four interleaved comparisons.
#[inline(always)]
fn mask(_: Neon, [a, b, c, d]: [uint8x16_t; 4]) -> u64 {
    // SAFETY: the first argument proves NEON, and nothing here touches memory.
    unsafe {
        // Gathers four bits in each lane, repeats them, and keeps one copy from each of two lanes.
        let four = vsriq_n_u8::<2>(vsriq_n_u8::<1>(d, c), vsriq_n_u8::<1>(b, a));
        let packed = vshrn_n_u16::<4>(vreinterpretq_u16_u8(vsriq_n_u8::<4>(four, four)));
        vget_lane_u64::<0>(vreinterpret_u64_u8(packed))
    }
}
