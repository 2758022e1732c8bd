//! The CPU's own counters, in user space. Most virtual machines have none.

use std::collections::BTreeMap;

use perf_event::events::{Event, Hardware};
use perf_event::{Builder, Counter};

/// By `perf`'s names.
const EVENTS: [(&str, Hardware); 4] = [
    ("cycles", Hardware::CPU_CYCLES),
    ("instructions", Hardware::INSTRUCTIONS),
    ("cache-misses", Hardware::CACHE_MISSES),
    ("branch-misses", Hardware::BRANCH_MISSES),
];

/// Counts the programs that this thread starts from now on.
pub struct Counters(Vec<(&'static str, Counter)>);

impl Counters {
    /// Opens those that the kernel offers.
    pub fn open() -> Self {
        let opened = |&(name, event)| Some((name, open(event, true)?));
        Self(EVENTS.iter().filter_map(opened).collect())
    }

    pub fn read(self) -> BTreeMap<String, u64> {
        let named = |(name, counter): (&str, _)| Some((name.to_owned(), read(counter)?));
        self.0.into_iter().filter_map(named).collect()
    }
}

/// Counts the instructions of this thread, and of those that it starts, from now on.
pub struct Instructions(Counter);

impl Instructions {
    pub fn start() -> Option<Self> {
        open(Hardware::INSTRUCTIONS, false).map(Self)
    }

    pub fn stop(self) -> Option<u64> {
        read(self.0)
    }
}

fn open(event: impl Into<Event>, after_exec: bool) -> Option<Counter> {
    let mut builder = Builder::new().kind(event);
    builder.inherit(true).enabled(!after_exec).enable_on_exec(after_exec);
    builder.exclude_kernel(true).exclude_hv(true);
    builder.build().ok()
}

fn read(mut counter: Counter) -> Option<u64> {
    let read = counter.read_count_and_time().ok()?;
    // When events outnumber the registers, each is counted for a share of the time.
    let scaled = u128::from(read.count) * u128::from(read.time_enabled);
    scaled.checked_div(read.time_running.into())?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use perf_event::events::Software;

    use super::*;

    /// Few test machines have hardware counters, but a software one takes the same path.
    #[test]
    #[ignore = "needs a kernel that allows perf_event_open"]
    fn a_counter_follows_children_and_threads() {
        let counter = open(Software::PAGE_FAULTS, true).unwrap();
        duct::cmd!("true").run().unwrap();
        assert!((10..1000).contains(&read(counter).unwrap()));

        let counter = open(Software::PAGE_FAULTS, false).unwrap();
        let touch = || drop(std::hint::black_box(vec![1_u8; 64 << 20]));
        std::thread::spawn(touch).join().unwrap();
        assert!(read(counter).unwrap() >= 32);
    }
}
