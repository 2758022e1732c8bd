//! Walks down the hierarchy, and turns all that it finds into nodes and parts.

use super::flat::*;
use super::model::{Formula, Model};
use super::names::Spelling;
use super::operators::{Grain, Operators};
use super::values::{FLOATS, Flags, Values, WEAK};
use crate::bits::{
    Bit, Classes, FIRST_NET_BIT, Gate, Gates, Logic, LogicKind, OPEN, Pins, Size, Wiring, ZERO,
    entry,
};
use crate::error::{Error, Result};
use crate::link::{Binding, Callee, Circuit, Gap, Key, Slot, is_variable};
use crate::{CellPin, PinDirection, fingerprint, limits};
use bstr::ByteSlice;
use gatebench_netlist::{Instance, Item, TextKind};
use hashbrown::HashSet;
use std::rc::Rc;

/// How the instances of one shape are taken.
enum Treatment {
    Ignored,
    Entered,
    Known(Model),
    Gate,
    Unknown,
}

/// One bit of one pin of the instance at hand.
#[derive(Clone, Copy)]
struct Contact {
    slot: usize,
    offset: usize,
    bit: Bit,
}

struct Flattener<'f, 'c, 'a> {
    flat: Flat<'c, 'a>,
    values: &'f mut Values,
    pins: &'f mut PinNames<'a>,
    operators: Operators,
    /// By shape.
    treatments: Vec<Option<Rc<Treatment>>>,
    /// Scopes that have yet to be entered, with the node outside each bit of each port.
    waiting: Vec<(u32, Vec<(usize, usize, Node)>)>,
    /// Nodes that are one, since they are on one net inside a module.
    shorts: Classes,
    scope: u32,
    /// By bit of the scope.
    nodes: Vec<Node>,
    terminals: Vec<Node>,
}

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
        flattener.flat.scopes.push(Scope { unit, origin: NONE, keys: [place as u64; 2] });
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

fn within_limit(size: u128) -> Result<()> {
    let most = limits::FLATTENED;
    let refuse = || Error::new(format!("the flattened design has more than {most} nets and pins"));
    if size <= most as u128 { Ok(()) } else { Err(refuse()) }
}

