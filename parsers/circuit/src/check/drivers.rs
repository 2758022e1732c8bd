//! Bits with no driver, or with two.
//!
//! Units are taken from the bottom up. What is known of the bits on a unit's ports is summed up for
//! its instances, so a bit is judged in the highest module that it reaches.

use super::FindingKind::{MultipleDrivers, Undriven};
use super::instances::{self, Leaves};
use super::notes::{Cause, CheckNotes};
use crate::PinDirection;
use crate::bits::{
    Bit, Classes, FIRST_NET_BIT, Logic, LogicKind, Lowered, Lowerer, OPEN, Pins, Size, Wiring,
    constant_name, entry,
};
use crate::constant::bit_name;
use crate::error::Result;
use crate::link::{Binding, Slot, element_name};
use bstr::{BStr, BString};
use gatebench_netlist::{Instance, Item};
use hashbrown::{HashMap, HashSet};

/// What is known of a bit: a set of the flags below.
type State = u8;
const LOADED: State = 1;
const DRIVEN: State = 2;
const DRIVEN_TWICE: State = 4;
/// Something on it may be a driver.
const EXCUSED: State = 8;
/// Its type of net allows several drivers.
const RESOLVED: State = 16;
const ON_PORT: State = 32;
/// It is on an input of a module that is no top.
const ON_INPUT: State = 64;

/// The most drivers that a finding names.
const NAMED: usize = 3;

#[inline]
fn merge(into: &mut State, state: State) {
    *into |= state | (*into & state & DRIVEN) << 1;
}

fn is_undriven(state: State) -> bool {
    state & (LOADED | DRIVEN | EXCUSED | ON_PORT) == LOADED
}

fn is_driven_twice(state: State) -> bool {
    state & (DRIVEN_TWICE | RESOLVED) == DRIVEN_TWICE
}

#[inline]
fn effect<'a>(
    binding: &Binding<'a>,
    instance: Instance<'a>,
    slot: &Slot<'a>,
    offset: usize,
) -> State {
    let bit = slot.liberty.and_then(|pin| pin.bits.get(offset));
    match bit.map_or_else(|| binding.direction(instance, slot), |bit| bit.direction) {
        _ if bit.is_some_and(|bit| bit.is_weak) => EXCUSED,
        PinDirection::Input => LOADED,
        PinDirection::Output => DRIVEN,
        PinDirection::Power => 0,
        _ => EXCUSED,
    }
}

/// A unit as its instances see it: the classes of bits that reach its ports.
#[derive(Clone)]
pub struct PortSummary {
    /// For each bit of each port, an index of `states`.
    ports: Vec<Vec<u32>>,
    states: Vec<State>,
    /// For each class, the first port and offset that it reaches.
    firsts: Vec<(u32, u32)>,
}

/// An `assign`, or a way through an instance.
#[derive(Clone, Copy)]
struct Passage<'a> {
    target: Bit,
    source: Bit,
    item: Item<'a>,
    /// Whether nothing flows back from the target.
    is_directed: bool,
}

/// One pass over all that acts on the bits of a unit.
struct Pass<'p, 'a, F> {
    wiring: &'p Wiring<'a>,
    summaries: &'p [Option<PortSummary>],
    act: F,
    /// Those through instances.
    links: Vec<Passage<'a>>,
    /// For each class of the instance at hand: the first bit outside it, its state, and the
    /// direction of that bit's port.
    outside: Vec<(Bit, State, PinDirection)>,
}

