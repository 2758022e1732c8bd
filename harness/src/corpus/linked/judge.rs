//! Whether what a tool wrote is the circuit that it was given.
//!
//! `diff` finds the differences. Each is then either explained by a statement that the tool declares
//! that it rewrites, or held against it. Rewritten gates and operators need no excuse if they are
//! shown to compute the same, and have none if they are shown not to.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;

use anyhow::Result;
use bstr::ByteSlice;
use gatebench_circuit::{
    Circuit, Detail, Difference, DifferenceKind, Library, Subject, Verdict, diff_ignoring,
    diff_logic,
};
use gatebench_netlist::{Item, Module, Netlist, Removal};
use gatebench_worker::protocol::Feature;
use serde::{Deserialize, Serialize};

use super::excuses::Excuses;

/// What a written netlist is held to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// What the tool may rewrite without being wrong.
    pub rewritten: BTreeSet<Feature>,
    /// The cell whose instances it was told to remove.
    pub removed_cell: Option<String>,
    /// It knew the cells by their stubs, and so may name their pins in another way.
    pub had_stubs: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Judgement {
    /// The same circuit, but for these features, in which it differs and may.
    Same { but_for: BTreeSet<Feature> },
    /// It rewrites these features, and no cell's pins are left to compare.
    NothingLeft(BTreeSet<Feature>),
    /// With the first difference.
    Differs(String),
    /// What it wrote is no netlist to us, for this reason.
    Unreadable(String),
}

pub(super) fn judge(
    mut original: Netlist,
    written: Result<Netlist>,
    files: &[OsString],
    library: &Library,
    terms: &Terms,
) -> Judgement {
    if let Some(cell) = &terms.removed_cell {
        original.remove(&Removal::default().cell(cell));
    }
    let judged = written.and_then(|written| compare([&original, &written], files, library, terms));
    judged
        .unwrap_or_else(|error| Judgement::Unreadable(error.to_string().lines().take(1).collect()))
}

fn compare(
    netlists @ [original, written]: [&Netlist; 2],
    files: &[OsString],
    library: &Library,
    terms: &Terms,
) -> Result<Judgement> {
    let [old, new] = netlists.map(|netlist| Circuit::link(netlist, library, None));
    let (old, new) = (old?, new?);
    let mut differences = diff_ignoring(&old, &new, &ignored(terms))?.differences;
    let stubs = stubs(original, written);
    differences.retain(|it| match (it.kind, it.subject) {
        (DifferenceKind::Module, _) => !(it.old.is_none() && stubs.contains(it.name.as_bytes())),
        // Every pin is where it was, and only the order or the names in the text are not.
        (DifferenceKind::Logic, Subject::Module) => false,
        _ => true,
    });
    if differences.is_empty() {
        return Ok(Judgement::Same { but_for: BTreeSet::new() });
    }
    let evaluated = BTreeSet::from([Feature::Gates, Feature::Operators]);
    let mut excuses = Excuses::new(netlists, files, &terms.rewritten | &evaluated)?;
    let is_evaluated = |excuse: &Option<Feature>| excuse.is_some_and(|it| evaluated.contains(&it));
    let mut explained = excuses.explain(&differences);
    if explained.iter().all(is_evaluated)
        && let Ok(logic) = diff_logic(&old, &new)
    {
        match logic.compared.verdict() {
            Verdict::Same => return Ok(Judgement::Same { but_for: BTreeSet::new() }),
            Verdict::Different(first) => return Ok(Judgement::Differs(in_words(first))),
            Verdict::NotShown(_) => {}
        }
    }
    if excuses.allowed != terms.rewritten {
        excuses.allowed.clone_from(&terms.rewritten);
        explained = excuses.explain(&differences);
    }
    let faults = differences.iter().zip(&explained).filter(|(_, excuse)| excuse.is_none());
    let faults: Vec<&Difference> = faults.map(|(fault, _)| fault).collect();
    let but_for: BTreeSet<Feature> = explained.into_iter().flatten().collect();
    let is_compared =
        |module: Module| module.instances().any(|it| excuses.compares(module, it, &but_for));
    Ok(match faults[..] {
        [] if original.modules().any(is_compared) => Judgement::Same { but_for },
        [] => Judgement::NothingLeft(but_for),
        [only] => Judgement::Differs(in_words(only)),
        [first, ..] => Judgement::Differs(format!(
            "{} (the first of {} differences)",
            in_words(first),
            faults.len()
        )),
    })
}

/// What no statement of its own stands for, so that the comparison itself must pass over it.
fn ignored(terms: &Terms) -> Vec<Detail> {
    let details = terms.rewritten.iter().flat_map(|feature| match feature {
        Feature::Aliases => &[Detail::AssignDirection, Detail::SupplyName][..],
        Feature::PortOrder => &[Detail::PortOrder],
        Feature::Parameters | Feature::Opaque => &[Detail::Delay],
        Feature::Macros => &[Detail::UnconnectedDrive],
        _ => &[],
    });
    details.copied().collect()
}

/// The empty modules that a tool wrote for cells that the original uses.
fn stubs<'a>(original: &Netlist, written: &'a Netlist) -> HashSet<&'a [u8]> {
    let is_empty = |module: &Module| module.items().all(|it| matches!(it, Item::Declaration(_)));
    let mut stubs: HashSet<&[u8]> = HashSet::new();
    let mut empty: HashSet<_> = written.modules().filter(is_empty).map(|it| it.name()).collect();
    for instance in original.modules().flat_map(|module| module.instances()) {
        if empty.is_empty() {
            break;
        }
        stubs.extend(empty.take(instance.cell()).map(|name| name.as_bytes()));
    }
    stubs
}

/// By its place in the original, since what the tool wrote is not kept.
fn in_words(difference: &Difference) -> String {
    let mut difference = difference.clone();
    difference.new = None;
    difference.to_string()
}
