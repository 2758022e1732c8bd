//! `gatebench profile`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use gatebench_worker::backends::BACKENDS;

use super::measure_args::{seconds, size};
use super::parse_args::ParseArgs;
use crate::corpus::Corpus;
use crate::profile::{self, ProfileDifference, ProfileSide, Recording, Request, View};
use crate::report::content::{profiles, spots};
use crate::report::document::Block;
use crate::report::table;
use crate::store::{Limits, ProfileRecord};
use crate::support::errors::UsageError;
use crate::support::output;
use crate::support::terminal::{printable, say};
use crate::tools::{self, Site, Tool, Toolbox};

/// After this long, no further profiles are taken to check a difference.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Show where one tool spends its time or its memory
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gatebench profile chip.v --tool hand --out profiles\n  \
                        gatebench profile chip.v --tool hand --lines\n  \
                        gatebench profile chip.v --tool yosys --heap\n  \
                        gatebench profile dc-small --tool hand:avx2 --against hand:scalar --out profiles")]
#[command(
    mut_arg("files", |arg| arg.help("The files of one design, or the name of a corpus")),
    mut_arg("threads", |arg| arg.help("The most threads to use [default: 1]"))
)]
pub struct Args {
    /// The tool to profile; `hand:avx2` names a CPU variant, `hand@4` a thread count [default: hand]
    #[arg(long, value_name = "NAME", conflicts_with = "backend")]
    tool: Option<String>,
    /// The folder that receives the flamegraph, the folded stacks and the pprof protobuf
    #[arg(long, value_name = "DIR", default_value = "reports/profiles")]
    out: PathBuf,
    /// Also draw what differs from another tool, or from an earlier profile
    #[arg(long, value_name = "TOOL or FILE.folded")]
    against: Option<String>,
    /// Show inlined functions as frames, and list the hottest source lines
    #[arg(long)]
    lines: bool,
    /// Weigh the bytes that are live at the peak, by the stack that allocated them
    #[arg(long)]
    heap: bool,
    /// Time every call of a Python tool with cProfile, which gives a table and no files
    #[arg(long, conflicts_with_all = ["against", "lines", "heap"])]
    cprofile: bool,
    /// Kill a tool whose one run takes longer
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    /// Kill a tool that holds more memory, such as 4GB [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// A TOML file with your own tools and corpora
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    parse: ParseArgs,
}

impl Args {
    fn view(&self) -> View {
        View { heap: self.heap, lines: self.lines }
    }

    /// `--backend hand --cpu avx2 --threads 2` is the tool `hand:avx2@2`.
    fn tool_name(&self) -> Result<String> {
        let name = self.tool.as_ref().unwrap_or(&self.parse.backend);
        let mut variant = self.parse.cpu.as_ref().map(|cpu| format!(":{cpu}")).unwrap_or_default();
        if self.parse.threads() > 0 {
            variant += &format!("@{}", self.parse.threads());
        }
        ensure!(
            variant.is_empty() || BACKENDS.iter().any(|backend| backend.name == name),
            UsageError(format!("--cpu and --threads go with a backend's plain name, not `{name}`"))
        );
        Ok(format!("{name}{variant}"))
    }