pub fn check<'a>(
    notes: &mut CheckNotes<'_, 'a>,
    wiring: &mut Wiring<'a>,
    leaves: &mut Leaves<'a>,
    summaries: &[Option<PortSummary>],
    excused: &HashSet<&BStr>,
) -> Result<PortSummary> {
    let unit = &notes.circuit.units[notes.unit];
    let mut states: Vec<State> = vec![0; wiring.end as usize];
    let act = |bit, state, _: Cause<'_, 'a>| merge(entry(&mut states, bit, 0), state);
    let mut pass = Pass { wiring, summaries, act, links: Vec::new(), outside: Vec::new() };
    let (in_pins, mut links) = (pass.run(notes, Some(leaves))?, pass.links);
    let Lowerer { logic, bad_selects, next_bit, .. } = in_pins.lowerer;
    states.resize(next_bit as usize, 0);

    let definition = &notes.circuit.definitions[unit.definition];
    if notes.circuit.has_blind_wildcard(definition) || definition.is_leaf || unit.has_unknown_array
    {
        let doubt = if unit.has_unknown_array { EXCUSED | RESOLVED } else { EXCUSED };
        states.iter_mut().for_each(|state| *state |= doubt);
    }
    for net in excused.iter().filter_map(|name| unit.module.find_net(name)) {
        wiring.layout.bits(net).for_each(|bit| states[bit as usize] |= EXCUSED);
    }
    let assigned = wiring.joins.assigned.iter().filter(|it| it.source >= FIRST_NET_BIT);
    links.extend(assigned.map(|it| {
        let item = wiring.joins.statements[it.statement as usize].item;
        Passage { target: it.target, source: it.source, item, is_directed: true }
    }));
    wiring.classes = follow(&mut links, &mut states);
    states[..FIRST_NET_BIT as usize].fill(EXCUSED);
    report(notes, wiring, summaries, &states, &links)?;
    wiring.logic.extend(logic);
    wiring.bad_selects.extend(bad_selects);
    Ok(summarise(&wiring.ports, &wiring.classes, &states))
}

/// A link is just another name for its source, unless something else may drive its target. Then it
/// is one more driver. Gives the classes, with their states at their roots, and leaves the links
/// that always drive.
fn follow(links: &mut Vec<Passage<'_>>, states: &mut [State]) -> Classes {
    let (mut classes, mut sources) = (Classes::default(), HashMap::new());
    for link in &*links {
        sources.entry(link.target).and_modify(|it| *it = None).or_insert(Some(link.source));
    }
    links.retain(|link| {
        let is_contested = sources[&link.target].is_none()
            || states[link.target as usize] & (DRIVEN | EXCUSED | ON_INPUT) != 0;
        if !(link.is_directed && is_contested) {
            classes.join(link.target, link.source);
        }
        link.is_directed && is_contested
    });
    classes.settle();
    for (bit, root) in classes.joined() {
        let state = std::mem::take(&mut states[bit as usize]);
        merge(&mut states[root as usize], state);
    }
    let (mut seen, mut effects) = (HashSet::new(), Vec::new());
    links.retain(|link| {
        let [target, source] = [link.target, link.source].map(|bit| classes.root(bit));
        let effect = match states[source as usize] {
            _ if target == source || !seen.insert((target, source)) => 0,
            state if state & (DRIVEN | ON_INPUT) != 0 => DRIVEN,
            state if state & EXCUSED != 0 || sources.contains_key(&source) => EXCUSED,
            _ => 0,
        };
        effects.push((target, effect));
        effect == DRIVEN
    });
    effects.into_iter().for_each(|(target, effect)| merge(&mut states[target as usize], effect));
    classes
}

fn summarise(ports: &[Vec<Bit>], classes: &Classes, states: &[State]) -> PortSummary {
    let mut summary = PortSummary { ports: Vec::new(), states: Vec::new(), firsts: Vec::new() };
    let mut indices = HashMap::new();
    for (port, bits) in (0..).zip(ports) {
        let index = |(offset, &bit)| {
            *indices.entry(classes.root(bit)).or_insert_with_key(|&class| {
                summary.states.push(states[class as usize] & !(DRIVEN_TWICE | ON_PORT | ON_INPUT));
                summary.firsts.push((port, offset));
                summary.states.len() as u32 - 1
            })
        };
        let indices = (0..).zip(bits).map(index).collect();
        summary.ports.push(indices);
    }
    summary
}

