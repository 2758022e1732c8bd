//! What the worker needs that only Linux offers, and all its `unsafe` code.

mod allocations;
mod procfs;
mod threads;

pub use self::allocations::allocations;
pub use self::procfs::*;
pub use self::threads::*;
