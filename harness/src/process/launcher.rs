//! The small process that stands between the harness and each tool.
//!
//! It forks the tool, so that the tool's peak memory owes nothing to the harness; holds the clock;
//! enforces the limits; and leaves no descendant alive. Its standard input is a socket to the
//! harness. The account goes back over it, and when the harness hangs up or dies, the tool dies.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use gatebench_worker::sys::{Counters, Scheduled};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::support::sys;

/// How often the limits are checked. The tool's end is noticed at once.
const TICK: Duration = Duration::from_millis(25);
/// A close watch starts at this pace, and slows to `TICK` as the run gets long.
const QUICKEST_TICK: Duration = Duration::from_micros(300);
/// How long to keep killing a process that will not die, such as one stuck on a network disk.
const KILL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    timeout_seconds: f64,
    memory_bytes: u64,
    #[arg(action = clap::ArgAction::Set)]
    watch_closely: bool,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Timeout,
    MemoryLimit,
    NotStarted(String),
    Interrupted,
}

/// What a command and all its descendants used.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ResourceUsage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// How long their threads waited for a CPU, added up.
    pub queued_seconds: Option<f64>,
    /// The CPU time of all threads but the busiest, which is the most that can have run beside it.
    pub helping_seconds: f64,
    pub peak_rss_bytes: u64,
    pub page_faults: u64,
    pub counters: BTreeMap<String, u64>,
}

enum Event {
    Reaped(sys::Reaped, Instant),
    NoneLeft,
    Stop,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let harness = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    serde_json::to_writer(&harness, &launch(&args, harness.try_clone()?)?)?;
    Ok(ExitCode::SUCCESS)
}

fn launch(args: &Args, harness: UnixStream) -> Result<(Ending, ResourceUsage)> {
    let signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    let mut descendants = sys::Descendants::track()?;
    let counters = Counters::open();

    let start = Instant::now();
    let tool = match sys::fork_and_exec(&args.command) {
        Ok(pid) => pid,
        Err(error) => return Ok((Ending::NotStarted(error.to_string()), ResourceUsage::default())),
    };
    let events = listen(harness, signals);
    let mut usage = ResourceUsage::default();
    let mut inspection = if args.watch_closely { 2 * QUICKEST_TICK } else { TICK };
    let (ending, end) = loop {
        let elapsed = start.elapsed();
        let mut pause = inspection.saturating_sub(elapsed);
        // Only the tool's first thread can be read after its end.
        if args.watch_closely && descendants.has_several_threads() {
            pause = pause.min((elapsed / 50).max(QUICKEST_TICK));
        }
        match events.recv_timeout(pause) {
            Ok(Event::Reaped(child, when)) => {
                usage.add(&child);
                if child.pid == tool {
                    usage.add_threads(descendants.threads(&child));
                    let signalled = Ending::Signalled(child.status.signal().unwrap_or(0));
                    break (child.status.code().map_or(signalled, Ending::Exited), when);
                }
            }
            Err(RecvTimeoutError::Timeout) if start.elapsed() < inspection => {
                descendants.read_thread_times()
            }
            Err(RecvTimeoutError::Timeout) => {
                usage.peak_rss_bytes = usage.peak_rss_bytes.max(descendants.inspect());
                inspection = start.elapsed() + inspection.min(TICK);
            }
            _ => break (Ending::Interrupted, Instant::now()),
        }
        if usage.peak_rss_bytes > args.memory_bytes {
            break (Ending::MemoryLimit, Instant::now());
        }
        if start.elapsed().as_secs_f64() > args.timeout_seconds {
            break (Ending::Timeout, Instant::now());
        }
    };
    usage.wall_seconds = (end - start).as_secs_f64();

    descendants.kill();
    while end.elapsed() < KILL_TIMEOUT {
        match events.recv_timeout(TICK) {
            Ok(Event::NoneLeft) => break,
            Ok(Event::Reaped(child, _)) => usage.add(&child),
            _ => descendants.kill(),
        }
    }
    usage.counters = counters.read();
    // A peak between two ticks counts too, so that the verdict does not hang on luck.
    let passed_limit = ending != Ending::Interrupted && usage.peak_rss_bytes > args.memory_bytes;
    Ok((if passed_limit { Ending::MemoryLimit } else { ending }, usage))
}

fn listen(mut harness: UnixStream, mut signals: Signals) -> Receiver<Event> {
    fn spawn(sender: &Sender<Event>, wait: impl FnOnce(&Sender<Event>) -> Event + Send + 'static) {
        let sender = sender.clone();
        thread::spawn(move || sender.send(wait(&sender)).is_ok());
    }
    let (sender, events) = mpsc::channel();
    spawn(&sender, |sender| {
        while let Some(child) = sys::reap() {
            let _ = sender.send(Event::Reaped(child, Instant::now()));
        }
        Event::NoneLeft
    });
    spawn(&sender, move |_| {
        let _ = harness.read_to_end(&mut Vec::new());
        Event::Stop
    });
    spawn(&sender, move |_| {
        signals.forever().next();
        Event::Stop
    });
    events
}

impl ResourceUsage {
    fn add_threads(&mut self, threads: Option<Vec<Scheduled>>) {
        let Some(threads) = threads else { return };
        let running = threads.iter().map(|thread| thread.running);
        self.helping_seconds = running.clone().sum::<f64>() - running.fold(0.0, f64::max);
        self.queued_seconds = Some(threads.iter().map(|thread| thread.queued).sum());
    }

    fn add(&mut self, child: &sys::Reaped) {
        self.cpu_seconds += child.cpu_seconds;
        self.page_faults += child.page_faults;
        self.peak_rss_bytes = self.peak_rss_bytes.max(child.peak_rss_bytes);
    }
}
