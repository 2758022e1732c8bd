//! What the harness needs that only Linux offers, and all its `unsafe` code.

mod machine;
mod process;

pub use self::machine::*;
pub use self::process::*;
