//! All the tools that there are, and choosing among them by name.

use std::collections::HashSet;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result};
use gatebench_worker::backends::{self, BACKENDS};

use super::config::{self, Config, ToolEntry};
use super::tool::{Ours, Tool, ToolKind};
use crate::support::errors::UsageError;
use crate::support::{suggest, sys};

/// Shown beside the plain rows, which use one thread as the external tools do.
const ALL_CORES: &str = "hand@all";

pub struct Toolbox {
    /// Entries of one name are alternatives: the first that is installed is the tool.
    entries: Vec<ToolEntry>,
}

impl Toolbox {
    /// The built-in tools and those in `config`, which replace built-in ones of the same name.
    pub fn load(config: Option<&Path>) -> Result<Self> {
        let mut entries = config::parse(include_str!("builtin.toml"), "builtin.toml")?.tools;
        entries.iter_mut().for_each(|entry| entry.built_in = true);
        let mut entries = resolve(entries, &[])?;
        if let Some(path) = config {
            let own = resolve(Config::load(path)?.tools, &entries)
                .with_context(|| path.display().to_string())?;
            entries.retain(|builtin| own.iter().all(|entry| entry.name != builtin.name));
            entries.extend(own);
        }
        Ok(Self { entries })
    }

    /// Our backends, then the external tools.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = BACKENDS.iter().map(|backend| backend.name).collect();
        for entry in &self.entries {
            if !names.contains(&entry.name.as_str()) {
                names.push(&entry.name);
            }
        }
        names
    }

    /// Those of `names` that are installed or not optional. With no names, all that need no request.
    pub fn usual(&self, names: &[&str]) -> Result<Vec<Tool>> {
        let mut names = names.to_vec();
        if names.is_empty() {
            names = self.names();
            names.retain(|&name| !self.entries.iter().any(|it| it.name == name && it.on_request));
            names.insert(1, ALL_CORES);
        }
        names.retain(|&name| name != ALL_CORES || sys::cores() > 1);
        let mut tools = self.select(&names)?;
        tools
            .retain(|tool| !tool.entry().is_some_and(|it| it.optional) || tool.missing().is_none());
        Ok(tools)
    }

    /// The named tools, each once. They are probed together, since each may start an interpreter.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Vec<Tool>> {
        let mut seen = HashSet::new();
        let names = names.iter().map(|name| name.as_ref().trim()).filter(|&name| seen.insert(name));
        thread::scope(|scope| {
            let probes: Vec<_> = names.map(|name| scope.spawn(|| self.get(name))).collect();
            probes.into_iter().map(|probe| probe.join().expect("a probe does not panic")).collect()
        })
    }

    pub fn get(&self, name: &str) -> Result<Tool> {
        let mut missing = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.name == name) {
            let tool = Tool::new(name, ToolKind::External(Box::new(entry.clone())))?;
            if tool.missing().is_none() {
                return Ok(tool);
            }
            missing.push(tool);
        }
        // One that is there and broken has more to tell than one that is not.
        let is_absent = |tool: &Tool| tool.missing().is_some_and(|why| why.is_absent);
        match missing.into_iter().min_by_key(is_absent) {
            Some(tool) => Ok(tool),
            None => Tool::new(name, ToolKind::Ours(self.ours(name).map_err(UsageError)?)),
        }
    }

    /// Reads `BACKEND[:CPU][@THREADS]`.
    fn ours(&self, name: &str) -> Result<Ours, String> {
        let (rest, threads) = name.split_once('@').unwrap_or((name, "1"));
        let (stem, cpu) =
            rest.split_once(':').map_or((rest, None), |(stem, cpu)| (stem, Some(cpu)));
        let Some(backend) = BACKENDS.iter().find(|backend| backend.name == stem) else {
            return Err(suggest::unknown("tool", name, &self.names()));
        };
        let threads = match (threads, threads.parse()) {
            ("all", _) => 0,
            (_, Ok(count @ 1..)) => count,
            _ => return Err(format!("in `{name}`, `@` takes a number of threads or `all`")),
        };
        let active_cpu = backends::build(stem, cpu).map_err(|why| why.to_string())?.cpu;
        if cpu.is_some() && active_cpu.is_none() {
            return Err(format!("`{stem}` has no CPU variants"));
        }
        Ok(Ours { backend: backend.name, cpu: cpu.map(str::to_owned), active_cpu, threads })
    }
}

/// Completes each entry that is `like` another: one in `entries`, or else in `known`.
fn resolve(entries: Vec<ToolEntry>, known: &[ToolEntry]) -> Result<Vec<ToolEntry>> {
    let whole = entries.iter().filter(|entry| entry.like.is_none());
    let models: Vec<ToolEntry> = whole.chain(known).cloned().collect();
    let resolve = |entry: ToolEntry| {
        let Some(like) = entry.like.clone() else { return entry.with_program() };
        let model = models.iter().find(|model| model.name == like).with_context(|| {
            let names: Vec<&str> = models.iter().map(|model| model.name.as_str()).collect();
            let unknown = suggest::unknown("tool", &like, &names);
            format!("`{}` is like another, but {unknown}", entry.name)
        })?;
        entry.completed_by(model.clone()).with_program()
    };
    entries.into_iter().map(resolve).collect()
}
