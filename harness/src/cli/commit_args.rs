//! The options that `compare`, `track` and `bisect` share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::measure_args::{MeasureArgs, seconds};
use crate::regress::{Repository, Settings, Subject, Workshop};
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
    repo: PathBuf,
    /// A corpus or a netlist to read; may be repeated [default: the default corpora]
    #[arg(long, value_name = "CORPUS or FILE")]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
    /// How long to sample two commits at most [default: 40 for compare, else 15]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    #[command(flatten)]
    pub measure: MeasureArgs,
}

#[derive(clap::Args)]
pub struct Threshold {
    /// The least change that counts
    #[arg(long = "threshold", value_name = "PERCENT", default_value = "5", value_parser = percent)]
    pub fraction: f64,
}

/// The budget of a command that measures many commits.
pub const SHORT_BUDGET: Duration = Duration::from_secs(15);

impl CommitArgs {
    pub fn workshop(&self, default_budget: Duration) -> Result<Workshop> {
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

        let mut subjects = Vec::new();
        for corpus in tools::catalog(measure.config.as_deref())?.select(&self.corpus)? {
            for tool in &tools {
                subjects.extend(measure.workloads.iter().map(|&workload| Subject {
                    tool: tool.clone(),
                    corpus: corpus.clone(),
                    workload,
                }));
            }
        }
        let settings = Settings {
            subjects,
            limits: measure.limits(),
            threshold: self.threshold.fraction,
            budget: self.budget.unwrap_or(default_budget),
            least_pairs: measure.runs.unwrap_or(1) as usize,
            profile: !measure.no_profile,
        };
        Workshop::open(repository, settings)
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    let positive = number.filter(|number| number.is_finite() && *number > 0.0);
    positive.map(|number| number / 100.0).ok_or("expected a positive percentage, such as 5")
}
