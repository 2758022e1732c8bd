//! One of the two netlists, with what linking does not follow in it.

use super::Detail;
use crate::constant::nodes;
use crate::link::Circuit;
use bstr::BStr;
use gatebench_netlist::{Digest, ExprKind, Net};
use hashbrown::HashSet;
use std::cell::OnceCell;

pub struct DiffInput<'c, 'a> {
    pub circuit: &'c Circuit<'a>,
    ignored: &'c [Detail],
    /// The parts of hierarchical names. Each may stand for anything of that name, in any module.
    hierarchical_names: HashSet<&'a BStr>,
    /// By definition: whether it may be instantiated, or have its parameters set or read, where
    /// linking does not look.
    pub is_used_unseen: Vec<bool>,
    digests: OnceCell<Vec<Digest>>,
}

impl<'c, 'a> DiffInput<'c, 'a> {
    pub fn new(circuit: &'c Circuit<'a>, ignored: &'c [Detail]) -> Self {
        let hierarchical_names: HashSet<_> =
            circuit.netlist.hierarchical_names().map(BStr::new).collect();
        let is_used_unseen = used_unseen(circuit, &hierarchical_names);
        Self { circuit, ignored, hierarchical_names, is_used_unseen, digests: OnceCell::new() }
    }

    pub fn counts(&self, detail: Detail) -> bool {
        !self.ignored.contains(&detail)
    }

    /// The nets of a unit that a hierarchical name may stand for.
    pub fn far_nets(&self, unit: usize) -> impl Iterator<Item = Net<'a>> {
        let module =
            Some(self.circuit.units[unit].module).filter(|_| !self.hierarchical_names.is_empty());
        let nets = module.into_iter().flat_map(|module| module.nets());
        nets.filter(|net| self.hierarchical_names.contains(net.name()))
    }

    pub fn digest(&self, definition: usize) -> Digest {
        self.digests.get_or_init(|| self.circuit.netlist.module_digests())[definition]
    }
}

fn used_unseen<'a>(circuit: &Circuit<'a>, hierarchical_names: &HashSet<&'a BStr>) -> Vec<bool> {
    let definitions = &circuit.definitions;
    let targets = definitions.iter().flat_map(|it| &it.far_defparams).map(|it| it.target());
    let set_from_afar: HashSet<_> = targets
        .flat_map(nodes)
        .filter_map(|node| if let ExprKind::Name(name) = node.kind() { Some(name) } else { None })
        .collect();
    let endless = circuit.cycles.iter().filter_map(|&it| circuit.inside(circuit.callee(it)));
    let mut waiting: Vec<usize> = endless.collect();
    for (index, definition) in definitions.iter().enumerate() {
        let is_linked = !circuit.units_of(index).is_empty();
        let is_far = |name| hierarchical_names.contains(name) || set_from_afar.contains(name);
        if is_linked {
            let is_set = definition.parameters.iter().any(|it| is_far(it.name()));
            waiting.extend(circuit.generated_by(index).chain(is_set.then_some(index)));
        } else if hierarchical_names.contains(definition.module.name()) {
            waiting.push(index);
        }
    }
    let mut is_used_unseen = vec![false; definitions.len()];
    while let Some(index) = waiting.pop() {
        if !definitions[index].is_library_cell
            && !std::mem::replace(&mut is_used_unseen[index], true)
        {
            waiting.extend(circuit.generated_by(index).chain(definitions[index].children()));
        }
    }
    is_used_unseen
}
