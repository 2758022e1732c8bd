//! The machine, the versions and the command: what someone needs to repeat a run.

use crate::report::document::{Block, Cell, Table, Tone};
use crate::store::{Machine, Results};
use crate::support::units::{bytes, seconds, several, whole};

pub const TITLE: &str = "Machine and versions";

pub fn lead(results: &Results) -> String {
    let machine = results.machine.as_ref().map_or("An unknown machine".to_owned(), hardware);
    match results.started.as_ref().and_then(|time| time.split('T').next()) {
        Some(date) => format!("{machine} · {date}"),
        None => machine,
    }
}

fn hardware(machine: &Machine) -> String {
    let cores = several(machine.cores as u64, "core");
    format!("{}, {cores}, {}", machine.cpu, bytes(machine.memory_bytes as f64))
}

pub fn warnings(results: &Results) -> Vec<Block> {
    let is_debug = results.build.as_ref().is_some_and(|build| build.profile == "debug");
    let warnings = [
        (results.rows.is_empty(), "Nothing was measured."),
        (results.unfinished, "This run was stopped early. Repeat it with --resume to finish it."),
        (
            is_debug && !results.study.untimed,
            "This is a debug build, so the times of gatebench's own backends mean little.",
        ),
    ];
    let given = warnings.into_iter().filter(|(applies, _)| *applies);
    given.map(|(_, text)| Block::Warning(text.to_owned())).collect()
}

pub fn blocks(results: &Results) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(command) = &results.command {
        blocks.extend([Block::text("To repeat this run:"), Block::Code(command.clone())]);
    }
    blocks.extend([facts(results), tools(results), corpora(results)].map(Block::Table));
    vec![Block::Detail(blocks)]
}

pub fn facts(results: &Results) -> Table {
    let (machine, build) = (results.machine.as_ref(), results.build.as_ref());
    let limits = results.limits.map(|limits| {
        let memory = bytes(limits.memory_bytes as f64);
        format!("{} and {memory} for each process", seconds(limits.timeout_seconds))
    });
    let facts = [
        ("Machine", machine.map(hardware)),
        ("System", machine.map(|machine| format!("{}, {}", machine.os, machine.arch))),
        ("gatebench", build.map(|build| format!("{}, {} build", build.version, build.profile))),
        ("Commit", build.and_then(|build| build.commit.clone())),
        ("Compiler", build.map(|build| build.compiler.clone())),
        ("Limits", limits),
        ("Started", results.started.clone()),
    ];
    let known = facts.into_iter().filter_map(|(name, fact)| Some((name, fact?)));
    let rows = known.map(|(name, fact)| vec![Cell::text(name), Cell::text(fact)]);
    Table::new(&["Setting", "Value"], rows.collect())
}

fn tools(results: &Results) -> Table {
    let text = |text: &Option<String>| Cell::text(text.as_deref().unwrap_or_default());
    let rows = results.tools.iter().map(|tool| {
        let threads = Cell::number(tool.threads.map(|threads| threads as f64), |n| n.to_string());
        let name = Cell::text(&tool.name);
        vec![name, text(&tool.version), text(&tool.cpu_variant), threads, text(&tool.builds)]
    });
    Table::new(&["Tool", "Version", "CPU variant", "Threads", "Builds"], rows.collect())
}

fn corpora(results: &Results) -> Table {
    let count = |value: Option<u64>| Cell::number(value.map(|n| n as f64), whole);
    let rows = results.corpora.iter().map(|corpus| {
        let origin = corpus.generated.as_ref().map(|generated| {
            let flat = if generated.flat { ", flat" } else { "" };
            format!("{} style{flat}, seed {}", generated.style, generated.seed)
        });
        vec![
            Cell::text(&corpus.name),
            Cell::number(corpus.bytes as f64, bytes),
            count(Some(corpus.lines)),
            count(corpus.counts.get("modules").copied()),
            count(corpus.counts.get("instances").copied()),
            Cell::text(origin.unwrap_or_default()),
            Cell::text(&corpus.hash).toned(Tone::Code),
        ]
    });
    let titles = ["Corpus", "Size", "Lines", "Modules", "Instances", "Generated", "XXH3-128"];
    Table::new(&titles, rows.collect())
}
