//! The options that all measuring commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;

use crate::corpus::{Catalog, Corpus, public};
use crate::measure::Pace;
use crate::process::interrupt;
use crate::store::{Limits, OutFolder, Workload};
use crate::support::terminal::say;
use crate::tools::{self, Tool, Toolbox, own_package, setup};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Measuring")]
pub struct MeasureArgs {
    /// Tools to measure; `hand:avx2` names a CPU variant, `hand@4` or `hand@all` a thread count
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub tools: Vec<String>,
    /// What to time
    #[arg(long, value_delimiter = ',', value_name = "A,B", default_value = "parse")]
    pub workloads: Vec<Workload>,
    /// Take exactly this many samples [default: until the result is tight or its time is up]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: Option<u32>,
    /// Kill a tool whose one run takes longer [default: 600; for `accepts`, and `run` without a sweep, 60 and 15 more per MB]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Kill a tool that holds more memory, such as 4GB [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<u64>,
    /// A TOML file with your own tools and corpora
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The folder that receives the results [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Take no profiles
    #[arg(long)]
    pub no_profile: bool,
    /// First install the pinned external tools, and download any public corpus that is named
    #[arg(long)]
    pub setup: bool,
}

impl MeasureArgs {
    /// The tools that were asked for, else `default`, else all. It runs `setup` if that was asked.
    pub fn select_tools(&self, default: &[&str]) -> Result<Vec<Tool>> {
        let toolbox = Toolbox::load(self.config.as_deref())?;
        let sources = setup::Sources::default();
        // Building our Python package takes a minute or two, so it waits to be asked for.
        let may_build = self.tools.iter().any(|name| name == own_package::TOOL);
        if self.setup
            && let Err(error) = setup::install(&sources)
                .and_then(|_| setup::install_own_package(&sources, may_build))
        {
            interrupt::check()?;
            say!("warning: {error:#}\nGoing on with the tools that are here.");
        }
        if self.tools.is_empty() { toolbox.usual(default) } else { toolbox.select(&self.tools) }
    }

    /// The corpora that there are. With `--setup`, it downloads the public ones among `wanted`.
    pub fn catalog_for(&self, wanted: &[PathBuf]) -> Result<Catalog> {
        let catalog = tools::catalog(self.config.as_deref())?;
        if self.setup {
            wanted.iter().try_for_each(|name| public::download(&catalog.named(name)))?;
        }
        Ok(catalog)
    }

    pub fn limits(&self) -> Limits {
        self.limits_or(600.0)
    }

    /// Like `limits`, but by default a hang on small files costs little and large ones get time.
    pub fn limits_for(&self, corpora: &[Corpus]) -> Limits {
        let largest = corpora.iter().map(|corpus| corpus.info.bytes).max().unwrap_or(0);
        self.limits_or((60.0 + 15.0 * largest as f64 / 1e6).round())
    }

    fn limits_or(&self, seconds: f64) -> Limits {
        let default = Limits::with_timeout(self.timeout.map_or(seconds, |time| time.as_secs_f64()));
        Limits { memory_bytes: self.memory_limit.unwrap_or(default.memory_bytes), ..default }
    }

    pub fn pace(&self) -> Pace {
        self.runs.map_or(Pace::Budget(Pace::DEFAULT_BUDGET_SECONDS), Pace::Runs)
    }

    pub fn out_folder(&self) -> Result<OutFolder> {
        OutFolder::claim(self.out.as_deref())
    }
}

/// Reads a positive number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse::<ByteSize>().ok().map(|size| size.as_u64());
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a size such as 500MB or 4GiB")
}
