//! Walks down the hierarchy, and turns ports, `assign`s, expressions and kept text into nodes and parts.

use super::flat::*;
use super::flattener::{Flattener, within_limit};
use super::operators::{Grain, Operators};
use super::values::{FLOATS, Values, WEAK};
use crate::bits::{
    Bit, Classes, FIRST_NET_BIT, Gates, Logic, LogicKind, OPEN, Pins, Wiring, entry,
};
use crate::error::Result;
use crate::link::{Circuit, Gap, Key, is_variable};
use crate::{CellPin, PinDirection, fingerprint};
use bstr::ByteSlice;
use gatebench_netlist::{Item, Text, TextKind};
use hashbrown::HashSet;
use std::rc::Rc;

/// `tops` are units, in the same order for both designs.
pub fn flatten<'c, 'a>(
    circuit: &'c Circuit<'a>,
    tops: &[usize],
    grain: Grain,
    values: &mut Values,
    pins: &mut PinNames<'a>,
) -> Result<Flat<'c, 'a>> {
    circuit.refuse_cycles()?;
    let size = |unit: usize| {
        let unit = &circuit.units[unit];
        let instances: u128 = unit.children.iter().map(|child| child.2).sum();
        unit.count.saturating_mul(instances + unit.module.net_bound() as u128)
    };
    within_limit(circuit.units_bottom_up().map(size).fold(0, u128::saturating_add))?;
    let mut flattener = Flattener {
        flat: Flat::new(circuit),
        values,
        pins,
        operators: Operators::new(grain),
        treatments: vec![None; circuit.netlist.shapes().len()],
        waiting: Vec::new(),
        shorts: Classes::default(),
        scope: 0,
        nodes: Vec::new(),
        terminals: Vec::new(),
    };
    for (place, &unit) in tops.iter().enumerate() {
        flattener.flat.scopes.push(Block { unit, origin: NONE, keys: [place as u64; 2] });
        flattener.waiting.push((place as u32, Vec::new()));
    }
    while let Some((scope, outside)) = flattener.waiting.pop() {
        flattener.enter(scope, &outside)?;
    }
    let Flattener { mut flat, mut shorts, .. } = flattener;
    shorts.settle();
    flat.merge(&shorts);
    Ok(flat)
}

impl<'a> Flattener<'_, '_, 'a> {
    fn enter(&mut self, scope: u32, outside: &[(usize, usize, Node)]) -> Result<()> {
        let (circuit, Block { unit, origin, .. }) =
            (self.flat.circuit, &self.flat.scopes[scope as usize]);
        let (unit, is_top) = (*unit, *origin == NONE);
        let wiring = match self.flat.wirings[unit].clone() {
            Some(wiring) => wiring,
            None => {
                let wiring = Rc::new(Wiring::new(circuit, &circuit.units[unit])?);
                if let Some(reason) = doubt(circuit, unit, &wiring) {
                    self.flat.doubts.push(Gap::new(circuit.units[unit].module, reason));
                }
                self.flat.wirings[unit].insert(wiring).clone()
            }
        };
        self.scope = scope;
        self.nodes.clear();
        self.nodes.extend(0..FIRST_NET_BIT);
        self.nodes.resize(wiring.end as usize, NONE);
        for &(port, offset, node) in outside {
            let Some(&bit) = wiring.ports[port].get(offset) else { continue };
            match *entry(&mut self.nodes, bit, NONE) {
                NONE => self.nodes[bit as usize] = node,
                ..FIRST_NET_BIT => {}
                other => self.shorts.join(node, other),
            }
        }
        if is_top {
            self.ports(circuit.interface(unit).pins(), &wiring);
        }
        self.assigns(&wiring);
        let mut pins = Pins::new(circuit, unit, &wiring);
        self.instances(unit, &mut pins)?;
        let logic = || wiring.logic.iter().chain(&pins.lowerer.logic);
        self.texts(unit, &wiring);
        let named =
            if wiring.logic.is_empty() { Default::default() } else { wiring.nets_of_logic() };
        logic().try_for_each(|logic| {
            let first =
                logic.outputs.clone().chain(logic.inputs.first().copied()).next().unwrap_or(OPEN);
            self.logic(logic, named.get(&first).copied().unwrap_or(first));
            self.within_limit()
        })?;
        self.within_limit()
    }

    fn origin_of_item(&mut self, item: Item<'a>, bit: Bit) -> u32 {
        self.flat.items.push(item);
        self.flat.add_origin(self.scope, bit, Statement::Item(self.flat.items.len() as u32 - 1))
    }

    fn assign(&mut self, target: Node, source: Node, origin: u32) {
        let driver = self.flat.driver(ASSIGN, [source], origin);
        self.flat.drive(target, driver);
    }

    fn point(&mut self, bit: Bit, pin: u32, role: Role) {
        let node = self.node(bit);
        self.flat.points.push(PartPin::new(node, pin, role));
    }

    fn ports(&mut self, pins: &[CellPin], wiring: &Wiring<'a>) {
        for (port, pin) in pins.iter().enumerate() {
            let first = self.flat.points.len();
            let role = match pin.direction {
                PinDirection::Input => Role::Unknown,
                PinDirection::Output | PinDirection::ThreeState => Role::Watches,
                _ => Role::Shares,
            };
            let key = Key::Position(fingerprint(&pin.name) as usize);
            for (offset, &bit) in wiring.ports[port].iter().enumerate() {
                // Bits go by their index, so that a reversed range is one difference.
                let is_rising = pin.span.is_some_and(|span| span.left < span.right);
                let rank = if is_rising { wiring.ports[port].len() - 1 - offset } else { offset };
                let id = self.pins.id(key, rank, || wiring.port_name(pin, port, offset));
                self.point(bit, id, role);
            }
            let width = wiring.ports[port].len();
            let signature = fingerprint((role as u8, width, pin.span.filter(|_| width > 1)));
            let origin = self.flat.add_origin(self.scope, 0, Statement::Port(port as u32));
            self.flat.add_part(PartKind::Port, origin, 0, signature, first);
        }
    }

