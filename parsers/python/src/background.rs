//! Long work on a thread of its own, so that other Python threads run and Ctrl-C is answered.

use crate::errors::Failure;
use gatebench_netlist::Backend;
use gatebench_netlist::backend::{Builder, SyntaxError};
use pyo3::prelude::*;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// How often signals are looked for.
const POLL: Duration = Duration::from_millis(20);
/// How long interrupted work gets to delete its draft. It may be stuck on a pipe.
const GRACE: Duration = Duration::from_millis(500);
/// As a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Set once no one waits for the work any more.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A backend or a writer that fails once it is told to stop.
pub struct Stoppable<T>(pub T, pub Stop);

impl<T: Backend> Backend for Stoppable<T> {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
        if self.1.is_set() {
            Err(SyntaxError::expected(0, "no interruption"))
        } else {
            self.0.parse(builder)
        }
    }
}

impl<T: Write> Write for Stoppable<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_set() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Whether any work is under way, which may hold a netlist.
pub fn is_busy() -> bool {
    RUNNING.load(Ordering::Acquire) > 0
}

struct Counted;

impl Drop for Counted {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::Release);
    }
}

pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Stop) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let (stop, (sender, receiver)) = (Stop::default(), mpsc::channel());
    RUNNING.fetch_add(1, Ordering::Relaxed);
    let (counted, its_stop) = (Counted, stop.clone());
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _counted = counted;
        let _ = sender.send(work(its_stop));
    })?;
    let receiver = Mutex::new(receiver);
    let wait =
        |time| py.detach(|| receiver.lock().expect("only this thread locks it").recv_timeout(time));
    loop {
        match wait(POLL) {
            Ok(outcome) => return Ok(outcome?),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Failure::new("gatebench failed internally").into());
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                stop.0.store(true, Ordering::Relaxed);
                let _ = wait(GRACE);
            })?,
        }
    }
}
