//! Everything that only Linux offers, and all `unsafe` code. A port changes this module alone.

mod allocations;
mod counters;
mod machine;
mod process;
mod threads;

pub use self::allocations::allocations;
pub use self::counters::Counters;
pub use self::machine::*;
pub use self::process::*;
pub use self::threads::*;