/// Goes over the unit again, if a class is at fault, to find what is on it.
fn report<'a>(
    notes: &mut CheckNotes<'_, 'a>,
    wiring: &Wiring<'a>,
    summaries: &[Option<PortSummary>],
    states: &[State],
    links: &[Passage<'a>],
) -> Result<()> {
    if !states.iter().any(|&state| is_undriven(state) || is_driven_twice(state)) {
        return Ok(());
    }
    let mut causes: HashMap<Bit, (Vec<(BString, Item<'a>)>, usize)> = HashMap::new();
    let act = |bit, effect: State, cause: Cause<'_, 'a>| {
        let class = wiring.classes.root(bit);
        let state = states[class as usize];
        if is_undriven(state) && effect & LOADED != 0
            || is_driven_twice(state) && effect & DRIVEN != 0
        {
            let (named, count) = causes.entry(class).or_default();
            named.extend((*count < NAMED).then(cause));
            *count += 1;
        }
    };
    let mut pass = Pass { wiring, summaries, act, links: Vec::new(), outside: Vec::new() };
    let mut repeated = Vec::new();
    pass.run(&mut CheckNotes::new(notes.circuit, notes.unit, &mut repeated), None)?;
    for &Passage { target, source, item, .. } in links {
        let way = match item {
            Item::Instance(instance) => format!("{} ", instance.name()),
            _ => "an assign ".to_owned(),
        };
        let name = || format!("{way}from {}", wiring.layout.name(source)).into();
        (pass.act)(target, DRIVEN, &|| (name(), item));
    }
    let mut causes: Vec<_> = causes.into_iter().collect();
    causes.sort_unstable_by_key(|(class, _)| *class);
    let on_nets = wiring.nets_of_logic();
    for (class, (named, count)) in causes {
        let mut list =
            named.iter().map(|(name, _)| name.to_string()).collect::<Vec<_>>().join(", ");
        if count > named.len() {
            list += &format!(" and {} more", count - named.len());
        }
        let items =
            || named.iter().map(|(_, item)| *item).filter(|item| !matches!(item, Item::Module(_)));
        let (kind, item, message) = match is_undriven(states[class as usize]) {
            true => (Undriven, items().next(), format!("has no driver, and is read by {list}")),
            false => (MultipleDrivers, items().take(2).last(), format!("is driven by {list}")),
        };
        let bit = on_nets.get(&class).copied().unwrap_or(class);
        notes.add(kind, &wiring.layout.name(bit), item.unwrap_or(named[0].1), &message);
    }
    Ok(())
}

impl<'p, 'a, F: FnMut(Bit, State, Cause<'_, 'a>)> Pass<'p, 'a, F> {
    fn run<'c: 'p>(
        &mut self,
        notes: &mut CheckNotes<'c, 'a>,
        mut leaves: Option<&mut Leaves<'a>>,
    ) -> Result<Pins<'p, 'a>> {
        let (circuit, wiring) = (notes.circuit, self.wiring);
        let module = circuit.units[notes.unit].module;
        let is_top = circuit.units[notes.unit].parent.is_none();
        let interface = circuit.interface(notes.unit);
        for (port, pin) in interface.pins().iter().enumerate() {
            let is_repeat = !pin.name.is_empty() && interface.position(&pin.name) != Some(port);
            let state = match pin.direction {
                _ if is_repeat && is_top => 0,
                _ if is_repeat => ON_PORT,
                PinDirection::Input if is_top => DRIVEN,
                PinDirection::Output if is_top => LOADED,
                PinDirection::Input => ON_PORT | ON_INPUT,
                PinDirection::Output => ON_PORT,
                _ => EXCUSED | ON_PORT,
            };
            for (offset, &bit) in wiring.ports[port].iter().enumerate() {
                let name = || format!("the port {}", wiring.port_name(pin, port, offset)).into();
                (self.act)(bit, state, &|| (name(), Item::Module(module)));
            }
        }
        for (constants, state) in [(&wiring.joins.ties, DRIVEN), (&wiring.joins.supplies, EXCUSED)]
        {
            for &(bit, constant) in constants {
                (self.act)(bit, state, &|| (constant_name(constant).into(), Item::Module(module)));
            }
        }
        let mut pins = Pins::new(circuit, notes.unit, wiring);
        module.instances().try_for_each(|instance| {
            if let Some((binding, bits)) = pins.scalars(instance) {
                for (slot, &bit) in binding.slots.iter().zip(bits) {
                    let cause =
                        || (slot.path(&element_name(instance, None), 0), Item::Instance(instance));
                    (self.act)(bit, effect(binding, instance, slot, 0), &cause);
                }
                let connected =
                    |slot: usize| Some(&bits[slot..=slot]).filter(|bits| bits[0] != OPEN);
                leaves.iter_mut().for_each(|it| it.check(notes, instance, binding, connected));
                return Result::Ok(());
            }
            let lowered = pins.lower(instance)?;
            let connected =
                |slot| Some(pins.pin(&lowered, slot, 0).bits).filter(|bits| !bits.is_empty());
            leaves.iter_mut().for_each(|it| it.check(notes, instance, lowered.binding, connected));
            let summary = lowered.callee.and_then(|callee| self.summaries[callee].as_ref());
            let is_endless = summary.is_none() && circuit.inside(lowered.binding.callee).is_some();
            for element in 0..lowered.elements {
                self.pins(notes, &pins, &lowered, element, summary, is_endless);
            }
            Ok(())
        })?;
        wiring.logic.iter().chain(&pins.lowerer.logic).for_each(|logic| self.logic(logic));
        Ok(pins)
    }

    #[inline(never)]
    fn pins(
        &mut self,
        notes: &mut CheckNotes<'_, 'a>,
        pins: &Pins<'p, 'a>,
        lowered: &Lowered<'p, 'a>,
        element: usize,
        summary: Option<&PortSummary>,
        is_endless: bool,
    ) {
        let item = Item::Instance(lowered.instance);
        if let Some(summary) = summary {
            self.outside.clear();
            let unconnected = |&state| (OPEN, state, PinDirection::Unknown);
            self.outside.extend(summary.states.iter().map(unconnected));
        }
        for pin in pins.all(lowered, element) {
            let is_misfit = instances::is_misfit(&pin);
            if is_misfit && element == 0 {
                instances::report_misfit(notes, lowered, &pin);
            }
            let inner = summary.zip(pin.slot.port).map(|(summary, port)| &summary.ports[port]);
            let is_clear = !is_misfit && !is_endless && pin.size != Size::Unknown;
            if let Some(inner) = inner.filter(|_| is_clear && pin.slot.width.is_some()) {
                for (offset, &class) in inner.iter().enumerate() {
                    self.enter(class, pin.bit(offset), pin.slot.direction, item);
                }
                continue;
            }
            for &class in inner.into_iter().flatten() {
                self.outside[class as usize].1 |= EXCUSED;
            }
            for (offset, &bit) in pin.bits.iter().enumerate() {
                let state = match is_clear && inner.is_none() {
                    true => effect(lowered.binding, lowered.instance, &pin.slot, offset),
                    false => EXCUSED,
                };
                (self.act)(bit, state, &|| (pin.path(&lowered.name(element), offset), item));
            }
        }
        if let (Some(summary), Some(callee)) = (summary, lowered.callee) {
            let ports = notes.circuit.interface(callee).pins();
            for (&(bit, state, _), &(port, offset)) in self.outside.iter().zip(&summary.firsts) {
                let pin = &ports[port as usize];
                let path = || [&lowered.name(element)[..], b"/", &pin.name].concat();
                let name = || bit_name(&path(), pin.span, offset as usize);
                if bit != OPEN {
                    (self.act)(bit, state, &|| (name(), item));
                } else if is_undriven(state) {
                    let message = "has loads inside its module, and no driver there or here";
                    notes.add(Undriven, &name(), item, message);
                } else if is_driven_twice(state) {
                    let message = "is given a constant, and has another driver";
                    notes.add(MultipleDrivers, &name(), item, message);
                }
            }
        }
    }

    /// Joins `bit` to a class of the instance at hand, through a port that has `direction`.
    fn enter(&mut self, class: u32, bit: Bit, direction: PinDirection, item: Item<'a>) {
        let (outer, state, first) = &mut self.outside[class as usize];
        match (bit, *outer) {
            (OPEN, _) => {}
            (..FIRST_NET_BIT, _) => merge(state, DRIVEN),
            (_, OPEN) => (*outer, *first) = (bit, direction),
            (bit, outer) => {
                let (target, source, way_out) = match direction {
                    PinDirection::Input => (outer, bit, *first),
                    _ => (bit, outer, direction),
                };
                let is_directed = way_out == PinDirection::Output;
                self.links.push(Passage { target, source, item, is_directed });
            }
        }
    }

    fn logic(&mut self, logic: &Logic<'a>) {
        let (on_inputs, on_outputs) = match logic.kind {
            LogicKind::Operators => (LOADED, DRIVEN),
            LogicKind::ThreeState => (LOADED, EXCUSED),
            LogicKind::Vague | LogicKind::Text => (EXCUSED, EXCUSED),
            LogicKind::Pull => (EXCUSED, 0),
            LogicKind::Wired => (RESOLVED, 0),
        };
        let cause = || ("an expression".into(), logic.item);
        logic.inputs.iter().for_each(|&bit| (self.act)(bit, on_inputs, &cause));
        logic.outputs.clone().for_each(|bit| (self.act)(bit, on_outputs, &cause));
    }
}
