//! Hierarchical names: what they may drive, and those that lead nowhere.

use super::FindingKind::Undeclared;
use super::notes::CheckNotes;
use crate::bits::{Logic, LogicKind};
use crate::constant::nodes;
use crate::limits;
use crate::link::{Circuit, Definition};
use bstr::BStr;
use gatebench_netlist::backend::words;
use gatebench_netlist::{Expr, ExprKind, Item};
use hashbrown::HashSet;

/// The module of global signals that FPGA simulators load beside a design.
const GLOBALS: &str = "glbl";

/// Reports the names that lead nowhere, and adds the last part of each that might drive a net.
pub fn check<'a>(
    notes: &mut CheckNotes<'_, 'a>,
    all: &[Logic<'a>],
    driven: &mut HashSet<&'a BStr>,
) {
    let (circuit, mut judged) = (notes.circuit, HashSet::new());
    for logic in all {
        let exprs: Vec<(Expr<'a>, bool)> = match (logic.kind, logic.item) {
            (LogicKind::Text, Item::Text(text)) => {
                let tokens: Vec<&BStr> = words(text.text()).collect();
                let is_member =
                    |three: &&[&BStr]| three[1] == "." && !matches!(**three[0], [b'(' | b',']);
                driven.extend(tokens.windows(3).filter(is_member).map(|three| three[2]));
                continue;
            }
            (LogicKind::Vague, Item::Assign(assign)) => {
                vec![(assign.target(), true), (assign.value(), false)]
            }
            (LogicKind::Vague, Item::Declaration(it)) => {
                it.value().map(|value| (value, false)).into_iter().collect()
            }
            (LogicKind::Vague, Item::Instance(it)) => {
                it.connections().filter_map(|pin| Some((pin.expr()?, true))).collect()
            }
            _ => continue,
        };
        for (expr, may_drive) in exprs {
            for path in nodes(expr).filter(|node| node.kind() == ExprKind::Member).filter_map(steps)
            {
                driven.extend(path.last().filter(|_| may_drive));
                if judged.insert(path.clone())
                    && let Some((length, holder)) =
                        dead_end(circuit, circuit.units[notes.unit].definition, &path)
                    && path.len() == length.max(2)
                {
                    let message = format!("leads nowhere: {holder} has no {}", path[length - 1]);
                    notes.add(Undeclared, &bstr::join(".", &path), logic.item, &message);
                }
            }
        }
    }
}

/// The names of `a[1].b.c`, without the indices.
fn steps(mut expr: Expr<'_>) -> Option<Vec<&BStr>> {
    let mut names = Vec::new();
    for _ in 0..limits::CONSTANT_DEPTH {
        let last = if expr.kind() == ExprKind::Member { expr.operands().last()? } else { expr };
        match last.kind() {
            ExprKind::Name(name) => names.push(name),
            ExprKind::Net(net) => names.push(net.name()),
            _ => {}
        }
        match expr.operands().next() {
            Some(base) => expr = base,
            None => return Some(names.into_iter().rev().collect()),
        }
    }
    None
}

/// The length of the shortest start of `path` that names nothing, and the module that lacks it.
fn dead_end<'a>(circuit: &Circuit<'a>, start: usize, path: &[&BStr]) -> Option<(usize, &'a BStr)> {
    let may_declare = |definition: &Definition<'a>, name: &BStr| {
        let mut texts = definition.texts.iter().chain(&definition.timing);
        definition.module.find_instance(name).is_some()
            || definition.module.find_net(name).is_some()
            || definition.parameters.iter().any(|parameter| parameter.name() == name)
            || definition.generating_texts().next().is_some()
            || texts.any(|text| words(text.text()).any(|word| word == name))
    };
    let mut definition = &circuit.definitions[start];
    for (step, &name) in path.iter().enumerate() {
        if let Some(instance) = definition.module.find_instance(name) {
            definition = &circuit.definitions[circuit.inside(circuit.callee(instance))?];
            continue;
        }
        // The first name is also sought above, and among the modules.
        let mut above = circuit.bottom_up.iter().skip_while(|&&index| index != start);
        let is_elsewhere = step == 0
            && (name == GLOBALS
                || name.starts_with(b"$")
                || circuit.definition_named(name).is_some()
                || !circuit.encrypted.is_empty()
                || above.any(|&index| may_declare(&circuit.definitions[index], name)));
        return (!is_elsewhere && !may_declare(definition, name))
            .then(|| (step + 1, definition.module.name()));
    }
    None
}
