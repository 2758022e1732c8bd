//! The timed work, and the answer that describes it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use gatebench_netlist::{Netlist, Removal, Style};

use crate::arguments::Arguments;
use crate::describe::counts;
use crate::protocol::{Answer, Workload};
use crate::reader::Reader;
use crate::sys;

pub fn time(reader: &Reader, args: &Arguments) -> Result<Answer> {
    let mut meter = Meter::start();
    let mut netlist = reader.parse()?;
    let parse_seconds = meter.seconds();
    match args.workload {
        Workload::Parse => {}
        Workload::Write => {
            meter = Meter::start();
            write(&netlist, &args.output, args.job.threads)?;
        }
        Workload::Edit => {
            netlist.remove(&Removal::default().cell(&args.cell));
            write(&netlist, &args.output, args.job.threads)?;
        }
    }
    let (seconds, allocations) = (meter.seconds(), sys::allocations() - meter.allocations);

    let check = Meter::start();
    let peak_rss_bytes = sys::own_peak_rss();
    let (counts, digest) = (counts(&netlist), netlist.digest().to_string());
    let check_seconds = check.seconds();

    let teardown = Meter::start();
    drop(netlist);
    Ok(Answer {
        teardown_seconds: Some(teardown.seconds()),
        seconds: Some(seconds),
        parse_seconds: Some(parse_seconds),
        check_seconds: Some(check_seconds),
        peak_rss_bytes,
        allocations: Some(allocations),
        counts,
        digest: Some(digest),
        ..Answer::default()
    })
}

fn write(netlist: &Netlist, path: &Path, threads: usize) -> io::Result<()> {
    netlist.write(&mut File::create(path)?, Style::Compact, threads)
}

struct Meter {
    allocations: u64,
    start: Instant,
}

impl Meter {
    fn start() -> Self {
        Self { allocations: sys::allocations(), start: Instant::now() }
    }

    fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }
}
