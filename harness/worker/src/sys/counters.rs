//! The CPU's own counters, in user space. Most virtual machines have none.

use std::collections::BTreeMap;
use std::fs;
use std::hint::black_box;

use perf_event::events::{Event, Hardware};
use perf_event::{Builder, Counter};

/// By `perf`'s names.
const EVENTS: [(&str, Hardware); 4] = [
    ("cycles", Hardware::CPU_CYCLES),
    ("instructions", Hardware::INSTRUCTIONS),
    ("cache-misses", Hardware::CACHE_MISSES),
    ("branch-misses", Hardware::BRANCH_MISSES),
];
const PMUS: &str = "/sys/bus/event_source/devices";
/// A generic event's `config` names its PMU from this bit up.
const PMU_SHIFT: u32 = 32;

/// Counts the programs that this thread starts from now on.
pub struct Counters(Vec<(&'static str, Sum)>);

impl Counters {
    /// Opens those that the kernel offers.
    pub fn open() -> Self {
        let pmus = pmus();
        let opened = |&(name, event)| Some((name, Sum::open(event, &pmus, true)?));
        Self(EVENTS.iter().filter_map(opened).collect())
    }

    pub fn read(self) -> BTreeMap<String, u64> {
        let named = |(name, sum): (&str, Sum)| Some((name.to_owned(), sum.read()?));
        self.0.into_iter().filter_map(named).collect()
    }
}

/// Counts the instructions of this thread, and of those that it starts, from now on.
pub struct Instructions(Sum);

impl Instructions {
    pub fn start() -> Option<Self> {
        Sum::open(Hardware::INSTRUCTIONS, &pmus(), false).map(Self)
    }

    pub fn stop(self) -> Option<u64> {
        self.0.read()
    }

    /// Tries the counter on a loop of known length, since some open and never move.
    pub fn are_counted() -> bool {
        const ROUNDS: u64 = 10_000;
        let counter = Self::start();
        (0..ROUNDS).for_each(|round| _ = black_box(round));
        counter.and_then(Self::stop).is_some_and(|count| count >= ROUNDS)
    }
}

/// One event on each kind of core.
struct Sum(Vec<Counter>);

impl Sum {
    fn open(event: impl Into<Event> + Copy, pmus: &[u64], after_exec: bool) -> Option<Self> {
        let open = |pmu: &u64| {
            let mut builder = Builder::new().kind(event);
            builder.attrs_mut().config |= pmu << PMU_SHIFT;
            builder.inherit(true).enabled(!after_exec).enable_on_exec(after_exec);
            builder.exclude_kernel(true).exclude_hv(true);
            builder.build().ok()
        };
        pmus.iter().map(open).collect::<Option<_>>().map(Self)
    }

    /// `None` if it never moved.
    fn read(mut self) -> Option<u64> {
        let count = if let [only] = &mut self.0[..] {
            let read = only.read_count_and_time().ok()?;
            // When events outnumber the registers, each is counted for a share of the time.
            let scaled = u128::from(read.count) * u128::from(read.time_enabled);
            scaled.checked_div(read.time_running.into())?.try_into().ok()?
        } else {
            // Each counter runs only while the thread is on its kind of core, so none is scaled.
            self.0.iter_mut().map(|counter| counter.read().ok()).sum::<Option<u64>>()?
        };
        (count > 0).then_some(count)
    }
}

/// The type of each PMU of a hybrid CPU. Any other CPU has just 0, for the kernel's default.
fn pmus() -> Vec<u64> {
    let devices = fs::read_dir(PMUS).into_iter().flatten().flatten().map(|entry| entry.path());
    let of_cores = devices.filter(|device| device.join("cpus").exists());
    let types: Vec<u64> = of_cores
        .filter_map(|device| fs::read_to_string(device.join("type")).ok()?.trim().parse().ok())
        .collect();
    if types.len() > 1 { types } else { vec![0] }
}

#[cfg(test)]
mod tests {
    use perf_event::events::Software;

    use super::*;

    /// Few test machines have hardware counters, but a software one takes the same path.
    #[test]
    #[ignore = "needs a kernel that allows perf_event_open"]
    fn a_counter_follows_children_and_threads() {
        let counter = Sum::open(Software::PAGE_FAULTS, &[0], true).unwrap();
        duct::cmd!("true").run().unwrap();
        assert!((10..1000).contains(&counter.read().unwrap()));

        let counter = Sum::open(Software::PAGE_FAULTS, &[0], false).unwrap();
        let touch = || drop(black_box(vec![1_u8; 64 << 20]));
        std::thread::spawn(touch).join().unwrap();
        assert!(counter.read().unwrap() >= 32);
    }
}
