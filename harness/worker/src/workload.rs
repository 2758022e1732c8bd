//! The timed work, and the answer that describes it.

use std::fs::File;
use std::io;
use std::time::Instant;

use anyhow::Result;
use gatebench_netlist::{Netlist, Removal, Style};

use crate::arguments::Arguments;
use crate::describe::counts;
use crate::protocol::{Answer, Workload};
use crate::reader::Reader;
use crate::sys::{self, Instructions, RunQueue};

pub fn time(reader: &Reader, args: &Arguments) -> Result<Answer> {
    let threads = args.job.threads;
    let mut meter = Meter::start(threads);
    let (netlist, parse_seconds) = match args.workload {
        Workload::Parse => (reader.parse()?, meter.seconds()),
        Workload::Write => {
            let parsed = (reader.parse()?, meter.seconds());
            meter = Meter::start(threads);
            Reader::write(&parsed.0, args)?;
            parsed
        }
        Workload::Edit => reader.edit(args, &meter)?,
    };
    let workload = meter.stop();

    let (check, cpu) = (Instant::now(), sys::process_cpu_time());
    let peak_rss_bytes = sys::own_peak_rss();
    let (counts, digest) = (counts(&netlist), netlist.digest().to_string());
    let check_cpu_seconds = (sys::process_cpu_time() - cpu).as_secs_f64();
    let check_seconds = check.elapsed().as_secs_f64();

    let teardown = Instant::now();
    drop(netlist);
    Ok(Answer {
        teardown_seconds: Some(teardown.elapsed().as_secs_f64()),
        parse_seconds: Some(parse_seconds),
        check_seconds: Some(check_seconds),
        check_cpu_seconds: Some(check_cpu_seconds),
        peak_rss_bytes,
        counts,
        digest: Some(digest),
        ..workload
    })
}

/// valgrind finds each workload as the method of `Reader` that bears its name.
impl Reader {
    #[inline(never)]
    fn write(netlist: &Netlist, args: &Arguments) -> io::Result<()> {
        netlist.write(&mut File::create(&args.output)?, Style::Compact, args.job.threads)
    }

    /// Also gives the seconds that reading took.
    #[inline(never)]
    fn edit(&self, args: &Arguments, meter: &Meter) -> Result<(Netlist, f64)> {
        let (mut netlist, parse_seconds) = (self.parse()?, meter.seconds());
        netlist.remove(&Removal::default().cell(&args.cell));
        Self::write(&netlist, args)?;
        Ok((netlist, parse_seconds))
    }
}

struct Meter {
    allocations: u64,
    instructions: Option<Instructions>,
    start: Instant,
    /// With its reading at the start, which is on the clock so that no wait outside it is taken off.
    queue: Option<(f64, RunQueue)>,
}

impl Meter {
    fn start(threads: usize) -> Self {
        // Other threads take their waits with them when they end.
        let queue = RunQueue::of_this_thread().filter(|_| threads == 1);
        Self {
            instructions: Instructions::start(),
            allocations: sys::allocations(),
            start: Instant::now(),
            queue: queue.and_then(|queue| Some((queue.read()?.queued, queue))),
        }
    }

    fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    fn stop(self) -> Answer {
        let queue = self.queue.as_ref();
        Answer {
            queued_seconds: queue.and_then(|(before, queue)| Some(queue.read()?.queued - before)),
            seconds: Some(self.seconds()),
            allocations: Some(sys::allocations() - self.allocations),
            instructions: self.instructions.and_then(Instructions::stop),
            ..Answer::default()
        }
    }
}
