//! Everything that only Linux offers.

mod counters;
mod machine;
mod process;

pub use self::counters::Counters;
pub use self::machine::*;
pub use self::process::*;
