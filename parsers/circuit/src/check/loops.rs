//! Combinational loops. Units are taken from the bottom up, and the paths from port to port are
//! summed up for their instances, so a loop is found in the module that closes it.

use super::FindingKind::Loop;
use super::notes::{Cause, CheckNotes};
use crate::bits::{Bit, FIRST_NET_BIT, Gate, Gates, Layout, Logic, LogicKind, OPEN, Pins, Wiring};
use crate::cells::Operand;
use crate::error::Result;
use crate::link::{Binding, Callee, Circuit, Key};
use crate::{CellPin, PinDirection, cycles, limits};
use gatebench_netlist::{Instance, Item};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;

/// A node that more inputs than this lead to stands for them all from there on.
const WIDEST_SET: usize = 32;

/// A slot of a binding or a port, and an offset in it.
type PinOffset = (usize, usize);

/// The paths through a cell or a unit. Its first nodes are `ends`, and the others lie inside.
#[derive(Clone, Default)]
pub struct Paths {
    ends: Vec<PinOffset>,
    nodes: u32,
    /// From and to.
    arcs: Vec<(u32, u32)>,
}

pub struct Loops {
    by_unit: Vec<Paths>,
    by_shape: Vec<Option<Paths>>,
}

/// For each node, those that it reads. Nodes that are no bits are numbered down from the top.
struct Graph {
    bits: Bit,
    starts: Vec<u32>,
    sources: Vec<u32>,
}

impl Graph {
    fn new(arcs: &[(u32, u32)], bits: Bit, others: u32) -> Self {
        let starts = vec![0; (bits + others) as usize + 1];
        let mut graph = Self { bits, starts, sources: vec![0; arcs.len()] };
        for &(_, to) in arcs {
            let to = graph.index(to);
            graph.starts[to as usize] += 1;
        }
        (1..graph.starts.len()).for_each(|node| graph.starts[node] += graph.starts[node - 1]);
        for &(from, to) in arcs {
            let [from, to] = [from, to].map(|node| graph.index(node));
            graph.starts[to as usize] -= 1;
            graph.sources[graph.starts[to as usize] as usize] = from;
        }
        graph
    }