impl<'a> Flattener<'_, '_, 'a> {
    fn enter(&mut self, scope: u32, outside: &[(usize, usize, Node)]) -> Result<()> {
        let (circuit, Scope { unit, origin, .. }) =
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

    #[inline]
    fn within_limit(&self) -> Result<()> {
        within_limit(
            (self.flat.drivers.len() + self.flat.inputs.len() + self.flat.points.len()) as u128,
        )
    }

    #[inline]
    fn node(&mut self, bit: Bit) -> Node {
        let node = entry(&mut self.nodes, bit, NONE);
        if *node == NONE {
            *node = self.flat.add_node(Driver { op: FLOATING, first: bit, origin: self.scope });
        }
        *node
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
        self.flat.points.push(Point { node, pin, role, may_be_power: false });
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
                let id = self.pins.id(key, offset, || wiring.port_name(pin, port, offset));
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

    fn instances(&mut self, unit: usize, pins: &mut Pins<'_, 'a>) -> Result<()> {
        let circuit = self.flat.circuit;
        let definition = &circuit.definitions[circuit.units[unit].definition];
        let mut contacts = Vec::new();
        definition.module.instances().try_for_each(|instance| {
            contacts.clear();
            if !(definition.has_arrays && instance.range().is_some())
                && let Some((binding, bits)) = pins.scalars(instance)
            {
                contacts.extend(bits.iter().enumerate().map(|(slot, &bit)| Contact {
                    slot,
                    offset: 0,
                    bit,
                }));
                self.instance(unit, instance, NONE, binding, &contacts, None);
                return self.within_limit();
            }
            let lowered = pins.lower(instance)?;
            for element in 0..lowered.elements {
                contacts.clear();
                for slot in 0..lowered.binding.slots.len() {
                    let pin = pins.pin(&lowered, slot, element);
                    if pin.size == Size::Unknown {
                        self.flat
                            .doubts
                            .push(Gap::new(definition.module, "has a connection of unknown width"));
                    }
                    let contact = |offset| Contact { slot, offset, bit: pin.bit(offset) };
                    // Where the width of a pin is not known, the bits that would widen it count too.
                    let mut width = pin.width();
                    if pin.slot.width.is_none() && !matches!(pin.bit(width), OPEN | ZERO) {
                        contacts.push(Contact { offset: usize::MAX, ..contact(width) });
                    } else if pin.slot.width.is_none() {
                        width = pin
                            .bits
                            .iter()
                            .rposition(|&bit| bit != ZERO)
                            .map_or(width.min(1), |top| top + 1);
                    } else if pin.slot.direction != PinDirection::Input
                        && pin.driven_width() > width
                    {
                        self.flat.doubts.push(Gap::new(
                            definition.module,
                            "has an output that is narrower than its net",
                        ));
                    }
                    contacts.extend((0..width).map(contact));
                }
                let element = if lowered.array.is_some() { element as u32 } else { NONE };
                self.instance(unit, instance, element, lowered.binding, &contacts, lowered.callee);
                self.within_limit()?;
            }
            Ok(())
        })
    }

    fn treatment(&mut self, instance: Instance<'a>, binding: &Binding<'a>) -> Treatment {
        let circuit = self.flat.circuit;
        match binding.callee {
            Callee::Liberty(cell) if !cell.has_output() => Treatment::Ignored,
            Callee::Liberty(cell) => Model::new(cell, binding, &mut self.flat, self.values)
                .map_or(Treatment::Unknown, Treatment::Known),
            callee if circuit.inside(callee).is_some() => Treatment::Entered,
            Callee::Module(leaf) if !circuit.interface(leaf).has_output() => Treatment::Ignored,
            Callee::Gate if instance.is_primitive() && !instance.cell().contains_str("tran") => {
                Treatment::Gate
            }
            _ => Treatment::Unknown,
        }
    }

    fn instance(
        &mut self,
        unit: usize,
        instance: Instance<'a>,
        element: u32,
        binding: &Binding<'a>,
        contacts: &[Contact],
        callee: Option<usize>,
    ) {
        let shape = instance.shape().index();
        let treatment = self.treatments[shape].clone().unwrap_or_else(|| {
            let treatment = Rc::new(self.treatment(instance, binding));
            self.treatments[shape].insert(treatment).clone()
        });
        let circuit = self.flat.circuit;
        let has_parameters = || {
            instance.parameters().next().is_some()
                || circuit.definitions[circuit.units[unit].definition]
                    .defparams
                    .contains_key(instance.name())
        };
        let treatment = match &*treatment {
            Treatment::Known(_) if has_parameters() => &Treatment::Unknown,
            treatment => treatment,
        };
        let detail = if instance.name().is_empty() {
            contacts.first().map_or(OPEN, |it| it.bit)
        } else {
            element
        };
        let (origin, first) = (self.flat.origins.len() as u32, self.flat.points.len());
        let is_liberty = matches!(binding.callee, Callee::Liberty(_));
        let is_unknown = matches!(treatment, Treatment::Unknown);
        for &Contact { slot, offset, bit } in contacts.iter().filter(|contact| contact.bit != OPEN)
        {
            let slot = &binding.slots[slot];
            if slot.liberty.is_some_and(CellPin::is_power) {
                let node = self.node(bit);
                self.flat.rails[node as usize] |=
                    if node < FIRST_NET_BIT { 0 } else { FEEDS_POWER };
            } else if is_unknown || slot.is_missing || is_liberty && slot.liberty.is_none() {
                self.unknown_pin(slot, offset, bit, binding.callee);
            }
        }
        // Most that a library leaves out is power, which need not be stored.
        let is_power =
            |point: &Point| point.may_be_power && self.flat.rails[point.node as usize] != 0;
        if self.flat.points[first..].iter().all(is_power) {
            self.flat.points.truncate(first);
            if is_unknown || matches!(treatment, Treatment::Ignored) {
                return self.flat.counts.fillers += 1;
            }
        } else {
            let signature = if is_unknown { signature(circuit, unit, instance) } else { 0 };
            self.flat.add_part(PartKind::Cell, origin, u32::from(!is_unknown), signature, first);
        }
        self.flat.add_origin(self.scope, detail, Statement::Instance(instance.id()));
        match (treatment, callee) {
            (Treatment::Known(model), _) => self.known(model, contacts, origin),
            (Treatment::Gate, _) => self.gate(instance, contacts, origin),
            (Treatment::Entered, Some(unit)) => self.module(unit, binding, contacts, origin),
            _ => {}
        }
    }

    fn unknown_pin(&mut self, slot: &Slot<'a>, offset: usize, bit: Bit, callee: Callee<'a>) {
        let direction = slot.direction_of(offset);
        let role = match direction {
            PinDirection::Input => Role::Reads,
            PinDirection::Output => Role::Drives,
            PinDirection::Unknown => Role::Unknown,
            _ => Role::Shares,
        };
        let may_be_power = !matches!(callee, Callee::Gate)
            && match direction {
                PinDirection::Input => slot.liberty.is_none(),
                direction => matches!(direction, PinDirection::Inout | PinDirection::Unknown),
            };
        let pin = self.pins.id(slot.key, offset, || match (slot.span, offset) {
            (None, 1..usize::MAX) => format!("{}[{offset}]", slot.key).into(),
            _ => slot.path(b"", offset)[1..].into(),
        });
        let node = self.node(bit);
        self.flat.points.push(Point { node, pin, role, may_be_power });
    }

    fn module(&mut self, unit: usize, binding: &Binding<'a>, contacts: &[Contact], origin: u32) {
        let mut outside = Vec::new();
        for &Contact { slot, offset, bit } in contacts.iter().filter(|contact| contact.bit != OPEN)
        {
            let mut node = self.node(bit);
            // What drives the port from inside must not drive the constant.
            if bit < FIRST_NET_BIT {
                let driver = self.flat.driver(ASSIGN, [bit], origin);
                node = self.flat.add_node(driver);
            }
            outside.extend(binding.slots[slot].port.map(|port| (port, offset, node)));
        }
        let keys =
            [Spelling::Exact, Spelling::Loose].map(|spelling| self.flat.key(origin, spelling));
        self.waiting.push((self.flat.scopes.len() as u32, outside));
        self.flat.scopes.push(Scope { unit, origin, keys });
    }

    fn known(&mut self, model: &Model, contacts: &[Contact], origin: u32) {
        let mut terminals = std::mem::take(&mut self.terminals);
        terminals.clear();
        terminals.resize(model.pin_bits, OPEN);
        for contact in contacts {
            if let Some(first) = model.slots[contact.slot] {
                terminals[first + contact.offset] = self.node(contact.bit);
            }
        }
        let flat = &mut self.flat;
        let floating = Driver { op: FLOATING, first: 0, origin: NONE };
        terminals.extend(model.storage.iter().map(|_| flat.add_node(floating)));
        let driver = |flat: &mut Flat<'_, '_>, formula: &Formula| {
            flat.driver(formula.op, formula.terminals.iter().map(|&at| terminals[at]), origin)
        };
        let node = |flat: &mut Flat<'_, '_>, formula: &Formula| {
            let driver = driver(flat, formula);
            flat.add_node(driver)
        };
        for output in model.outputs.iter().filter(|output| terminals[output.terminal] != OPEN) {
            let driver = match &output.three_state {
                None => driver(flat, &output.value),
                Some((condition, select)) => {
                    let inputs = [node(flat, condition), OPEN, node(flat, &output.value)];
                    flat.driver(*select, inputs, origin)
                }
            };
            flat.drive(terminals[output.terminal], driver);
        }
        for (index, (kind, controls)) in model.storage.iter().enumerate() {
            let first = flat.points.len();
            let mut add = |flat: &mut Flat<'_, '_>, node, role| {
                let pin = self.pins.nameless(flat.points.len() - first);
                flat.points.push(Point { node, pin, role, may_be_power: false });
            };
            add(flat, terminals[model.pin_bits + index], Role::Drives);
            for control in controls {
                let control = control.as_ref().map_or(ZERO, |formula| node(flat, formula));
                add(flat, control, Role::Reads);
            }
            flat.add_part(PartKind::Storage, origin, index as u32, *kind, first);
        }
        flat.counts.buffers += u64::from(model.is_buffer);
        flat.counts.inverters += u64::from(model.is_inverter);
        flat.counts.ties += u64::from(model.is_tie);
        self.terminals = terminals;
    }

    fn gate(&mut self, instance: Instance<'a>, contacts: &[Contact], origin: u32) {
        let (keyword, mut strength) = (instance.cell(), instance.strength().collect::<Vec<_>>());
        let bits: Vec<Bit> = contacts.iter().map(|contact| contact.bit).collect();
        self.flat.counts.buffers += u64::from(keyword == "buf");
        self.flat.counts.inverters += u64::from(keyword == "not");
        if let Some(gates) = Gates::of_primitive(keyword, &bits).filter(|_| strength.is_empty()) {
            return self.gates(gates, origin);
        }
        strength.sort_unstable();
        let slots = &self.flat.circuit.binding(instance).slots;
        let outputs = slots.iter().take_while(|slot| slot.direction != PinDirection::Input).count();
        let (outputs, inputs) = bits.split_at(outputs);
        let result = self.apply(fingerprint((keyword, strength)), FLOATS | WEAK, inputs, origin);
        for &output in outputs {
            let target = self.node(output);
            self.flat.drive(target, result);
        }
    }

    fn gates(&mut self, Gates { mut gates, mut outputs }: Gates, origin: u32) {
        let read = gates
            .iter_mut()
            .filter_map(|gate| if let Gate::Bit(bit) = gate { Some(bit) } else { None });
        read.chain(outputs.iter_mut().map(|(bit, _)| bit)).for_each(|bit| *bit = self.node(*bit));
        self.operators.add(&gates, &outputs, origin, &mut self.flat, self.values);
    }

    fn apply(&mut self, label: u64, flags: Flags, inputs: &[Bit], origin: u32) -> Driver {
        let inputs: Vec<Node> = inputs.iter().map(|&bit| self.node(bit)).collect();
        let op = self.flat.add_op(Op::new(Action::Apply(label, flags), inputs.len()));
        self.flat.driver(op, inputs, origin)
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
                for (place, bit) in
                    logic.inputs.iter().copied().chain(logic.outputs.clone()).enumerate()
                {
                    let pin = self.pins.nameless(place);
                    self.point(bit, pin, Role::Shares);
                }
                self.flat.add_part(PartKind::Code, origin, 0, label, first);
            }
        }
    }

