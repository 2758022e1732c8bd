//! Gives the nodes of two designs their values, opening loops and merging clones on the way.

use super::flat::{Action, Driver, Flat, Node, Op, PartKind, PartPin, PinNames, Role};
use super::names::Spelling;
use super::pairing::{self, Paired};
use super::values::{FLOATS, Value, Values};
use super::{NEW, OLD};
use crate::{cycles, fingerprint};
use hashbrown::{HashMap, HashSet};

const UNSET: Value = Value(u32::MAX);
/// The value of a node whose inputs are being worked out.
const PENDING: Value = Value(u32::MAX - 1);
/// Clones of stored bits behind each other, such as a clock gate and the flip-flops that it feeds.
const CLONE_ROUNDS: usize = 4;

/// The value of each node of one design.
pub struct Evaluation {
    pub values: Vec<Value>,
    /// Whether a node read itself. It got a variable of its own, which equals nothing.
    has_loop: bool,
}

impl Evaluation {
    /// Works out what the parts read, and nothing else.
    fn new(flat: &Flat<'_, '_>, graph: &mut Values) -> Self {
        let mut this = Self { values: vec![UNSET; flat.drivers.len()], has_loop: false };
        this.extend(flat, (0..flat.nodes().start).chain(read_nodes(flat)), graph);
        this
    }

    pub fn extend(
        &mut self,
        flat: &Flat<'_, '_>,
        roots: impl Iterator<Item = Node>,
        graph: &mut Values,
    ) {
        let (mut path, mut inputs) = (Vec::new(), Vec::new());
        for root in roots {
            if self.values[root as usize] == UNSET {
                path.push((root, flat.inputs_of(root)));
            }
            while let Some((node, rest)) = path.last_mut() {
                let node = *node;
                self.values[node as usize] = PENDING;
                if let Some(at) =
                    rest.iter().position(|&input| self.values[input as usize] == UNSET)
                {
                    let next = rest[at];
                    *rest = &rest[at + 1..];
                    path.push((next, flat.inputs_of(next)));
                    continue;
                }
                path.pop();
                inputs.clear();
                inputs
                    .extend(flat.inputs_of(node).iter().map(|&input| self.values[input as usize]));
                for input in inputs.iter_mut().filter(|input| **input == PENDING) {
                    (*input, self.has_loop) = (graph.variable(0), true);
                }
                self.values[node as usize] = match flat.op(node).action {
                    // Power reaches such a rail outside the netlist, so only its name tells its level.
                    Action::Floating if flat.rails[node as usize] != 0 => {
                        graph.apply(fingerprint(flat.describe(node)), &[], 0)
                    }
                    Action::Floating => Value::Z,
                    Action::Source => Value(flat.drivers[node as usize].first),
                    Action::Assign => graph.assigned(inputs[0]),
                    Action::Table(table) => graph.function(table, &mut inputs),
                    Action::Select => graph.select([inputs[0], inputs[1], inputs[2]]),
                    Action::Apply(label, flags) => graph.apply(label, &inputs, flags),
                    Action::Resolve => graph.resolve(&mut inputs),
                };
            }
        }
    }
}

fn read_nodes(flat: &Flat<'_, '_>) -> impl Iterator<Item = Node> {
    flat.parts.iter().flat_map(|part| flat.points_of(part)).map(|point| point.node)
}

pub fn evaluate(
    flats: &mut [Flat<'_, '_>; 2],
    paired: &mut Paired,
    pins: &mut PinNames<'_>,
    graph: &mut Values,
) -> [Evaluation; 2] {
    let mut evaluations = flats.each_ref().map(|flat| Evaluation::new(flat, graph));
    // Buffers come and go, so they are cut only in the loops that have nothing else.
    for cuts_repeaters in [false, true] {
        if evaluations.iter().any(|evaluation| evaluation.has_loop) {
            cut_loops(flats, paired, cuts_repeaters, pins, graph);
            evaluations = flats.each_ref().map(|flat| Evaluation::new(flat, graph));
        }
    }
    for (side, flat) in flats.iter_mut().enumerate() {
        for _ in 0..CLONE_ROUNDS {
            if !merge_clones(flat, side, paired, &evaluations[side]) {
                break;
            }
            evaluations[side] = Evaluation::new(flat, graph);
        }
    }
    evaluations
}

