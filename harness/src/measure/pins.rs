//! Checking pin by pin: a tool writes back what it built, and `diff` judges that.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use gatebench_worker::protocol::Feature;

use super::task::Task;
use crate::corpus::{Judgement, Terms};
use crate::process::Failure;
use crate::store::{Depth, Workload};

/// How far an answer was found right.
#[derive(Clone, Debug, Default)]
pub struct Check {
    pub depth: Depth,
    /// What the check of pins left out, or why there was none.
    pub note: Option<String>,
    /// What the tool rewrote, as it may, and the check of pins therefore left out.
    pub excused: BTreeSet<Feature>,
    /// Why the command that writes back gave no netlist.
    pub failure: Option<Failure>,
    pub link_seconds: Option<f64>,
}

impl Check {
    pub fn skipped(why: impl Into<String>) -> Self {
        Self { note: Some(why.into()), ..Self::default() }
    }

    pub fn failed(failure: Failure) -> Self {
        let note = format!("it could not write back: {}", failure.cause);
        Self { failure: Some(failure), ..Self::skipped(note) }
    }

    /// Whether it shows all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.depth > other.depth
            || self.depth == other.depth && self.excused.is_subset(&other.excused)
    }

    /// Both checks together.
    pub fn and(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            note: self.note.or(other.note),
            excused: &self.excused | &other.excused,
            failure: self.failure.or(other.failure),
            link_seconds: self.link_seconds.or(other.link_seconds),
        }
    }
}

/// How far the netlist that a tool wrote was found right, or else what is wrong with it.
pub fn judge(task: &Task, written: &Path) -> Result<Result<Check, String>> {
    let Task { tool, corpus, workload, .. } = *task;
    let reference = corpus.reference()?;
    if reference.digest.is_none() {
        return Ok(Ok(Check::skipped("our backends give no netlist to compare it with")));
    }
    let declared = tool.entry().and_then(|entry| entry.pins.as_ref());
    let rewritten = declared.map(|pins| pins.unless.clone()).unwrap_or_default();
    let present = &rewritten & &reference.features;
    let terms = Terms {
        rewritten,
        removed_cell: (workload == Workload::Edit).then(|| reference.cell_to_remove().0.to_owned()),
        had_stubs: tool.entry().is_some_and(|entry| entry.needs_cells()),
    };
    // What a tool makes of these may be no netlist at all.
    let untraceable = &present & &[Feature::Opaque, Feature::Macros, Feature::Pragmas].into();
    let rewrites = |features| format!("it does not keep {} as they are", listed(features));
    Ok(Ok(match corpus.judge(written, terms)? {
        Judgement::Same { but_for } => {
            let note = (!but_for.is_empty()).then(|| rewrites(&but_for));
            Check { depth: Depth::Pins, note, excused: but_for, ..Check::default() }
        }
        Judgement::NothingLeft(features) => Check::skipped(rewrites(&features)),
        Judgement::Unreadable(_) if !untraceable.is_empty() => {
            Check::skipped(format!("{}, and what it wrote cannot be read", rewrites(&untraceable)))
        }
        Judgement::Differs(difference) => {
            return Ok(Err(format!("it holds another circuit: {difference}")));
        }
        Judgement::Unreadable(why) => {
            return Ok(Err(format!("what it wrote cannot be read: {why}")));
        }
    }))
}

fn listed(features: &BTreeSet<Feature>) -> String {
    let words = features.iter().map(|feature| match feature {
        Feature::Gates => "gates",
        Feature::Operators => "operators",
        Feature::Parameters => "parameters",
        Feature::Arrays => "arrays",
        Feature::Opaque => "behavioural items",
        Feature::Duplicates => "repeated modules",
        Feature::Macros => "macros",
        Feature::Pragmas => "translate_off comments",
        Feature::Aliases => "aliases",
        Feature::PortOrder => "port orders",
    });
    words.collect::<Vec<_>>().join(" and ")
}
