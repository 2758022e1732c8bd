//! The time that a thread's reading spends under a lock or in turn, which more cores cannot share.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    static TOTAL: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Counts the time of `action`, once, also where such calls nest.
#[inline]
pub(super) fn count<R>(action: impl FnOnce() -> R) -> R {
    let (before, start) = (TOTAL.get(), Instant::now());
    let result = action();
    TOTAL.set(before + start.elapsed());
    result
}

/// All the time that this thread has spent under a lock or in turn while it read netlists.
pub fn serial_time() -> Duration {
    TOTAL.get()
}
