//! Checking a tool's answer, after its clock has stopped.

use std::path::Path;

use anyhow::Result;
use gatebench_worker::backends::BACKENDS;
use gatebench_worker::protocol::{Answer, Job};

use super::pins::{self, Check};
use super::task::Task;
use crate::corpus::{Reference, describe};
use crate::store::{Counts, Depth, Workload};

/// The counts that removing a cell changes by an amount that the reference does not hold.
const UNKNOWN_AFTER_EDIT: [&str; 2] = ["connections", "nets"];

/// Compares what the tool says that it holds with the reference. The error is what is wrong.
pub fn answer(task: &Task, answer: &Answer, reference: &Reference) -> Result<Check, String> {
    let Task { tool, workload, ref site, .. } = *task;
    if tool.is_ours() && reference.disputed {
        return Err("our backends disagree on this corpus; `gatebench verify` shows where".into());
    }
    let mut expected = expected_counts(reference, workload);
    if let Some(entry) = tool.entry() {
        expected.retain(|name, _| {
            let declared = entry.counts.iter().find(|(count, _)| count.to_string() == *name);
            declared.is_some_and(|(_, when)| when.unless.is_disjoint(&reference.features))
        });
    }
    compare("reported", &answer.counts, &expected)?;
    // Another commit may define the digest differently.
    let same_digest = tool.is_ours() && site.worker.is_none() && workload != Workload::Edit;
    if same_digest && reference.digest.is_some() && answer.digest != reference.digest {
        return Err("its counts are right, but its digest differs from the reference".into());
    }
    let depth = if expected.is_empty() { Depth::None } else { Depth::Counts };
    Ok(Check { depth, link_seconds: answer.link_seconds, ..Check::default() })
}

/// Reads back the netlist that the tool wrote.
pub fn written(task: &Task, answer: &Answer, output: &Path) -> Result<Result<Check, String>> {
    let Task { tool, corpus, workload, ref site } = *task;
    let reference = corpus.reference()?;
    if !output.is_file() {
        return Ok(Err("it wrote no netlist".into()));
    }
    let judged = pins::judge(task, output)?;
    if judged.is_err() || !tool.is_ours() {
        return Ok(judged);
    }
    // Ours must also keep what is no part of the circuit, such as attributes.
    let job =
        Job { files: vec![output.to_owned()], files_from: None, ..corpus.job(BACKENDS[0].name) };
    let found = match describe(&job)? {
        Ok(found) => found,
        Err(failure) => return Ok(Err(format!("what it wrote cannot be read: {}", failure.cause))),
    };
    if site.worker.is_none() && answer.digest != Some(found.digest) {
        return Ok(Err("what it wrote differs from the netlist that it held".into()));
    }
    Ok(compare("wrote", &found.counts, &expected_counts(reference, workload)).and(judged))
}

fn expected_counts(reference: &Reference, workload: Workload) -> Counts {
    let mut counts = reference.counts.clone();
    if workload == Workload::Edit {
        counts.retain(|name, _| !UNKNOWN_AFTER_EDIT.contains(&name.as_str()));
        if let Some(instances) = counts.get_mut("instances") {
            *instances = instances.saturating_sub(reference.cell_to_remove().1);
        }
    }
    counts
}

fn compare(verb: &str, found: &Counts, expected: &Counts) -> Result<(), String> {
    expected.iter().try_for_each(|(name, expected)| match found.get(name) {
        Some(found) if found == expected => Ok(()),
        Some(found) => Err(format!("it {verb} {found} {name}; there should be {expected}")),
        None => Err(format!("it {verb} no count of {name}; there should be {expected}")),
    })
}
