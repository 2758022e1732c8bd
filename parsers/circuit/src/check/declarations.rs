//! Nets and ports that are declared twice, or not at all.

use super::FindingKind::{Duplicate, Undeclared};
use super::Notes;
use crate::bits::declarations;
use gatebench_netlist::{DeclarationKind, Item};
use hashbrown::HashSet;

const HAS_TYPE: u8 = 1;
const HAS_DIRECTION: u8 = 2;
const IS_REPORTED: u8 = 4;

pub fn check(notes: &mut Notes<'_, '_>) {
    let definition = &notes.circuit.definitions[notes.circuit.units[notes.unit].definition];
    let module = definition.module;
    let mut stated = vec![0u8; module.net_bound()];
    declarations(module).for_each(|declaration| {
        let Some(net) = declaration.net() else { return };
        // Tools write `output wire y; wire y;`, and readers take it, so a port's own type is not counted.
        let states =
            if declaration.kind() == DeclarationKind::Net { HAS_TYPE } else { HAS_DIRECTION };
        if stated[net.index()] & states != 0 {
            notes.add(Duplicate, net.name(), Item::Declaration(declaration), "is declared twice");
        }
        stated[net.index()] |= states;
    });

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
            if stated[net.index()] & (HAS_DIRECTION | IS_REPORTED) == 0 {
                let message = format!("is a port of {} without a direction", module.name());
                notes.add(Undeclared, net.name(), Item::Module(module), message);
                stated[net.index()] |= IS_REPORTED;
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
                if stated[net.index()] == 0 {
                    notes.add(
                        Undeclared,
                        net.name(),
                        item,
                        "is not declared, and `default_nettype is none",
                    );
                    stated[net.index()] = IS_REPORTED;
                }
            }
        }
    }
}
