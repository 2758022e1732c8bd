//! `gatebench list`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use gatebench_worker::backends;
use serde::Serialize;

use crate::corpus::{CASES, REAL};
use crate::profile::{Availability, profilers};
use crate::report::document::{Cell, Table};
use crate::report::table;
use crate::store::{BuildInfo, Machine, ToolInfo, Workload};
use crate::support::errors::UsageError;
use crate::support::output;
use crate::tools::{self, Tool, Toolbox};

/// Show the tools with their versions, the profilers, the corpora and the CPU variants
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatebench list --json --config tools.toml")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// A TOML file with your own tools and corpora
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show this CPU variant as the active one, or say why it cannot be
    #[arg(long, value_name = "VARIANT")]
    cpu: Option<String>,
}

#[derive(Serialize)]
struct Listing {
    tools: Vec<ListedTool>,
    profilers: Vec<Availability>,
    corpora: Vec<ListedCorpus>,
    cpu_variants: Vec<ListedVariant>,
    machine: Machine,
    build: BuildInfo,
}

#[derive(Serialize)]
struct ListedTool {
    #[serde(flatten)]
    info: ToolInfo,
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    workloads: Vec<Workload>,
}

#[derive(Serialize)]
struct ListedCorpus {
    name: String,
    default: bool,
    description: String,
}

#[derive(Serialize)]
struct ListedVariant {
    name: &'static str,
    supported: bool,
    active: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cpu_variants = cpu_variants(args.cpu.as_deref())?;
    let toolbox = Toolbox::load(args.config.as_deref())?;
    let catalog = tools::catalog(args.config.as_deref())?;
    let corpora = catalog.entries().iter().map(|entry| ListedCorpus {
        name: entry.name().to_owned(),
        default: entry.is_default(),
        description: entry.to_string(),
    });
    let groups = [(REAL, "all the public netlists"), (CASES, "all the language cases")];
    let groups = groups.map(|(name, description)| ListedCorpus {
        name: name.to_owned(),
        default: false,
        description: description.to_owned(),
    });
    let listing = Listing {
        machine: Machine::current(),
        build: BuildInfo::current(),
        tools: toolbox.select(&toolbox.names())?.iter().map(ListedTool::of).collect(),
        profilers: profilers()?,
        corpora: corpora.chain(groups).collect(),
        cpu_variants,
    };
    let text = if args.json { serde_json::to_string_pretty(&listing)? } else { listing.tables() };
    output::print(text + "\n")?;
    Ok(ExitCode::SUCCESS)
}

fn cpu_variants(chosen: Option<&str>) -> Result<Vec<ListedVariant>> {
    let active = backends::build("hand", chosen).map_err(UsageError::from)?.cpu;
    let listed = gatebench_hand::cpu_variants().map(|variant| ListedVariant {
        name: variant.name,
        supported: variant.supported,
        active: active == Some(variant.name),
    });
    Ok(listed.collect())
}

impl ListedTool {
    fn of(tool: &Tool) -> Self {
        let workloads = Workload::value_variants().iter().copied();
        Self {
            info: tool.info(),
            available: tool.missing().is_none(),
            cause: tool.missing().map(|failure| failure.cause.clone()),
            workloads: workloads.filter(|&workload| tool.supports(workload)).collect(),
        }
    }
}

impl Listing {
    fn tables(self) -> String {
        let yes = |flag| if flag { "yes" } else { "no" }.to_owned();
        let tools = self.tools.into_iter().map(|ListedTool { info, cause, .. }| {
            [info.name, info.builds.unwrap_or_default(), cause.or(info.version).unwrap_or_default()]
        });
        let profilers =
            self.profilers.into_iter().map(|Availability { name, purpose, missing }| {
                [name.into(), purpose.into(), missing.unwrap_or_else(|| "ready".into())]
            });
        let corpora = self.corpora.into_iter();
        let corpora = corpora.map(|corpus| [corpus.name, yes(corpus.default), corpus.description]);
        let variants = self.cpu_variants.into_iter();
        let variants = variants.map(|cpu| [cpu.name.into(), yes(cpu.supported), yes(cpu.active)]);
        [
            columns(["Tool", "Builds", "Version"], tools),
            columns(["Profiler", "For", "State"], profilers),
            columns(["Corpus", "Default", "Holds"], corpora),
            columns(["CPU variant", "Supported", "Active"], variants),
        ]
        .join("\n\n")
    }
}

fn columns(titles: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> String {
    table::plain(&Table::new(&titles, rows.map(|row| row.map(Cell::text).into()).collect()))
}
