//! Reading the netlist of a job.

use anyhow::Result;
use gatebench_netlist::{Backend, Netlist, Options, Source};

use crate::backends;
use crate::protocol::Job;

/// A job with all done that need not be on the clock.
pub struct Reader {
    backend: Box<dyn Backend>,
    sources: Vec<Source>,
    options: Options,
}

impl Reader {
    pub fn new(job: &Job) -> Result<Self> {
        let mut options = Options::default();
        options.threads = job.threads;
        options.include_dirs = job.include_dirs.clone();
        let defines = job.defines.iter().map(|text| text.split_once('=').unwrap_or((text, "1")));
        options.defines = defines.map(|(name, text)| (name.into(), text.into())).collect();
        let backend = backends::build(&job.backend, job.cpu.as_deref())?.backend;
        Ok(Self { backend, sources: job.files.iter().map(Source::file).collect(), options })
    }

    /// What is timed and profiled, from opening the file on. It stays a frame of its own.
    #[inline(never)]
    pub fn parse(&self) -> Result<Netlist> {
        Ok(backends::read(&*self.backend, &self.sources, &self.options)?)
    }
}
