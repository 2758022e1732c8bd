//! What the harness needs to know of a netlist to check other tools' answers.

use std::collections::{BTreeSet, HashMap, HashSet};

use gatebench_netlist::Netlist;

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

pub fn describe(netlist: &Netlist) -> Description {
    let mut features = BTreeSet::new();
    features.extend((netlist.counts().opaque > 0).then_some(Feature::Opaque));
    let mut modules = HashSet::new();
    let mut cells = HashMap::new();
    for module in netlist.modules() {
        features.extend((!modules.insert(module.name())).then_some(Feature::Duplicates));
        for instance in module.instances() {
            features.extend(instance.range().map(|_| Feature::Arrays));
            if instance.is_primitive() {
                features.insert(Feature::Gates);
            } else {
                *cells.entry(instance.cell()).or_insert(0) += 1;
            }
        }
    }
    // Only a plain name means the same in every tool's patterns.
    let is_plain =
        |cell: &[u8]| cell.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let plain = cells.into_iter().filter(|(cell, _)| is_plain(cell));
    let commonest = plain.max_by_key(|&(cell, count)| (count, cell));
    Description {
        counts: counts(netlist),
        digest: netlist.digest().to_string(),
        features,
        commonest_cell: commonest.map(|(cell, count)| (cell.to_string(), count)),
    }
}