    fn index(&self, node: u32) -> u32 {
        if node < self.bits { node } else { self.bits + !node }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn sources(&self, node: u32) -> &[u32] {
        &self.sources[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// A shortest cycle through the bit of a component whose name comes first, in the direction of
    /// the signal. So the order of declarations does not change which is reported.
    fn cycle(&self, component: &[u32], layout: &Layout<'_>) -> Vec<u32> {
        let members: HashSet<u32> = component.iter().copied().collect();
        let name = |node: u32| (node < layout.end()).then(|| layout.name(node));
        let rank = |&node: &u32| (node >= layout.end(), name(node), node);
        let start = component.iter().copied().min_by_key(rank).unwrap_or_default();
        let (mut readers, mut waiting) = (HashMap::new(), VecDeque::from([start]));
        while let Some(node) = waiting.pop_front().filter(|_| !readers.contains_key(&start)) {
            let sources = self.sources(node).iter().filter(|source| members.contains(*source));
            waiting.extend(sources.filter(|&&source| readers.try_insert(source, node).is_ok()));
        }
        std::iter::successors(Some(start), |node| Some(readers[node]).filter(|&next| next != start))
            .collect()
    }
}

impl Loops {
    pub fn new(circuit: &Circuit<'_>) -> Self {
        let by_unit = vec![Paths::default(); circuit.units.len()];
        Self { by_unit, by_shape: vec![None; circuit.netlist.shapes().len()] }
    }

    /// Tells whether the paths through the unit were few enough to be kept for its instances.
    pub fn check<'a>(
        &mut self,
        notes: &mut CheckNotes<'_, 'a>,
        wiring: &Wiring<'a>,
    ) -> Result<bool> {
        let (circuit, unit, mut arcs) = (notes.circuit, notes.unit, Vec::new());
        let (bits, others) =
            self.arcs(circuit, unit, wiring, |from, to, _| arcs.push((from, to)))?;
        let graph = Graph::new(&std::mem::take(&mut arcs), bits, others);
        let components = cycles::components(graph.len(), 0..bits, |node| graph.sources(node));
        let loops: Vec<Vec<u32>> =
            components.iter().map(|component| graph.cycle(component, &wiring.layout)).collect();
        let steps = |cycle: &[u32]| -> Vec<_> {
            cycle.iter().copied().zip(cycle.iter().copied().cycle().skip(1)).collect()
        };
        let mut causes: HashMap<_, _> =
            loops.iter().flat_map(|cycle| steps(cycle)).map(|arc| (arc, None)).collect();
        if !causes.is_empty() {
            self.arcs(circuit, unit, wiring, |from, to, cause| {
                if let Some(known) = causes.get_mut(&(graph.index(from), graph.index(to))) {
                    known.get_or_insert_with(cause);
                }
            })?;
        }
        for cycle in &loops {
            let mut path: Vec<_> =
                steps(cycle).iter().filter_map(|arc| causes[arc].as_ref()).collect();
            path.dedup_by_key(|cause| &cause.0);
            let names: Vec<String> = path.iter().map(|cause| cause.0.to_string()).collect();
            let message = format!("feeds itself through {}", names.join(", "));
            notes.add(Loop, &wiring.layout.name(cycle[0]), path[0].1, &message);
        }
        if circuit.units[unit].parent.is_none() {
            return Ok(true);
        }
        let paths = summarise(&graph, circuit.interface(unit).pins(), &wiring.ports);
        let is_kept = paths.arcs.len() <= limits::PATHS_THROUGH;
        self.by_unit[unit] = if is_kept { paths } else { Paths::default() };
        Ok(is_kept)
    }

    /// Visits each arc of a unit. Gives the number of its bits, and of its other nodes.
    fn arcs<'a>(
        &mut self,
        circuit: &Circuit<'a>,
        unit: usize,
        wiring: &Wiring<'a>,
        mut visit: impl FnMut(u32, u32, Cause<'_, 'a>),
    ) -> Result<(Bit, u32)> {
        let mut arc = |from, to, cause: Cause<'_, 'a>| {
            if from >= FIRST_NET_BIT && to >= FIRST_NET_BIT {
                visit(from, to, cause);
            }
        };
        for assigned in &wiring.joins.assigned {
            let item = wiring.joins.statements[assigned.statement as usize].item;
            let name = || format!("the assign to {}", wiring.layout.name(assigned.target)).into();
            arc(assigned.source, assigned.target, &|| (name(), item));
        }
        let (mut pins, mut others, mut ends) = (Pins::new(circuit, unit, wiring), 0u32, Vec::new());
        let definition = circuit.definition_of(unit);
        let has_paths =
            definition.uses.iter().any(|used| !matches!(used.callee, Callee::Undefined));
        for instance in definition.module.instances().take(if has_paths { usize::MAX } else { 0 }) {
            let binding = circuit.binding(instance);
            let paths = match circuit.inside(binding.callee) {
                Some(child) => &self.by_unit[circuit.unit_of(unit, instance, child)],
                None => self.by_shape[instance.shape().index()]
                    .get_or_insert_with(|| leaf_paths(instance, binding)),
            };
            if paths.arcs.is_empty() {
                continue;
            }
            let lowered = pins.lower(instance)?;
            let by_port = binding.slots.iter().zip(0..).filter_map(|(it, at)| Some((it.port?, at)));
            let slots: Option<HashMap<usize, usize>> = lowered.callee.map(|_| by_port.collect());
            for element in 0..lowered.elements {
                let pin = |&(end, offset): &PinOffset| {
                    let slot =
                        slots.as_ref().map_or(Some(end), |slots| slots.get(&end).copied())?;
                    Some((pins.pin(&lowered, slot, element), offset))
                };
                ends.clear();
                let bit = |end| pin(end).map_or(OPEN, |(pin, offset)| pin.bit(offset));
                ends.extend(paths.ends.iter().map(bit));
                let inner = |node: u32| !(others + node - ends.len() as u32);
                let node =
                    |node: u32| ends.get(node as usize).copied().unwrap_or_else(|| inner(node));
                for &(from, to) in &paths.arcs {
                    let name = || match paths.ends.get(to as usize).and_then(pin) {
                        Some((pin, offset)) => pin.path(&lowered.name(element), offset),
                        None => lowered.name(element),
                    };
                    arc(node(from), node(to), &|| (name(), Item::Instance(instance)));
                }
                others += paths.nodes - ends.len() as u32;
                pins.lowerer.within_limit(others as usize / limits::BITS_PER_NET)?;
            }
        }
        for logic in wiring.logic.iter().chain(&pins.lowerer.logic) {
            logic_arcs(logic, &mut others, |from, to| {
                arc(from, to, &|| ("an expression".into(), logic.item))
            });
        }
        Ok((pins.lowerer.next_bit, others))
    }
}

/// Which input an output follows is known from a Liberty function or from the language.
fn leaf_paths<'a>(instance: Instance<'a>, binding: &Binding<'a>) -> Paths {
    let mut arcs: Vec<[PinOffset; 2]> = Vec::new();
    match binding.callee {
        Callee::Liberty(cell) => {
            let end = |operand| {
                let Operand::Pin(pin, offset) = operand else { return None };
                let key = Key::Name(cell.pins()[pin].name());
                let place =
                    binding.sorted.binary_search_by_key(&key, |&slot| binding.slots[slot].key);
                Some((binding.sorted[place.ok()?], offset))
            };
            for (output, bit) in cell.bits().filter(|(_, bit)| bit.direction != PinDirection::Inout)
            {
                let read =
                    bit.function().into_iter().chain(bit.three_state()).flat_map(|it| &it.operands);
                arcs.extend(read.filter_map(|&input| Some([end(input)?, end(output)?])));
            }
        }
        Callee::Gate
            if Gates::of_primitive(instance.cell(), &vec![OPEN; binding.slots.len()]).is_some() =>
        {
            let outputs =
                binding.slots.partition_point(|slot| slot.direction != PinDirection::Input);
            let inputs = outputs..binding.slots.len();
            for to in 0..outputs {
                arcs.extend(inputs.clone().map(|from| [(from, 0), (to, 0)]));
            }
        }
        _ => {}
    }
    let mut ends: Vec<PinOffset> = arcs.iter().flatten().copied().collect();
    ends.sort_unstable();
    ends.dedup();
    let node = |end| ends.partition_point(|&other| other < end) as u32;
    let arcs = arcs.iter().map(|&[from, to]| (node(from), node(to))).collect();
    Paths { nodes: ends.len() as u32, ends, arcs }
}

