//! Everything that only Linux offers.

mod counters;
mod machine;
mod process;
mod threads;

pub use self::counters::Counters;
pub use self::machine::*;
pub use self::process::*;
pub use self::threads::*;
