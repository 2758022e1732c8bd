//! pprof, in the process that parses.
//!
//! pprof takes and stores the stacks, but we decide when. Its own timer fires only at the kernel's
//! tick, often 250 Hz, so a thread of ours signals each thread once per millisecond of its CPU time.
//! Nothing is blocklisted, since that would drop the time spent in the allocator.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::symbols::{Symbols, profiled_call};
use super::trace::{Frame, KERNEL, Owner, Trace};
use crate::sys::{self, Thread};

/// A short parse is repeated until there are this many samples.
pub const ENOUGH_SAMPLES: u64 = 1000;
const PERIOD: Duration = Duration::from_millis(1);
/// How long a thread is watched before it is signalled. That also spaces the signals out: pprof drops
/// a sample that comes while it is busy with another thread's.
const WATCH_TIME: Duration = Duration::from_micros(50);
/// On a machine too busy to sample, settle for what there is after this long.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// Samples, and what it takes to turn them into time. It is part of the protocol.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub traces: Vec<Trace>,
    /// The time that the samples cover.
    pub seconds: f64,
    pub parses: u64,
}

impl Profile {
    pub fn samples(&self) -> u64 {
        self.traces.iter().map(|trace| trace.weight).sum()
    }
}

/// Repeats `parse` until there are enough samples of it. Dropping what it returns is not sampled.
///
/// The unwinder is not safe in a signal handler, so call this only in a process that may be lost.
pub fn sample<T>(mut parse: impl FnMut() -> Result<T>) -> Result<Profile> {
    let guard = pprof::ProfilerGuard::new(2).context("cannot start pprof")?;
    sys::stop_profiling_timer();
    sys::number_samples()?;
    let (start, ticker) = (Instant::now(), Ticker::default());
    let (mut profile, mut symbols) = (Profile::default(), Symbols::default());
    while profile.samples() < ENOUGH_SAMPLES && start.elapsed() < TIME_LIMIT {
        // A few signals are lost, so ask for a few more than are lacking.
        let signals = ticker.signals.load(SeqCst) + ENOUGH_SAMPLES - profile.samples() + 30;
        ticker.finished.store(false, SeqCst);
        thread::scope(|scope| {
            let clock = scope.spawn(|| ticker.run());
            let stop = StopOnDrop(&ticker);
            while ticker.signals.load(SeqCst) < signals && start.elapsed() < TIME_LIMIT {
                let before = ticker.others_cpu_seconds();
                ticker.parsing.store(true, SeqCst);
                let parsed = profiled_call(&mut parse);
                ticker.parsing.store(false, SeqCst);
                profile.seconds += ticker.others_cpu_seconds() - before;
                profile.parses += 1;
                parsed?;
            }
            drop(stop);
            clock.join().expect("the ticker does not panic")
        })?;
        profile.traces = resolve(&guard.report().build_unresolved()?, &mut symbols);
    }
    Ok(profile)
}

#[derive(Default)]
struct Ticker {
    parsing: AtomicBool,
    finished: AtomicBool,
    signals: AtomicU64,
    own_cpu_nanoseconds: AtomicU64,
}

/// Ends the ticker even if the parse fails or panics.
struct StopOnDrop<'a>(&'a Ticker);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.finished.store(true, SeqCst);
    }
}

impl Ticker {
    fn run(&self) -> Result<()> {
        let me = Thread::current();
        let earlier = self.own_cpu_nanoseconds.load(SeqCst);
        let mut next_sample = HashMap::new();
        let mut next_tick = Instant::now();
        while !self.finished.load(SeqCst) {
            // Two looks per period let a thread catch up, and an uneven step cannot fall in with a
            // parse that repeats.
            next_tick =
                Instant::now().max(next_tick + PERIOD.mul_f64(0.25 + fastrand::f64() / 2.0));
            thread::sleep(next_tick.saturating_duration_since(Instant::now()));
            for thread in Thread::all()?.into_iter().filter(|&thread| thread != me) {
                let Some(used) = thread.cpu_time() else { continue };
                let due =
                    next_sample.entry(thread).or_insert_with(|| PERIOD.mul_f64(fastrand::f64()));
                if used < *due || !is_at_work(thread) {
                    continue;
                }
                *due = (*due + PERIOD).max(used.saturating_sub(3 * PERIOD));
                if self.parsing.load(SeqCst) {
                    thread.interrupt_for_sample();
                    self.signals.fetch_add(1, SeqCst);
                }
            }
            self.own_cpu_nanoseconds
                .store(earlier + me.cpu_time().unwrap_or_default().as_nanos() as u64, SeqCst);
        }
        Ok(())
    }

    fn others_cpu_seconds(&self) -> f64 {
        sys::process_cpu_time().as_secs_f64() - self.own_cpu_nanoseconds.load(SeqCst) as f64 / 1e9
    }
}

/// A thread that only waits for a core has mostly stopped in a system call, which a sample would blame.
fn is_at_work(thread: Thread) -> bool {
    let (start, before) = (Instant::now(), thread.cpu_time());
    thread::sleep(WATCH_TIME);
    let worked = thread.cpu_time().zip(before).map(|(after, before)| after.saturating_sub(before));
    worked.is_some_and(|worked| worked > start.elapsed() / 2) && thread.is_running()
}

fn resolve(report: &pprof::UnresolvedReport, symbols: &mut Symbols) -> Vec<Trace> {
    let mut counts = HashMap::<Vec<usize>, u64>::new();
    for (sample, &count) in &report.data {
        let mut addresses =
            sample.frames.iter().map(|frame| frame.ip() as usize).filter(|&address| address != 0);
        addresses.find(|&address| symbols.at(address)[0].function.ends_with(sys::SIGNAL_HANDLER));
        // Past the kernel's trampoline lies the interrupted instruction. The rest are return
        // addresses, which are looked up one byte earlier.
        let addresses =
            addresses.skip(1).enumerate().map(|(depth, address)| address + usize::from(depth == 0));
        *counts.entry(addresses.collect()).or_default() += count as u64;
    }
    let traces = counts.into_iter().filter_map(|(addresses, weight)| {
        let mut frames = symbols.within_parse(&addresses);
        // A signal waits for the end of a system call, so that is where the call's time shows.
        if !frames.last()?.is_own() && sys::follows_system_call(addresses[0] - 1) {
            frames.push(Frame::new(KERNEL, Owner::Kernel));
        }
        let between_parses =
            frames.iter().any(|frame| !frame.inlined && frame.function.starts_with(module_path!()));
        (!between_parses).then_some(Trace { frames, weight, allocations: 0 })
    });
    traces.collect()
}
