//! Several runs as one set of results for each machine.

use super::ranking::distinct;
use crate::store::{Results, Status, ToolInfo};

/// Samples are pooled only where the machine, the tool's version and the corpus's text and options
/// are all the same. Tools and corpora that share no more than a name get different ones.
pub fn by_machine(runs: Vec<Results>) -> Vec<Results> {
    let mut groups: Vec<Vec<Results>> = Vec::new();
    for run in runs {
        let key = |run: &Results| Some(run.machine.as_ref()?.key.clone()).filter(|k| !k.is_empty());
        match groups.iter_mut().find(|group| key(&run).is_some() && key(&group[0]) == key(&run)) {
            // The same run, given twice, is no more evidence.
            Some(group) if group.iter().any(|other| other.rows == run.rows) => {}
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    let merge = |group: Vec<Results>| group.iter().map(|run| renamed(run, &group)).reduce(absorb);
    groups.into_iter().filter_map(merge).collect()
}

/// All that makes a tool's times its own. `None` for a tool that was not there.
fn identity(run: &Results, name: &str) -> Option<(ToolInfo, Option<crate::store::BuildInfo>)> {
    let ran = run.rows.iter().any(|row| row.tool == name && row.status != Status::Unavailable);
    let tool = run.tool(name).filter(|_| ran)?;
    Some((tool.clone(), run.build.clone().filter(|_| tool.ours)))
}

/// `name (2)` if `own` is the second of several things of that name.
fn numbered<T: PartialEq>(name: &mut String, own: Option<T>, all: impl Iterator<Item = T>) {
    let all = distinct(all);
    if let Some(index) = all.iter().position(|other| Some(other) == own.as_ref())
        && all.len() > 1
    {
        *name = format!("{name} ({})", index + 1);
    }
}

fn renamed(run: &Results, group: &[Results]) -> Results {
    let rename_tool = |name: &mut String| {
        let old = name.clone();
        numbered(name, identity(run, &old), group.iter().filter_map(|run| identity(run, &old)));
    };
    let rename_corpus = |name: &mut String| {
        let old = name.clone();
        let hash = |run: &Results| {
            let corpus = run.corpus(&old)?.clone();
            Some((corpus.hash, corpus.options_hash, corpus.includes_hash, corpus.liberty_hash))
        };
        numbered(name, hash(run), group.iter().filter_map(hash));
    };
    let mut new = run.clone();
    for tool in &mut new.tools {
        // The merged results have one build, so each backend carries its own.
        let commit = run.build.as_ref().and_then(|build| build.commit.as_ref());
        if let Some(commit) = commit.filter(|_| tool.ours && group.len() > 1) {
            tool.version = Some(format!("commit {commit}"));
        }
        rename_tool(&mut tool.name);
    }
    new.corpora.iter_mut().for_each(|corpus| rename_corpus(&mut corpus.name));
    new.study.corpus_names().for_each(rename_corpus);
    let rows = new.rows.iter_mut().map(|row| (&mut row.tool, &mut row.corpus));
    let profiles = new.profiles.iter_mut().map(|profile| (&mut profile.tool, &mut profile.corpus));
    for (tool, corpus) in rows.chain(profiles) {
        rename_tool(tool);
        rename_corpus(corpus);
    }
    new.study.skipped.iter_mut().for_each(|skipped| rename_tool(&mut skipped.tool));
    new
}

fn absorb(mut merged: Results, run: Results) -> Results {
    merged.unfinished |= run.unfinished;
    let commands = merged.command.iter().chain(&run.command).flat_map(|lines| lines.lines());
    merged.command = Some(distinct(commands).join("\n")).filter(|lines| !lines.is_empty());
    merged.build = merged.build.filter(|build| Some(build) == run.build.as_ref());
    merged.limits = merged.limits.filter(|limits| Some(*limits) == run.limits);
    for tool in run.tools {
        match merged.tools.iter_mut().find(|known| known.name == tool.name) {
            Some(known) => known.version = known.version.take().or(tool.version),
            None => merged.tools.push(tool),
        }
    }
    for corpus in run.corpora {
        if merged.corpus(&corpus.name).is_none() {
            merged.corpora.push(corpus);
        }
    }
    for row in run.rows {
        match merged.rows.iter_mut().find(|known| known.key() == row.key()) {
            Some(known) if known.status == Status::Ok && row.status == Status::Ok => {
                known.checked = known.checked.min(row.checked);
                known.check_note = known.check_note.take().or(row.check_note);
                known.unverified |= row.unverified;
                known.from_write |= row.from_write;
                known.samples.extend(row.samples);
            }
            Some(known) if weight(row.status) > weight(known.status) => *known = row,
            Some(_) => {}
            None => merged.rows.push(row),
        }
    }
    merged.profiles.extend(run.profiles);
    merged.study.untimed &= run.study.untimed;
    merged.study.sweep.extend(run.study.sweep);
    merged.study.skipped.extend(run.study.skipped);
    merged.study.reproduction = merged.study.reproduction.or(run.study.reproduction);
    merged
}

/// Which status stands when runs differ. A limit belongs to its run, but a fault to the tool.
fn weight(status: Status) -> u8 {
    match status {
        Status::Unavailable => 0,
        Status::Timeout | Status::MemoryLimit => 1,
        Status::Ok => 2,
        Status::Refused | Status::Crashed => 3,
        Status::Wrong => 4,
    }
}
