//! How long a thread was ready to run, and had to wait for a CPU.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// A thread's `schedstat`, which a few kernels and sandboxes lack.
pub struct RunQueue(File);

impl RunQueue {
    /// `task` is a folder such as `/proc/thread-self`.
    pub fn of(task: impl AsRef<Path>) -> Option<Self> {
        File::open(task.as_ref().join("schedstat")).ok().map(Self)
    }

    pub fn of_this_thread() -> Option<Self> {
        Self::of("/proc/thread-self")
    }

    /// Since the thread began. It takes a microsecond and allocates nothing, so it may be on a clock.
    pub fn read(&self) -> Option<Scheduled> {
        let mut line = [0; 80];
        let length = self.0.read_at(&mut line, 0).ok()?;
        let mut fields = str::from_utf8(&line[..length]).ok()?.split(' ');
        let mut next = || Some(fields.next()?.parse::<u64>().ok()? as f64 / 1e9);
        Some(Scheduled { running: next()?, queued: next()? })
    }
}

/// In seconds.
#[derive(Clone, Copy)]
pub struct Scheduled {
    pub running: f64,
    pub queued: f64,
}
