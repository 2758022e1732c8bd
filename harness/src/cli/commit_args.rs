//! The options that `compare`, `track` and `bisect` share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::measure_args::{MeasureArgs, seconds, size};
use crate::regress::build::Repository;
use crate::regress::judge::{self, Benchmark, Metric, Runner, Settings, SizeSeries, Thresholds};
use crate::support::errors::UsageError;
use crate::tools::{self, Toolbox};

#[derive(clap::Args)]
#[command(
    mut_arg("tools", |arg| arg.help("Tools to measure [default: those that --config adds, else hand]")),
    mut_arg("runs", |arg| arg.help("Take at least this many pairs"))
)]
pub struct CommitArgs {
    /// The git repository whose commits are built
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub repo: PathBuf,
    /// A corpus or a netlist to read; may be repeated [default: the default corpora]
    #[arg(long, value_name = "CORPUS or FILE")]
    corpus: Vec<PathBuf>,
    /// What to judge; memory and allocations always are
    #[arg(long, value_delimiter = ',', value_name = "A,B", default_value = "time")]
    pub metric: Vec<Metric>,
    /// The size for which `--metric growth` projects the cost
    #[arg(long, value_name = "SIZE", default_value = "340MB", value_parser = target_size)]
    growth_to: u64,
    /// Leave growth out for a tool that cannot read generated netlists
    #[arg(long)]
    growth_if_readable: bool,
    /// Count instructions with valgrind, even where the CPU has counters
    #[arg(long)]
    valgrind: bool,
    #[command(flatten)]
    threshold: Threshold,
    /// How long to sample two commits [default: 40 for compare, else 15, or what the fewest pairs take]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub budget: Option<Duration>,
    #[command(flatten)]
    pub measure: MeasureArgs,
}

#[derive(clap::Args)]
pub struct Threshold {
    /// The least change that counts: of all measures, or as in `10,instructions=1` [default: 5, and 0.5 for instructions]
    #[arg(long, value_name = "PERCENT")]
    threshold: Option<Thresholds>,
}

impl Threshold {
    pub fn get(&self) -> Thresholds {
        self.threshold.clone().unwrap_or_default()
    }
}

fn target_size(text: &str) -> Result<u64, &'static str> {
    let is_enough = |bytes: &u64| *bytes >= SizeSeries::LEAST_TARGET_BYTES;
    Some(size(text)?).filter(is_enough).ok_or("expected at least 400kB")
}

/// The budget of a command that measures many commits.
pub const SHORT_BUDGET: Duration = Duration::from_secs(15);

impl CommitArgs {
    pub fn runner(&self, default_budget: Duration) -> Result<Runner> {
        let measure = &self.measure;
        let repository = Repository::open(&self.repo)?;
        let (built_in, all) = (Toolbox::load(None)?, Toolbox::load(measure.config.as_deref())?);
        let mut own = all.names();
        own.retain(|name| !built_in.names().contains(name));
        let tools = measure.select_tools(if own.is_empty() { &["hand"] } else { &own })?;
        ensure!(
            repository.root().join("harness/Cargo.toml").exists()
                || !tools.iter().any(|tool| tool.is_ours()),
            UsageError(format!(
                "{} is not gatebench's repository; describe its parser with --config",
                repository.root().display()
            ))
        );

        // Before minutes of building. Another tool may yet turn out to count for itself.
        if self.metric.contains(&Metric::Instructions) && tools.iter().any(|tool| tool.is_ours()) {
            judge::require_counter(self.valgrind)?;
        }

        let mut corpora = Vec::new();
        if !self.corpus.is_empty() || self.metric.iter().any(|&metric| metric != Metric::Growth) {
            let named = tools::catalog(measure.config.as_deref())?.select(&self.corpus)?;
            corpora.extend(named.into_iter().map(|corpus| (corpus, None)));
        }
        if self.metric.contains(&Metric::Growth) {
            judge::require_counter(true)?;
            for sizes in SizeSeries::of_each_shape(self.growth_to) {
                corpora.push((sizes.corpus(SizeSeries::LEAST_TARGET_BYTES)?, Some(sizes)));
            }
        }
        let mut subjects = Vec::new();
        for (corpus, sizes) in corpora {
            for tool in &tools {
                subjects.extend(measure.workloads.iter().map(|&workload| Benchmark {
                    tool: tool.clone(),
                    corpus: corpus.clone(),
                    workload,
                    sizes,
                }));
            }
        }
        let settings = Settings {
            subjects,
            limits: measure.limits(),
            spot_hangs: false,
            metrics: self.metric.clone(),
            growth_if_readable: self.growth_if_readable,
            force_valgrind: self.valgrind,
            thresholds: self.threshold.get(),
            budget: self.budget.unwrap_or(default_budget),
            least_pairs: measure.runs.unwrap_or(1) as usize,
            profile: !measure.no_profile,
        };
        Runner::open(repository, settings)
    }
}