/// A carry chain may be written as one vector that reads itself, so only arcs that are sure count.
fn logic_arcs(logic: &Logic<'_>, others: &mut u32, mut arc: impl FnMut(u32, u32)) {
    let Some(Gates { gates, outputs }) = Gates::of_operators(logic) else {
        if logic.outputs.len() == 1
            && matches!(logic.kind, LogicKind::Operators | LogicKind::ThreeState)
        {
            logic.inputs.iter().for_each(|&input| arc(input, logic.outputs.start));
        }
        return;
    };
    let node = |place: usize| {
        if let Gate::Bit(bit) = gates[place] { bit } else { !(*others + place as u32) }
    };
    for (place, gate) in gates.iter().enumerate() {
        let operands = match *gate {
            Gate::Bit(_) => continue,
            Gate::Not(only) => &[only][..],
            Gate::Two(_, left, right) => &[left, right],
            Gate::Select(ref operands) => operands,
        };
        operands.iter().for_each(|&operand| arc(node(operand), node(place)));
    }
    outputs.iter().for_each(|&(bit, place)| arc(node(place), bit));
    *others += gates.len() as u32;
}

fn summarise(graph: &Graph, pins: &[CellPin], ports: &[Vec<Bit>]) -> Paths {
    let (mut paths, mut ends) = (Paths::default(), Vec::new());
    for (port, bits) in ports.iter().enumerate() {
        paths.ends.extend((0..bits.len()).map(|offset| (port, offset)));
        ends.extend(bits.iter().map(|&bit| (bit, pins[port].direction)));
    }
    paths.nodes = ends.len() as u32;
    let mut entries: HashMap<Bit, Vec<u32>> = HashMap::new();
    for (end, &(bit, _)) in (0..).zip(&ends).filter(|it| it.1.1 != PinDirection::Output) {
        entries.entry(bit).or_default().push(end);
    }
    // For each node that leads to an output: the nodes of `paths` that lead to it.
    let mut sets: HashMap<u32, Vec<u32>> = HashMap::new();
    for (end, &(bit, direction)) in (0..).zip(&ends).filter(|it| it.1.1 != PinDirection::Input) {
        let mut waiting = vec![(bit, false)];
        while let Some((node, is_ready)) = waiting.pop() {
            if is_ready {
                let read = graph.sources(node).iter().filter_map(|source| sets.get(source));
                let mut set: Vec<u32> = read.chain(entries.get(&node)).flatten().copied().collect();
                set.sort_unstable();
                set.dedup();
                if set.len() > WIDEST_SET {
                    paths.arcs.extend(set.drain(..).map(|from| (from, paths.nodes)));
                    set = vec![paths.nodes];
                    paths.nodes += 1;
                }
                sets.insert(node, set);
            } else if sets.try_insert(node, Vec::new()).is_ok() {
                waiting.push((node, true));
                waiting.extend(graph.sources(node).iter().map(|&source| (source, false)));
            }
        }
        // One net on two ports is a path only from an input to an output.
        let is_path = |&&from: &&u32| {
            ends.get(from as usize).is_none_or(|&(other, way_in)| {
                other != bit || (way_in, direction) == (PinDirection::Input, PinDirection::Output)
            })
        };
        paths.arcs.extend(sets[&bit].iter().filter(is_path).map(|&from| (from, end)));
    }
    paths
}
