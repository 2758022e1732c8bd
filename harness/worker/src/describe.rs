//! What the harness needs to know of a netlist to check other tools' answers.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io;

use gatebench_netlist::{Expr, ExprKind, Item, Module, Netlist, TextKind};
use xxhash_rust::xxh3::Xxh3;

use crate::protocol::{Counts, Description, Feature, named_counts};

pub fn counts(netlist: &Netlist) -> Counts {
    let all = netlist.counts();
    named_counts([
        all.modules,
        all.ports,
        all.instances,
        all.connections,
        all.assigns,
        all.nets,
        all.opaque,
    ])
}

/// Each module with its features, but for those that only the text shows.
pub fn features(netlist: &Netlist) -> impl Iterator<Item = (Module<'_>, BTreeSet<Feature>)> {
    let mut names = HashSet::new();
    netlist.modules().map(move |module| {
        let mut features = BTreeSet::new();
        let mut note = |feature, applies: bool| features.extend(applies.then_some(feature));
        note(Feature::Duplicates, !names.insert(module.name()));
        for item in module.header_declarations().map(Item::Declaration).chain(module.items()) {
            match item {
                Item::Instance(instance) => {
                    note(Feature::Gates, instance.is_primitive());
                    note(Feature::Arrays, instance.range().is_some());
                    note(Feature::Parameters, instance.parameters().next().is_some());
                    let unusual = instance.connections().filter(|pin| pin.as_net().is_none());
                    note(Feature::Operators, unusual.filter_map(|pin| pin.expr()).any(computes));
                }
                Item::Assign(assign) => {
                    note(Feature::Operators, computes(assign.value()));
                    note(Feature::Parameters, assign.delays().next().is_some());
                }
                Item::Declaration(declaration) => match declaration.net() {
                    Some(_) => {
                        note(Feature::Operators, declaration.value().is_some_and(computes));
                        note(Feature::Arrays, declaration.dimensions().next().is_some());
                    }
                    None => note(Feature::Parameters, true),
                },
                Item::Defparam(_) => note(Feature::Parameters, true),
                Item::Text(text) => note(Feature::Opaque, text.kind() != TextKind::Directive),
                _ => {}
            }
        }
        (module, features)
    })
}

/// Whether it is more than wiring.
pub fn computes(expr: Expr) -> bool {
    match expr.kind() {
        ExprKind::Unary(_) | ExprKind::Binary(_) | ExprKind::Conditional | ExprKind::Call => true,
        ExprKind::Concatenation => expr.operands().any(computes),
        ExprKind::Replication => expr.operands().skip(1).any(computes),
        _ => expr.operands().skip(1).any(|index| index.nets().next().is_some()),
    }
}

pub fn describe(netlist: &Netlist) -> io::Result<Description> {
    let mut features: BTreeSet<Feature> = features(netlist).flat_map(|(_, found)| found).collect();
    features.remove(&Feature::Opaque);
    features.extend((netlist.counts().opaque > 0).then_some(Feature::Opaque));
    let mut cells = HashMap::new();
    for instance in netlist.modules().flat_map(|module| module.instances()) {
        if !instance.is_primitive() {
            *cells.entry(instance.cell()).or_insert(0) += 1;
        }
    }
    // Only a plain name means the same in every tool's patterns.
    let is_plain =
        |cell: &[u8]| cell.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let plain = cells.into_iter().filter(|(cell, _)| is_plain(cell));
    let commonest = plain.max_by_key(|&(cell, count)| (count, cell));
    let (mut includes, has_includes) = (Xxh3::new(), !netlist.included_files().is_empty());
    for file in netlist.included_files() {
        io::copy(&mut File::open(file)?, &mut includes)?;
    }
    Ok(Description {
        counts: counts(netlist),
        digest: netlist.digest().to_string(),
        features,
        commonest_cell: commonest.map(|(cell, count)| (cell.to_string(), count)),
        includes_hash: has_includes.then(|| format!("{:016x}", includes.digest())),
    })
}
