//! Finds the rails of a flattened design, and drops what touches nothing else.

use super::flat::{Action, Flat, Node, Part, PartKind, PartPin, PinNames, Role};
use crate::bits::{Classes, FIRST_NET_BIT};
use crate::link::Callee;
use gatebench_netlist::Instance;

impl Flat<'_, '_> {
    /// The nodes that `assign`s join. The root of each class is the one that the others read.
    pub fn aliases(&self) -> Classes {
        let mut classes = Classes::default();
        for node in self.nodes().filter(|&node| self.op(node).action == Action::Assign) {
            let source = self.inputs_of(node)[0];
            if source >= FIRST_NET_BIT {
                classes.join(node, source);
            }
        }
        classes.settle();
        classes
    }

    pub fn is_power(&self, point: &PartPin) -> bool {
        point.may_be_power && self.rails[point.node as usize] != 0
    }

    pub fn drop_power(&mut self, aliases: &Classes, pins: &PinNames<'_>) {
        let rails = &mut self.rails;
        aliases.joined().for_each(|(node, root)| rails[root as usize] |= rails[node as usize]);
        aliases.joined().for_each(|(node, root)| rails[node as usize] = rails[root as usize]);
        let mut parts = std::mem::take(&mut self.parts);
        parts.retain(|part| {
            // The inputs of a diode lead nowhere.
            let is_sink =
                || match self.instance(part.origin).map(|it| self.circuit.binding(it).callee) {
                    Some(Callee::Liberty(cell)) => !cell.has_output(),
                    Some(Callee::Module(index)) => !self.circuit.interface(index).has_output(),
                    _ => false,
                };
            let leads_nowhere = |it| self.is_power(it) || it.role == Role::Reads && is_sink();
            let is_idle =
                part.kind == PartKind::Cell && self.points_of(part).iter().all(leads_nowhere);
            let is_known = |cell| self.circuit.cell(cell).is_some_and(|cell| cell.has_output());
            let is_filler =
                is_idle && (part.index == 0 || !self.cell(part.origin).is_some_and(is_known));
            self.counts.fillers += u64::from(is_filler);
            !is_idle
        });
        self.parts = parts;
        self.keep_tied_inputs(pins);
    }

    /// A pin on a rail may be a signal input that is tied off. Unless it is a pin that a Liberty cell
    /// lacks, only its name can show that it takes power.
    fn keep_tied_inputs(&mut self, pins: &PinNames<'_>) {
        let known = self.circuit.library.power_pin_names();
        let is_power_name: Vec<bool> =
            pins.names.iter().map(|it| known.contains(&it.to_ascii_lowercase())).collect();
        for part in &self.parts {
            for at in part.points.clone().map(|at| at as usize) {
                let point = self.points[at];
                let is_described = |it: Instance<'_>| {
                    self.circuit.library.cell(it.cell()).is_some() && !it.is_positional()
                };
                if self.is_power(&point)
                    && !is_power_name[point.pin as usize]
                    && !self.instance(part.origin).is_some_and(is_described)
                {
                    self.points[at] = PartPin { role: Role::Reads, may_be_power: false, ..point };
                }
            }
        }
    }

    /// For the root of each class: whether anything but a power pin, or a port that leads in, is on it.
    pub fn signal_nets(&self, aliases: &Classes) -> Vec<bool> {
        let mut is_signal = vec![false; self.drivers.len()];
        let mut mark = |node| is_signal[aliases.root(node) as usize] = true;
        let is_wire =
            |&node: &Node| matches!(self.op(node).action, Action::Assign | Action::Floating);
        for node in self.nodes().filter(|node| !is_wire(node)) {
            self.inputs_of(node).iter().copied().chain([node]).for_each(&mut mark);
        }
        for part in &self.parts {
            let counts = |it: &&PartPin| {
                !self.is_power(it) && (part.kind != PartKind::Port || it.role == Role::Watches)
            };
            self.points_of(part).iter().filter(counts).for_each(|point| mark(point.node));
        }
        is_signal
    }

    pub fn is_on_rails(&self, port: &Part) -> bool {
        let is_rail = |it: &PartPin| self.rails[it.node as usize] != 0 && it.role != Role::Watches;
        self.points_of(port).iter().all(is_rail)
    }
}
