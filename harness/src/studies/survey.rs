//! The shape of a netlist in a few figures, to set generated corpora beside real ones.

use std::collections::HashMap;

use gatebench_netlist::{Net, Netlist};

use crate::report::document::{Cell, Table};
use crate::store::CorpusInfo;
use crate::support::units::{bytes, number, percent, whole};

const TITLES: [&str; 10] = [
    "Corpus",
    "Size",
    "Instances",
    "In largest module",
    "Bytes each",
    "Pins each",
    "Nets each",
    "Name length",
    "Escaped",
    "Top ten cells",
];

pub fn table(rows: Vec<Vec<Cell>>) -> Table {
    Table::new(&TITLES, rows)
}

pub fn row(corpus: &CorpusInfo, netlist: &Netlist) -> Vec<Cell> {
    let counts = netlist.counts();
    let share = |part: u64, all: u64| (all > 0).then(|| part as f64 / all as f64);
    let each = |amount| share(amount, counts.instances);
    let nets = || netlist.modules().flat_map(|module| module.nets());
    let name_bytes = nets().map(|net| net.name().len() as u64).sum();
    let escaped = nets().filter(is_escaped).count() as u64;
    let largest = netlist.modules().map(|module| module.instances().count() as u64).max();

    let mut uses = HashMap::new();
    for instance in netlist.modules().flat_map(|module| module.instances()) {
        *uses.entry(instance.cell()).or_insert(0) += 1;
    }
    let mut uses: Vec<u64> = uses.into_values().collect();
    uses.sort_unstable();
    vec![
        Cell::text(&corpus.name),
        Cell::number(corpus.bytes as f64, bytes),
        Cell::number(counts.instances as f64, whole),
        Cell::number(largest.map(|instances| instances as f64), whole),
        Cell::number(each(corpus.bytes), number),
        Cell::number(each(counts.connections), number),
        Cell::number(each(counts.nets), number),
        Cell::number(share(name_bytes, counts.nets), number),
        Cell::number(share(escaped, counts.nets), percent),
        Cell::number(each(uses.iter().rev().take(10).sum()), percent),
    ]
}

fn is_escaped(net: &Net) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
    net.name().first().is_some_and(u8::is_ascii_digit) || !net.name().iter().all(is_plain)
}
