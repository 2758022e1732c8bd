//! Everything that only Linux offers.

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
