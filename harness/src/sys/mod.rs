//! Everything that only Linux offers.

mod machine;

pub use self::machine::*;
