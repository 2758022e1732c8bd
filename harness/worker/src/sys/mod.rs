//! What the worker needs that only Linux offers, and all its `unsafe` code.

mod allocations;
mod counters;
mod procfs;
mod run_queue;
mod threads;

pub use self::allocations::allocations;
pub use self::counters::{Counters, Instructions};
pub use self::procfs::*;
pub use self::run_queue::RunQueue;
pub use self::threads::*;