    fn assigns(&mut self, wiring: &Wiring<'a>) {
        let first = self.flat.items.len() as u32;
        self.flat.items.extend(wiring.joins.statements.iter().map(|statement| statement.item));
        for assigned in &wiring.joins.assigned {
            let statement = Statement::Item(first + assigned.statement);
            let origin = self.flat.add_origin(self.scope, assigned.target, statement);
            let [target, source] = [assigned.target, assigned.source].map(|bit| self.node(bit));
            self.assign(target, source, origin);
        }
        for &(bit, constant) in &wiring.joins.supplies {
            let module = self.flat.circuit.units[self.flat.scopes[self.scope as usize].unit].module;
            let (node, origin) = (self.node(bit), self.origin_of_item(Item::Module(module), bit));
            self.assign(node, constant, origin);
            self.flat.rails[node as usize] |= SUPPLY;
        }
    }

    fn logic(&mut self, logic: &Logic<'a>, named_by: Bit) {
        if logic.kind == LogicKind::Text {
            return;
        }
        let origin = self.origin_of_item(logic.item, named_by);
        if let Some(gates) = Gates::of_operators(logic) {
            return self.gates(gates, origin);
        }
        let label = fingerprint((logic.label, logic.outputs.len()));
        match logic.kind {
            LogicKind::Pull | LogicKind::Wired => {
                let (target, driver) =
                    (self.node(named_by), self.apply(label, FLOATS | WEAK, &[], origin));
                self.flat.drive(target, driver);
            }
            LogicKind::Operators | LogicKind::ThreeState => {
                // Only an `assign` with a strength makes logic without operators.
                let flags = if logic.postfix.is_empty() { FLOATS | WEAK } else { 0 };
                let whole = self.apply(label, flags, &logic.inputs, origin);
                let whole = self.flat.add_node(whole);
                for (offset, bit) in logic.outputs.clone().enumerate() {
                    let op = self.flat.add_op(Op::new(Action::Apply(offset as u64, flags), 1));
                    let (target, driver) = (self.node(bit), self.flat.driver(op, [whole], origin));
                    self.flat.drive(target, driver);
                }
            }
            _ => {
                let first = self.flat.points.len();
                let bits = logic.inputs.iter().copied().chain(logic.outputs.clone());
                for (place, bit) in bits.enumerate() {
                    let pin = self.pins.nameless(place);
                    self.point(bit, pin, Role::Shares);
                }
                self.flat.add_part(PartKind::Code, origin, 0, label, first);
            }
        }
    }

    /// All kept text of a module is one part, whose pins are the nets that it names.
    fn texts(&mut self, unit: usize, wiring: &Wiring<'a>) {
        let definition = self.flat.circuit.definition_of(unit);
        let only_declares =
            |text: &Text<'a>| text.kind() == TextKind::Variable && !text.text().contains(&b'=');
        if definition.texts.iter().all(only_declares) {
            return;
        }
        let forces = |word| definition.texts.iter().any(|text| text.text().contains_str(word));
        let sets_nets = forces("force") || forces("$deposit");
        let variables = definition.contents().declarations.iter().filter(|&&it| is_variable(it));
        let variables: HashSet<_> = variables.filter_map(|declared| declared.net()).collect();
        let first = self.flat.points.len();
        for &net in &definition.contents().in_text {
            let role =
                if sets_nets || variables.contains(&net) { Role::Shares } else { Role::Watches };
            for (offset, bit) in wiring.layout.bits(net).enumerate() {
                let pin = self.pins.id(Key::Name(net.name()), offset, || wiring.layout.name(bit));
                self.point(bit, pin, role);
            }
        }
        let texts = wiring.logic.iter().filter(|logic| logic.kind == LogicKind::Text);
        let signature = texts.fold(0, |sum, text| fingerprint((sum, text.label)));
        let origin = self.origin_of_item(Item::Module(definition.module), NONE);
        self.flat.add_part(PartKind::Code, origin, 0, signature, first);
    }
}

/// Why the nodes of a unit do not tell all that it does, if that is so.
fn doubt<'a>(circuit: &Circuit<'a>, unit: usize, wiring: &Wiring<'a>) -> Option<&'static str> {
    let unit = &circuit.units[unit];
    let definition = &circuit.definitions[unit.definition];
    let has_blind_wildcard = circuit.has_blind_wildcard(definition);
    let has_unknown_range = unit.has_unknown_array || wiring.layout.has_unknown_range();
    let generates = definition.generating_texts().next().is_some();
    let reasons = [
        (generates, "has a generate block or an encrypted region"),
        (!definition.far_defparams.is_empty(), "has a defparam with a longer path"),
        (has_unknown_range, "has a range that is no known constant"),
        (unit.parameters.reads_unknown_name, "has a parameter that cannot be worked out"),
        (definition.changes_net_type, "changes `default_nettype"),
        (definition.directives.open_inputs.is_some(), "stands under `unconnected_drive"),
        (has_blind_wildcard, "connects an undefined cell by .*"),
    ];
    reasons.into_iter().find(|reason| reason.0).map(|reason| reason.1)
}
