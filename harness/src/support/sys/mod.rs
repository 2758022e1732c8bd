//! What the harness needs that only Linux offers, and all its `unsafe` code.

mod counters;
mod machine;
mod process;

pub use self::counters::Counters;
pub use self::machine::*;
pub use self::process::*;
