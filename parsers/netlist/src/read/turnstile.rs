//! Lets threads at a value in the order of their tickets.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// Hands out the tickets for one value.
pub(super) struct Turnstile<T> {
    queue: Arc<Queue<T>>,
    issued: u64,
}

struct Queue<T> {
    state: Mutex<State<T>>,
    turned: Condvar,
}

struct State<T> {
    /// The number of the ticket whose turn it is.
    turn: u64,
    /// Waking costs a system call even when nobody waits.
    waiting: usize,
    value: T,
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
            queue: Arc::new(Queue {
                state: Mutex::new(State { turn: 0, waiting: 0, value }),
                turned: Condvar::new(),
            }),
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
        action(&mut self.wait().value)
    }

    fn wait(&self) -> MutexGuard<'_, State<T>> {
        let mut state = self.queue.state.lock().unwrap_or_else(PoisonError::into_inner);
        while state.turn != self.number {
            state.waiting += 1;
            state = self.queue.turned.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        state
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        let mut state = self.wait();
        state.turn += 1;
        if state.waiting > 0 {
            drop(state);
            self.queue.turned.notify_all();
        }
    }
}
