//! Lets threads at a value in the order of their tickets.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// Hands out the tickets for one value.
pub(super) struct Turnstile<T> {
    queue: Arc<Queue<T>>,
    issued: u64,
}

struct Queue<T> {
    /// The number of the ticket whose turn it is, and the value.
    state: Mutex<(u64, T)>,
    turned: Condvar,
}

/// A place in the queue. Dropping it waits for its turn and passes that on, so a thread that
/// fails, or even panics, holds up no other for good.
pub(super) struct Ticket<T> {
    queue: Arc<Queue<T>>,
    number: u64,
}

impl<T> Turnstile<T> {
    pub fn new(value: T) -> Self {
        Self {
            queue: Arc::new(Queue { state: Mutex::new((0, value)), turned: Condvar::new() }),
            issued: 0,
        }
    }

    pub fn ticket(&mut self) -> Ticket<T> {
        self.issued += 1;
        Ticket { queue: self.queue.clone(), number: self.issued - 1 }
    }
}

impl<T> Ticket<T> {
    /// Waits until all earlier tickets are dropped, then calls `action`.
    pub fn in_turn<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut self.wait().1)
    }

    fn wait(&self) -> MutexGuard<'_, (u64, T)> {
        let mut state = self.queue.state.lock().unwrap_or_else(PoisonError::into_inner);
        while state.0 != self.number {
            state = self.queue.turned.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        self.wait().0 += 1;
        self.queue.turned.notify_all();
    }
}
