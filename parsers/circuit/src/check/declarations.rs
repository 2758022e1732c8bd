//! Nets and ports that are declared twice, or not at all.

use super::FindingKind::{Duplicate, Undeclared};
use super::notes::CheckNotes;
use crate::link::HAS_DIRECTION;
use gatebench_netlist::Item;
use hashbrown::HashSet;

pub fn check(notes: &mut CheckNotes<'_, '_>) {
    let definition = &notes.circuit.definitions[notes.circuit.units[notes.unit].definition];
    let module = definition.module;
    let contents = definition.contents();
    let (stated, mut reported) = (&contents.stated, HashSet::new());
    for &repeat in &contents.repeats {
        notes.add(Duplicate, repeat.name(), Item::Declaration(repeat), "is declared twice");
    }

    let mut names = HashSet::new();
    for port in module.ports() {
        let name = port
            .pin()
            .or(port.as_net().filter(|(_, bit)| bit.is_none()).map(|(net, _)| net.name()));
        if let Some(name) = name.filter(|&name| !names.insert(name)) {
            notes.add(
                Duplicate,
                name,
                Item::Module(module),
                format!("is a port of {} twice", module.name()),
            );
        }
        for net in port.nets() {
            if stated[net.index()] & HAS_DIRECTION == 0 && reported.insert(net) {
                let message = format!("is a port of {} without a direction", module.name());
                notes.add(Undeclared, net.name(), Item::Module(module), message);
            }
        }
    }

    if definition.directives.forbids_implicit_nets
        && module.nets().any(|net| stated[net.index()] == 0)
    {
        for item in module.items() {
            let exprs = match item {
                Item::Instance(instance) => {
                    instance.connections().filter_map(|connection| connection.expr()).collect()
                }
                Item::Assign(assign) => vec![assign.target(), assign.value()],
                Item::Declaration(declaration) => declaration.value().into_iter().collect(),
                _ => Vec::new(),
            };
            for net in exprs.into_iter().flat_map(|expr| expr.nets()) {
                if stated[net.index()] == 0 && reported.insert(net) {
                    notes.add(
                        Undeclared,
                        net.name(),
                        item,
                        "is not declared, and `default_nettype is none",
                    );
                }
            }
        }
    }
}
