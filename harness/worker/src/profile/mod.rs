//! Profiling a backend from within its own process.

mod heap;
pub mod names;
mod peak;
mod sampler;
mod symbols;
#[cfg(test)]
mod tests;
mod trace;

pub use self::heap::weigh;
pub use self::peak::Peak;
pub use self::sampler::{ENOUGH_SAMPLES, Profile, sample};
pub use self::trace::{Frame, KERNEL, Owner, Trace};
