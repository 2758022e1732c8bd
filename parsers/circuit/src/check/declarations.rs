//! Nets and ports that are declared twice, or not at all.

use super::FindingKind::{Duplicate, Undeclared};
use super::notes::CheckNotes;
use crate::link::HAS_DIRECTION;
use gatebench_netlist::Item;
use hashbrown::HashSet;

pub fn check(notes: &mut CheckNotes<'_, '_>) {
    let definition = notes.definition();
    let module = definition.module;
    let contents = definition.contents();
    let (stated, mut reported) = (&contents.stated, HashSet::new());
    for &repeat in &contents.repeats {
        notes.add(Duplicate, repeat.name(), Item::Declaration(repeat), "is declared twice");
    }

    let mut names = HashSet::new();
    for port in module.ports() {
        if let Some(name) = port.port_name().filter(|&name| !names.insert(name)) {
            let message = format!("is a port of {} twice", module.name());
            notes.add(Duplicate, name, Item::Module(module), &message);
        }
        for net in port.nets() {
            if stated[net.index()] & HAS_DIRECTION == 0 && reported.insert(net) {
                let message = format!("is a port of {} without a direction", module.name());
                notes.add(Undeclared, net.name(), Item::Module(module), &message);
            }
        }
    }

    if definition.directives.forbids_implicit_nets
        && module.nets().any(|net| stated[net.index()] == 0)
    {
        for item in module.items() {
            let exprs = match item {
                Item::Instance(it) => it.connections().filter_map(|pin| pin.expr()).collect(),
                Item::Assign(assign) => vec![assign.target(), assign.value()],
                Item::Declaration(declaration) => declaration.value().into_iter().collect(),
                _ => Vec::new(),
            };
            for net in exprs.into_iter().flat_map(|expr| expr.nets()) {
                if stated[net.index()] == 0 && reported.insert(net) {
                    let message = "is not declared, and `default_nettype is none";
                    notes.add(Undeclared, net.name(), item, message);
                }
            }
        }
    }
}
