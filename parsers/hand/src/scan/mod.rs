//! The scanner: turns 64 bytes at a time into the kinds and bounds of tokens.
//!
//! The algorithm stands once, in `window`, over the [`Vector`] trait. Each CPU variant implements
//! that trait and has an entry point for any [`Task`], into which all of the task is inlined.
//!
//! A token here is a word, an escaped name, a string or one other byte. The parser joins the pieces
//! of numbers and of longer operators, which are rare in a netlist.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bytes;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod nibbles;
mod scalar;
#[cfg(test)]
mod tests;
mod tokens;
mod vector;
mod window;

pub(crate) use bytes::{BLOCK, continues, escaped, is_space, is_word, kind, starts_name};
pub(crate) use tokens::Tokens;
pub(crate) use vector::{Masks, PHRASE, Task, Vector};
pub(crate) use window::step_over;

use gatebench_netlist::cpu::Cpu;

/// Runs `task` with the instructions of `cpu`.
#[inline(always)]
pub(crate) fn run<T: Task>(cpu: Cpu, task: T) -> T::Output {
    match cpu {
        #[cfg(target_arch = "x86_64")]
        Cpu::Avx512(variant) => variant.run(task),
        #[cfg(target_arch = "x86_64")]
        Cpu::Avx2(variant) => variant.run(task),
        #[cfg(target_arch = "aarch64")]
        Cpu::Neon(variant) => variant.run(task),
        Cpu::Scalar => scalar::Scalar.run(task),
    }
}
