//! Profiling a backend from within its own process.

pub mod names;
mod sampler;
mod stacks;
#[cfg(test)]
mod tests;

pub use self::sampler::{ENOUGH_SAMPLES, sample};
pub use self::stacks::{Profile, Stacks};
