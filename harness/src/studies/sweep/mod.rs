//! `run --sweep`: how time and memory grow with size.

mod scaling;
mod sizes;

pub use self::scaling::blocks;
pub use self::sizes::*;
