//! One tool: what it is, whether it is here, and the command that runs it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gatebench_worker::protocol::{self, Job};

use super::command::Placeholders;
use super::config::{Profiler, ToolEntry};
use super::probe;
use crate::corpus::Corpus;
use crate::process::{Failure, Invocation};
use crate::store::{ToolInfo, Workload};
use crate::support::home::{self, Scratch};
use crate::support::sys;

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    kind: ToolKind,
    /// Its version, or why it cannot run here.
    probe: Result<Option<String>, Failure>,
}

#[derive(Clone, Debug)]
pub(super) enum ToolKind {
    Ours(Ours),
    External(Box<ToolEntry>),
}

#[derive(Clone, Debug)]
pub(super) struct Ours {
    pub backend: &'static str,
    /// The variant that was asked for. Without one, each commit's worker makes its own choice.
    pub cpu: Option<String>,
    pub active_cpu: Option<&'static str>,
    /// 0 for all cores.
    pub threads: usize,
}

/// Where a tool comes from. The default is this gatebench, in the working folder.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The absolute path of the gatebench that runs our backends.
    pub worker: Option<PathBuf>,
    /// Where a user's tool runs.
    pub folder: Option<PathBuf>,
    /// The Python environment that it runs in.
    pub venv: Option<PathBuf>,
    /// Our backends write to the null device, so what they write is not read back.
    pub discard_output: bool,
    /// The CPU variant of our backends, unless the tool's name asks for one.
    pub cpu: Option<String>,
    /// Its words go in front of the tool's, and its variables yield to the tool's.
    pub wrapper: Invocation,
}

/// One run of a tool, ready to start. Its scratch folder lasts as long as this does.
pub struct Prepared {
    pub invocation: Invocation,
    /// Where `write` and `edit` put their netlist.
    pub output: PathBuf,
    pub scratch: Scratch,
}

impl Tool {
    pub(super) fn new(name: &str, kind: ToolKind) -> Result<Self> {
        let probe = match &kind {
            ToolKind::External(entry) => probe::version(entry)?,
            ToolKind::Ours(_) => Ok(Some(env!("CARGO_PKG_VERSION").to_owned())),
        };
        Ok(Self { name: name.to_owned(), kind, probe })
    }

    /// An external tool whose entry has only this name and command.
    pub fn command(name: &str, words: &[&str]) -> Result<Self> {
        // A list of strings in JSON is one in TOML too.
        let entry = format!("name = '{name}'\ncommand = {}", serde_json::to_string(words)?);
        Self::new(name, ToolKind::External(toml::from_str(&entry)?))
    }

    pub fn is_ours(&self) -> bool {
        matches!(self.kind, ToolKind::Ours(_))
    }

    /// The backend behind one of ours.
    pub fn backend(&self) -> Option<&'static str> {
        if let ToolKind::Ours(ours) = &self.kind { Some(ours.backend) } else { None }
    }

    /// The description of an external tool.
    pub fn entry(&self) -> Option<&ToolEntry> {
        match &self.kind {
            ToolKind::Ours(_) => None,
            ToolKind::External(entry) => Some(entry),
        }
    }

    pub fn profiler(&self) -> Profiler {
        let Some(entry) = self.entry() else { return Profiler::Pprof };
        entry.profiler.unwrap_or(if entry.venv { Profiler::PySpy } else { Profiler::Perf })
    }

    pub fn supports(&self, workload: Workload) -> bool {
        self.entry().is_none_or(|entry| entry.command_for(workload).is_some())
    }

    /// What one of our backends is asked to read.
    pub fn job(&self, corpus: &Corpus) -> Option<Job> {
        let ToolKind::Ours(ours) = &self.kind else { return None };
        Some(Job { cpu: ours.cpu.clone(), threads: ours.threads, ..corpus.job(ours.backend) })
    }

    /// Why it cannot run on this machine, and how to get it.
    pub fn missing(&self) -> Option<&Failure> {
        self.probe.as_ref().err()
    }

    /// A tool that is built in a checkout need not exist in the working folder.
    pub fn missing_at(&self, site: &Site) -> Option<&Failure> {
        let in_checkout = site.folder.is_some() && self.entry().is_some_and(|entry| !entry.isolate);
        if in_checkout { None } else { self.missing() }
    }

    pub fn info(&self) -> ToolInfo {
        let version = self.probe.clone().ok().flatten();
        let info = ToolInfo { name: self.name.clone(), version, ..ToolInfo::default() };
        match &self.kind {
            ToolKind::External(entry) => ToolInfo { builds: entry.builds.clone(), ..info },
            ToolKind::Ours(ours) => ToolInfo {
                ours: true,
                builds: Some("netlist, names resolved".to_owned()),
                cpu_variant: ours.active_cpu.map(str::to_owned),
                threads: Some(if ours.threads == 0 { sys::cores() } else { ours.threads }),
                ..info
            },
        }
    }

    /// The command for one run of `workload` on `corpus`.
    pub fn prepare(&self, corpus: &Corpus, workload: Workload, site: &Site) -> Result<Prepared> {
        let words = self.entry().and_then(|entry| entry.command_for(workload));
        self.prepare_as(words, corpus, workload, site)
    }

    /// The command that has it read `corpus` and write back what it built, if it can.
    pub fn prepare_check(&self, corpus: &Corpus, site: &Site) -> Result<Option<Prepared>> {
        let words =
            self.entry().and_then(|entry| entry.check.as_deref().or(entry.write.as_deref()));
        let can = self.is_ours() || words.is_some();
        can.then(|| self.prepare_as(words, corpus, Workload::Write, site)).transpose()
    }

    fn prepare_as(
        &self,
        words: Option<&[String]>,
        corpus: &Corpus,
        workload: Workload,
        site: &Site,
    ) -> Result<Prepared> {
        let scratch = home::scratch_folder()?;
        let output = scratch.path().join("output.v");
        let cell = match workload {
            Workload::Edit => corpus.reference()?.cell_to_remove().0.to_owned(),
            Workload::Parse | Workload::Write => String::new(),
        };
        let mut invocation = if let Some(entry) = self.entry() {
            let words = words.with_context(|| format!("{} has no `{workload}`", self.name))?;
            let output = if workload == Workload::Parse { PathBuf::new() } else { output.clone() };
            let scratch = scratch.path().to_owned();
            let venv = site.venv.clone();
            let values = Placeholders { scratch, output, cell, venv, ..Placeholders::default() };
            let mut values =
                values.with_corpus(corpus, entry.isolate).with_context(home::cannot_write)?;
            if entry.needs_cells() {
                values = values
                    .with_cells(corpus.cells()?, entry.isolate)
                    .with_context(home::cannot_write)?;
            }
            values.fill(entry, words, site.folder.as_deref())?
        } else {
            let output = if site.discard_output { Path::new("/dev/null") } else { &output };
            let task = [
                protocol::flag("workload", workload.to_string()),
                protocol::flag("output", output),
                protocol::flag("cell", cell),
            ];
            let mut job = self.job(corpus).expect("it is one of ours");
            job.cpu = job.cpu.or_else(|| site.cpu.clone());
            Invocation::of_worker(site.worker.as_deref(), &job, task)
        };
        invocation.argv.splice(..0, site.wrapper.argv.iter().cloned());
        invocation.env.extend(site.wrapper.env.iter().cloned());
        invocation.watch_closely = site.wrapper.watch_closely;
        Ok(Prepared { invocation, output, scratch })
    }
}