    fn corpus(&self) -> Result<Corpus> {
        let design = self.parse.design()?;
        let (files, options) = (design.files, design.options);
        let mut corpus = if let [only] = &files[..] {
            tools::catalog(self.config.as_deref())?.get(only)?
        } else {
            Corpus::from_files(&files[0].file_name().unwrap_or_default().to_string_lossy(), &files)?
        };
        corpus.preprocess_with(&options.defines, &options.include_dirs)?;
        // Checked apart from the profile, so that it means the same for every tool.
        if options.strict {
            corpus.read(&*self.parse.backend(&self.parse.backend)?, options)?;
        }
        Ok(corpus)
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let toolbox = Toolbox::load(args.config.as_deref())?;
    let tool = toolbox.get(&args.tool_name()?)?;
    let corpus = args.corpus()?;
    let mut limits = Limits::with_timeout(args.timeout.as_secs_f64());
    limits.memory_bytes = args.memory_limit.unwrap_or(limits.memory_bytes);
    let view = args.view();
    let take = |tool: &Tool| {
        say!("Profiling {} on {}", tool.name, corpus.info.name);
        let site = Site::default();
        let request = Request::new(tool, &corpus, &site, &limits, &args.out);
        let (record, recording) = match args.cprofile {
            true => (profile::take_cprofile(&request)?, None),
            false => profile::take_view(&request, view)?,
        };
        match record.missing {
            Some(why) => bail!("no profile of {}: {why}", tool.name),
            None => Ok((record, recording)),
        }
    };
    let side = |record: &ProfileRecord| {
        ProfileSide::load(
            &record.tool,
            &args.out.join(record.folded.as_deref().unwrap_or_default()),
        )
    };

    // This comes first, because the new profile may replace the very file.
    let start = Instant::now();
    let (before, other_tool) = match args.against.as_deref() {
        Some(file)
            if file.ends_with(".folded") || (file.contains('/') && Path::new(file).is_file()) =>
        {
            (Some(earlier_profile(Path::new(file), view)?), None)
        }
        Some(name) => {
            let other = toolbox.get(name)?;
            (Some(side(&take(&other)?.0)?), Some(other))
        }
        None => (None, None),
    };
    let (mut record, mut recording) = take(&tool)?;
    let mut difference = None;
    if let Some(mut before) = before {
        let mut after = side(&record)?;
        while after.needs_another_take(&before) && start.elapsed() < TIME_LIMIT {
            say!("Checking that the difference repeats");
            if let Some(other) = &other_tool {
                before.add(side(&take(other)?.0)?);
            }
            (record, recording) = take(&tool)?;
            after.add(side(&record)?);
        }
        difference = Some(profile::difference(&before, &after, &args.out, "")?);
    }
    present(&record, recording.as_ref(), difference.as_ref(), &args, tool.is_ours())?;
    Ok(ExitCode::SUCCESS)
}

/// Prints the tables, and names the files.
fn present(
    record: &ProfileRecord,
    recording: Option<&Recording>,
    difference: Option<&ProfileDifference>,
    args: &Args,
    is_ours: bool,
) -> Result<()> {
    let view = args.view();
    output::print(hottest(record, recording, view))?;
    if let Some(recording) = recording.filter(|_| view.lines) {
        let (blocks, warnings) =
            spots::lines(recording, &profile::source_lines(recording), is_ours);
        output::print(table::plain_blocks(&blocks))?;
        warnings.iter().for_each(|warning| say!("warning: {}", printable(warning)));
    }
    let mut files: Vec<&String> =
        [&record.svg, &record.folded, &record.protobuf].into_iter().flatten().collect();
    if let Some(difference) = difference {
        if !difference.timed && !view.heap {
            say!(
                "warning: the earlier profile has no .scale.json beside it, so only shares are compared"
            );
        }
        let unit = if view.heap {
            "the bytes that they hold at the peak"
        } else {
            "their own time per parse"
        };
        let mut blocks = vec![profiles::growth(difference)];
        if matches!(blocks[0], Block::Table(_)) {
            blocks.insert(0, Block::Text(format!("Functions that grew, in {unit}")));
        }
        output::print(table::plain_blocks(&blocks))?;
        files.extend([&difference.after_svg, &difference.before_svg]);
    }
    for file in files {
        say!("Wrote {}", args.out.join(file).display());
    }
    Ok(())
}

/// Stacks of another kind would differ everywhere.
fn earlier_profile(file: &Path, view: View) -> Result<ProfileSide> {
    let side = ProfileSide::load(&file.file_stem().unwrap_or_default().to_string_lossy(), file)?;
    let earlier = side.view().unwrap_or(view);
    for (flag, then, now) in
        [("--heap", earlier.heap, view.heap), ("--lines", earlier.lines, view.lines)]
    {
        let (with, cure) = if then { ("with", "add") } else { ("without", "leave out") };
        ensure!(
            then == now,
            UsageError(format!("{} was taken {with} {flag}; {cure} {flag}", file.display()))
        );
    }
    Ok(side)
}

fn hottest(record: &ProfileRecord, recording: Option<&Recording>, view: View) -> String {
    let (summary, table) = match recording.and_then(|heap| Some((heap, heap.heap_summary()?))) {
        Some((heap, summary)) => (summary, spots::sites(heap, view.lines)),
        None => (record.summary(), profiles::hottest(record, usize::MAX)),
    };
    let title = format!("{} on {}, by {summary}", record.tool, record.corpus);
    format!("{}\n\n{}\n", printable(&title), table::plain(&table))
}