/// Makes a pair of parts of each pair of nodes of which one stands in a loop. If all that they read
/// is equal, the loops solve the same equations.
fn cut_loops(
    flats: &mut [Flat<'_, '_>; 2],
    paired: &mut Paired,
    cuts_repeaters: bool,
    pins: &mut PinNames<'_>,
    graph: &mut Values,
) {
    let key = |flat: &Flat<'_, '_>, node: Node, spelling| {
        let op = flat.op(node);
        let origin =
            flat.origin_of(node).filter(|_| op.arity > 0 && (cuts_repeaters || !op.is_repeater))?;
        Some(fingerprint((flat.key(origin, spelling), &op.output)))
    };
    let mut in_loops = HashSet::new();
    for flat in &*flats {
        let components =
            cycles::components(flat.drivers.len(), read_nodes(flat), |node| flat.inputs_of(node));
        let members = components.iter().flatten();
        in_loops.extend(members.filter_map(|&node| key(flat, node, Spelling::Loose)));
    }
    let nodes = flats.each_ref().map(|flat| {
        let is_cut = |&node: &Node| {
            key(flat, node, Spelling::Loose).is_some_and(|key| in_loops.contains(&key))
        };
        flat.nodes().filter(is_cut).collect()
    });
    let cuts = pairing::by_path(nodes, |side, node, spelling| {
        key(&flats[side], node, spelling).unwrap_or(0)
    });
    for nodes in cuts.pairs {
        let is_table = |side: usize| matches!(flats[side].op(nodes[side]).action, Action::Table(_));
        let variable = graph.variable(if is_table(OLD) && is_table(NEW) { 0 } else { FLOATS });
        paired.pairs.push([OLD, NEW].map(|side| {
            let (flat, node) = (&mut flats[side], nodes[side]);
            let (driver, output) = (flat.drivers[node as usize], flat.op(node).output.clone());
            let op = flat.add_op(Op { output, ..Op::new(Action::Source, 0) });
            flat.drivers[node as usize] = Driver { op, first: variable.0, ..driver };
            let (node, first) = (flat.add_node(driver), flat.points.len());
            flat.points.push(PartPin::new(node, pins.nameless(0), Role::Watches));
            flat.add_part(PartKind::Cut, driver.origin, 0, 0, first);
            flat.parts.len() as u32 - 1
        }));
    }
}

/// A stored bit without a partner takes the variable of a paired one with the same kind and controls.
fn merge_clones(
    flat: &mut Flat<'_, '_>,
    side: usize,
    paired: &mut Paired,
    evaluation: &Evaluation,
) -> bool {
    let state_and_behaviour = |part: u32| {
        let part =
            Some(&flat.parts[part as usize]).filter(|part| part.kind == PartKind::Storage)?;
        let points = flat.points_of(part);
        let controls = points.iter().filter(|point| point.role != Role::Drives);
        let controls: Vec<Value> =
            controls.map(|point| evaluation.values[point.node as usize]).collect();
        let state = points.iter().find(|point| point.role == Role::Drives)?.node;
        Some((state, (part.signature, controls)))
    };
    if !paired.lone[side].iter().any(|&part| state_and_behaviour(part).is_some()) {
        return false;
    }
    let originals = paired.pairs.iter().filter_map(|pair| state_and_behaviour(pair[side]));
    let originals: HashMap<_, _> = originals.map(|(state, behaviour)| (behaviour, state)).collect();
    let mut clones = Vec::new();
    paired.lone[side].retain(|&part| {
        let clone =
            state_and_behaviour(part).and_then(|(state, it)| Some((state, *originals.get(&it)?)));
        clones.extend(clone);
        clone.is_none()
    });
    for &(clone, original) in &clones {
        flat.drivers[clone as usize].first = flat.drivers[original as usize].first;
    }
    !clones.is_empty()
}