    /// All kept text of a module is one part, whose pins are the nets that it names.
    fn texts(&mut self, unit: usize, wiring: &Wiring<'a>) {
        let definition = &self.flat.circuit.definitions[self.flat.circuit.units[unit].definition];
        if definition
            .texts
            .iter()
            .all(|text| text.kind() == TextKind::Variable && !text.text().contains(&b'='))
        {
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

/// All that the function of an unknown cell may depend on.
fn signature<'a>(circuit: &Circuit<'a>, unit: usize, instance: Instance<'a>) -> u64 {
    let is_gate = matches!(circuit.binding(instance).callee, Callee::Gate);
    let table =
        circuit.primitives.get(instance.cell()).filter(|_| is_gate).map(|text| text.canonical());
    // What follows the `#` of a gate is its delay.
    let overrides = if is_gate { Vec::new() } else { circuit.overrides(unit, instance) };
    let overrides: Vec<_> = overrides.iter().map(|(key, value)| (key, value.canonical())).collect();
    fingerprint((instance.cell(), table, overrides, instance.strength().collect::<Vec<_>>()))
}

/// Why the nodes of a unit do not tell all that it does, if that is so.
fn doubt<'a>(circuit: &Circuit<'a>, unit: usize, wiring: &Wiring<'a>) -> Option<&'static str> {
    let unit = &circuit.units[unit];
    let definition = &circuit.definitions[unit.definition];
    let is_blind = |used: Instance<'a>| circuit.binding(used).has_blind_wildcard;
    let reasons = [
        (
            definition.generating_texts().next().is_some(),
            "has a generate block or an encrypted region",
        ),
        (!definition.far_defparams.is_empty(), "has a defparam with a longer path"),
        (
            unit.has_unknown_array || wiring.layout.has_unknown_range(),
            "has a range that is no known constant",
        ),
        (unit.parameters.reads_unknown_name, "has a parameter that cannot be worked out"),
        (definition.changes_net_type, "changes `default_nettype"),
        (definition.directives.open_inputs.is_some(), "stands under `unconnected_drive"),
        (
            definition.uses.iter().any(|used| is_blind(used.first)),
            "connects an undefined cell by .*",
        ),
    ];
    reasons.into_iter().find(|reason| reason.0).map(|reason| reason.1)
}
