//! Whether what a tool wrote is the circuit that it was given.
//!
//! `diff` finds the differences. Each is then either explained by something that the tool is known to
//! rewrite, or held against it.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use bstr::ByteSlice;
use gatebench_circuit::{Circuit, Detail, Difference, DifferenceKind, Library, diff_ignoring};
use gatebench_netlist::{BStr, Instance, Item, Netlist, Removal, TextKind};
use gatebench_worker::features;
use gatebench_worker::protocol::Feature;
use serde::{Deserialize, Serialize};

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
    library: &Library,
    terms: &Terms,
) -> Judgement {
    if let Some(cell) = &terms.removed_cell {
        original.remove(&Removal::default().cell(cell));
    }
    let judged = written.and_then(|written| compare(&original, &written, library, terms));
    judged
        .unwrap_or_else(|error| Judgement::Unreadable(error.to_string().lines().take(1).collect()))
}

fn compare(
    original: &Netlist,
    written: &Netlist,
    library: &Library,
    terms: &Terms,
) -> Result<Judgement> {
    let link = |netlist| Circuit::link(netlist, library, None);
    let differences = diff_ignoring(&link(original)?, &link(written)?, Detail::ALL)?.differences;
    if differences.is_empty() {
        return Ok(Judgement::Same { but_for: BTreeSet::new() });
    }
    let leeway = Leeway::new(original, written, &terms.rewritten);
    let (mut but_for, mut passed_over, mut faults) = (BTreeSet::new(), HashSet::new(), Vec::new());
    for difference in &differences {
        let module: &BStr = difference.module.as_ref();
        if let Some(feature) = leeway.of_detail(difference) {
            but_for.insert(feature);
        } else if let Some(feature) = leeway.of_module(module) {
            but_for.insert(feature);
            passed_over.insert(module);
        } else {
            faults.push(difference);
        }
    }
    let compared = original.modules().filter(|module| !passed_over.contains(module.name()));
    let has_pins = |cell: Instance| {
        !cell.is_primitive() && cell.range().is_none() && cell.connections().len() > 0
    };
    Ok(match faults[..] {
        [] if compared.flat_map(|module| module.instances()).any(has_pins) => {
            Judgement::Same { but_for }
        }
        [] => Judgement::NothingLeft(but_for),
        [only] => Judgement::Differs(in_words(only)),
        [first, ..] => Judgement::Differs(format!(
            "{} (the first of {} differences)",
            in_words(first),
            faults.len()
        )),
    })
}

/// By its place in the original, since what the tool wrote is not kept.
fn in_words(difference: &Difference) -> String {
    let mut difference = difference.clone();
    difference.new = None;
    difference.to_string()
}

/// Where the original has something that the tool may rewrite.
#[derive(Default)]
struct Leeway<'a> {
    /// The features of each module that the tool rewrites.
    modules: HashMap<&'a BStr, BTreeSet<Feature>>,
    /// The named gates of both sides, by module and name.
    gates: HashSet<(&'a BStr, &'a BStr)>,
    /// The arrays of instances, by module and name.
    arrays: HashSet<(&'a BStr, &'a BStr)>,
    /// The modules with an array of nets, which may become anything.
    with_net_arrays: HashSet<&'a BStr>,
    /// The modules with a gate that may become an `assign`, which joins two nets.
    buffered: HashSet<&'a BStr>,
    /// The instances with parameters, for each of which a tool may make a module of its own.
    specialised: HashSet<(&'a BStr, &'a BStr)>,
    /// What explains a module or a primitive that the original does not have as a module.
    of_strangers: Option<Feature>,
}

impl<'a> Leeway<'a> {
    fn new(original: &'a Netlist, written: &'a Netlist, rewritten: &BTreeSet<Feature>) -> Self {
        let mut leeway = Self::default();
        for (module, found) in features(original) {
            leeway.modules.entry(module.name()).or_default().extend(&found & rewritten);
            let arrays = module.instances().filter(|cell| cell.range().is_some());
            leeway.arrays.extend(arrays.map(|array| (module.name(), array.name())));
            let is_array =
                |item| matches!(item, Item::Declaration(net) if net.dimensions().next().is_some());
            leeway.with_net_arrays.extend(module.items().any(is_array).then_some(module.name()));
            let specialised = module.instances().filter(|cell| cell.parameters().next().is_some());
            leeway.specialised.extend(specialised.map(|cell| (module.name(), cell.name())));
        }
        let is_code = |item| matches!(item, Item::Text(text) if text.kind() != TextKind::Directive);
        let causes = [
            original.items().any(is_code).then_some(Feature::Opaque),
            (!leeway.specialised.is_empty()).then_some(Feature::Parameters),
        ];
        leeway.of_strangers = causes.into_iter().flatten().find(|it| rewritten.contains(it));
        for module in original.modules().chain(written.modules()) {
            for gate in module.instances().filter(|instance| instance.is_primitive()) {
                leeway.gates.insert((module.name(), gate.name()));
                let passes_on = gate.connections().len() == 2
                    && [&b"and"[..], b"or", b"xor", b"tran"].contains(&&**gate.cell());
                leeway
                    .buffered
                    .extend((gate.cell() == "buf" || passes_on).then_some(module.name()));
            }
        }
        leeway
    }

    /// The feature that explains this one difference, and leaves the rest of its module comparable.
    fn of_detail(&self, difference: &Difference) -> Option<Feature> {
        let (module, name) = (difference.module.as_ref(), difference.name.as_ref());
        let candidates: &[Feature] = match difference.kind {
            _ if self.is_of_array(module, name) => &[Feature::Arrays],
            DifferenceKind::Parameter => &[Feature::Parameters],
            DifferenceKind::Cell if self.specialised.contains(&(module, name)) => {
                &[Feature::Parameters]
            }
            DifferenceKind::Logic => &[Feature::Gates, Feature::Operators, Feature::Opaque],
            DifferenceKind::Instance if self.gates.contains(&(module, name)) => {
                &[Feature::Gates, Feature::Operators]
            }
            _ => &[],
        };
        let found = self.modules.get(module)?;
        candidates.iter().copied().find(|feature| found.contains(feature))
    }

    /// Whether it names an array of instances, one of its elements, or a pin of one.
    fn is_of_array(&self, module: &BStr, name: &BStr) -> bool {
        let ends = name.find_iter("[").chain([name.len()]);
        ends.map(|end| name[..end].as_bstr()).any(|stem| self.arrays.contains(&(module, stem)))
    }

    /// The feature for which a whole module cannot be compared.
    fn of_module(&self, module: &BStr) -> Option<Feature> {
        let Some(found) = self.modules.get(module) else {
            return self.of_strangers;
        };
        let buffers = self.buffered.contains(module).then_some(Feature::Gates);
        let arrays = self.with_net_arrays.contains(module).then_some(Feature::Arrays);
        [Feature::Opaque, Feature::Duplicates]
            .into_iter()
            .chain(arrays)
            .chain(buffers)
            .find(|feature| found.contains(feature))
    }
}
