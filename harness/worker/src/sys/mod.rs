//! What the worker needs that only Linux offers, and all its `unsafe` code.

mod allocations;
mod counters;
mod numbering;
mod procfs;
mod run_queue;
mod threads;

pub use self::allocations::{HeapChange, allocations, watch_heap};
pub use self::counters::{Counters, Instructions};
pub use self::numbering::{SIGNAL_HANDLER, number_samples};
pub use self::procfs::*;
pub use self::run_queue::{RunQueue, Scheduled};
pub use self::threads::*;
