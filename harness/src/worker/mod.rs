//! Our backends as a child process, so that they are measured like any other tool.

mod describe;
mod protocol;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use gatebench_netlist::{Backend, Netlist, Options, Removal, Source, Style};
use serde::Serialize;

pub use self::describe::counts;
pub use self::protocol::*;
use crate::store::Workload;
use crate::{backends, design, output, profile, sys};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    protocol: u32,
    /// Describe the netlist, in place of timing a workload
    #[arg(long)]
    describe: bool,
    /// Write a profile of the parse here, in place of timing a workload
    #[arg(long)]
    profile: Option<PathBuf>,
    #[arg(long, default_value = "parse")]
    workload: Workload,
    #[arg(long, default_value = "/dev/null")]
    output: PathBuf,
    /// The cell that `edit` removes
    #[arg(long, default_value = "")]
    cell: String,
    #[command(flatten)]
    job: Job,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(args.protocol == PROTOCOL, "this gatebench speaks only protocol {PROTOCOL}");
    let reader = Reader::new(&args.job)?;
    if let Some(file) = &args.profile {
        output::write(file, serde_json::to_vec(&profile::sample(|| reader.parse())?)?)?;
    } else if args.describe {
        say(&describe::describe(&reader.parse()?))?;
    } else {
        say(&time_workload(&reader, &args)?)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A job with all done that need not be on the clock.
struct Reader {
    backend: Box<dyn Backend>,
    sources: Vec<Source>,
    options: Options,
}

impl Reader {
    fn new(job: &Job) -> Result<Self> {
        let mut options = Options::default();
        options.threads = job.threads;
        options.include_dirs = job.include_dirs.clone();
        options.defines =
            job.defines.iter().map(|text| design::define(text)).collect::<Result<_>>()?;
        let backend = backends::build(&job.backend, job.cpu.as_deref())?.backend;
        Ok(Self { backend, sources: job.files.iter().map(Source::file).collect(), options })
    }

    /// What is timed and profiled, from opening the file on. It stays a frame of its own.
    #[inline(never)]
    fn parse(&self) -> Result<Netlist> {
        Ok(gatebench_netlist::read(&*self.backend, &self.sources, &self.options)?)
    }
}

fn time_workload(reader: &Reader, args: &Args) -> Result<Answer> {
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

fn say(answer: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{ANSWER_PREFIX}{}", serde_json::to_string(answer)?)?)
}
