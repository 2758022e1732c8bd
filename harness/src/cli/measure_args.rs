//! The options that all measuring commands share.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;

use crate::store::Workload;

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
    /// Kill a tool whose one run takes longer
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    pub timeout: Duration,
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
    /// Install the pinned external tools first
    #[arg(long)]
    pub setup: bool,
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
