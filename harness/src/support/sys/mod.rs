//! What the harness needs that only Linux offers, and all its `unsafe` code.

mod machine;
mod process;
mod trace;

pub use self::machine::*;
pub use self::process::*;
pub use self::trace::*;
