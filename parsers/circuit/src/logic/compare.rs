//! The steps of a comparison of logic, and the differences between parts.

use super::blame::{Mismatch, blame};
use super::defaults::StubDefaults;
use super::evaluate::{Evaluation, evaluate};
use super::flat::{Action, FEEDS_POWER, Flat, Node, PartKind, PartPin, PinNames, Role};
use super::flatten::flatten;
use super::operators::Grain;
use super::pairing::Paired;
use super::values::{Value, Values};
use super::{NEW, OLD, SeenThrough, parts};
use crate::bits::{Classes, OPEN};
use crate::diff::{Compared, Difference, DifferenceKind, added_or_removed, diff, place_on};
use crate::error::{Place, Result};
use crate::link::{Circuit, Gap};
use hashbrown::{HashMap, HashSet};

/// What [`diff_logic`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogicCompared {
    /// The differences. Their names are paths below the top, which is their module.
    pub compared: Compared,
    /// The changes that do not count.
    pub seen_through: SeenThrough,
}

/// Compares what two designs compute, below their tops and across the hierarchy.
///
/// Ports, flip-flops, latches and cells of unknown function are paired by path. A difference names
/// the first cell at which the two sides part. The library may be empty: gates and operators are
/// still worked out, and undefined cells are cells of unknown function.
///
/// # Errors
/// Fails if a module contains itself, or if a flattened design is larger than the limit.
pub fn diff_logic<'a>(old: &Circuit<'a>, new: &Circuit<'a>) -> Result<LogicCompared> {
    let circuits = [old, new];
    let (tops, mut differences) = pair_tops(circuits);
    let mut outcome = compare(circuits, &tops, Grain::Whole)?;
    if !outcome.differences.is_empty() && outcome.has_merged_gates {
        let finer = compare(circuits, &tops, Grain::Operator)?;
        outcome = std::cmp::min_by_key(outcome, finer, |it| it.differences.len());
    }
    let Outcome { mut doubts, gaps, seen_through, .. } = outcome;
    differences.extend(outcome.differences);
    for (side, circuit) in circuits.into_iter().enumerate() {
        let has_far_names = circuit.netlist.hierarchical_names().next().is_some();
        let doubt = |top| (side, Gap::new(top, "or another uses a hierarchical name"));
        doubts.extend(circuit.tops().take(1).filter(|_| has_far_names).map(doubt));
    }
    if !doubts.is_empty() {
        // What cannot be evaluated can still be shown to be built alike.
        let structure = diff(old, new)?;
        if structure.differences.is_empty() {
            return Ok(LogicCompared { compared: structure, seen_through });
        }
        differences.iter_mut().for_each(|it| it.is_shown &= it.kind == DifferenceKind::Port);
        let mut said = HashSet::new();
        for (side, doubt) in doubts.into_iter().filter(|it| said.insert(it.1.message.clone())) {
            let top = circuits[side].tops().next().map(|top| top.name()).unwrap_or_default();
            let message = format!("is not shown to be the same: {}", doubt.message);
            let places = place_on(side, doubt.place);
            let difference = Difference::new(DifferenceKind::Module, top, top, places, message);
            differences.push(Difference { is_shown: false, ..difference });
        }
    }
    differences.sort_by_key(|it| (it.kind != DifferenceKind::Connection, it.kind, !it.is_shown));
    Ok(LogicCompared { compared: Compared { differences, gaps }, seen_through })
}

/// Two single tops are a pair whatever they are called.
fn pair_tops(circuits: [&Circuit<'_>; 2]) -> ([Vec<usize>; 2], Vec<Difference>) {
    if circuits.iter().all(|circuit| circuit.tops.len() == 1) {
        return (circuits.map(|circuit| circuit.tops.clone()), Vec::new());
    }
    let named = circuits.map(|it| it.tops().map(|top| top.name()).zip(it.tops.iter().copied()));
    let named = named.map(HashMap::<_, _>::from_iter);
    let has_common = named[OLD].keys().any(|name| named[NEW].contains_key(name));
    let (mut tops, mut differences) = ([Vec::new(), Vec::new()], Vec::new());
    for (side, circuit) in circuits.into_iter().enumerate() {
        for top in circuit.tops() {
            let name = top.name();
            if named[1 - side].contains_key(name) {
                (0..2).filter(|_| side == OLD).for_each(|each| tops[each].push(named[each][name]));
            // Flattening and edits leave modules behind that the other design still uses.
            } else if !has_common || circuits[1 - side].definition_named(name).is_none() {
                let message = format!("is a top that {}", added_or_removed(side));
                let (kind, places) =
                    (DifferenceKind::Module, place_on(side, Place::of_module(top)));
                differences.push(Difference::new(kind, name, name, places, message));
            }
        }
    }
    (tops, differences)
}

struct Outcome {
    differences: Vec<Difference>,
    gaps: Vec<Gap>,
    /// Each with its side.
    doubts: Vec<(usize, Gap)>,
    seen_through: SeenThrough,
    has_merged_gates: bool,
}

fn compare<'a>(
    circuits: [&Circuit<'a>; 2],
    tops: &[Vec<usize>; 2],
    grain: Grain,
) -> Result<Outcome> {
    let (mut graph, mut pins, mut differences) = (Values::new(), PinNames::default(), Vec::new());
    let mut flat = |side: usize| flatten(circuits[side], &tops[side], grain, &mut graph, &mut pins);
    let mut flats = [flat(OLD)?, flat(NEW)?];
    let aliases = flats.each_ref().map(Flat::aliases);
    flats.iter_mut().zip(&aliases).for_each(|(flat, aliases)| flat.drop_power(aliases, &pins));
    let mut paired = parts::pair(&flats);
    let idle = [OLD, NEW].map(|side| idle_ports(&flats[side], &paired.lone[side], &aliases[side]));
    (0..2).for_each(|side| flats[side].counts.power_ports = idle[side].len() as u64);
    let seen_through = SeenThrough::new(&flats);
    let presumed = parts::connect(&mut flats, &paired, aliases, &pins, &mut graph);
    let mut evaluations = evaluate(&mut flats, &mut paired, &mut pins, &mut graph);
    let mismatches = compare_pairs(&flats, &paired, &evaluations, &mut graph, &mut differences);
    let mut reported = [HashSet::new(), HashSet::new()];
    for (side, flat) in flats.iter().enumerate() {
        paired.lone[side].retain(|part| !idle[side].contains(part));
        let roots = mismatches.iter().map(|mismatch| mismatch.nodes[side]).collect();
        for part in lone_parts(flat, &paired.lone[side], roots) {
            let part = &flat.parts[part as usize];
            if reported[side].insert(part.origin) {
                differences.push(lone_difference(flat, side, part.kind, part.origin));
            }
        }
    }
    if !mismatches.is_empty() {
        for (flat, evaluation) in flats.iter().zip(&mut evaluations) {
            evaluation.extend(flat, flat.nodes(), &mut graph);
        }
        differences.extend(blame(&flats, &evaluations, &graph, &pins, &reported, &mismatches));
    }
    let gap = |origin| {
        let (path, cell) = (flats[NEW].path(origin), flats[NEW].cell(origin).unwrap_or_default());
        let message = format!(
            "pins of unknown direction, as of {path} ({cell}), were taken to be inputs where one design drives them"
        );
        Gap { place: flats[NEW].place(origin), message }
    };
    let doubts =
        (0..2).flat_map(|side| flats[side].doubts.iter().map(move |it| (side, it.clone())));
    Ok(Outcome {
        differences,
        gaps: presumed.map(gap).into_iter().collect(),
        doubts: doubts.collect(),
        seen_through,
        has_merged_gates: flats.iter().any(|flat| flat.has_merged_gates),
    })
}

/// The lone ports that feed no signal: rails, inouts, and beside new rails also inputs, since a
/// powered netlist lists the rails that it does not use as well.
fn idle_ports(flat: &Flat<'_, '_>, lone: &[u32], aliases: &Classes) -> HashSet<u32> {
    let part = |part: u32| &flat.parts[part as usize];
    let mut ports: HashSet<u32> =
        lone.iter().copied().filter(|&it| part(it).kind == PartKind::Port).collect();
    if !ports.is_empty() {
        let is_signal = flat.signal_nets(aliases);
        let points = |port| flat.points_of(part(port)).iter();
        ports.retain(|&port| points(port).all(|it| !is_signal[aliases.root(it.node) as usize]));
        let has_rails = ports.iter().any(|&port| flat.is_on_rails(part(port)));
        ports.retain(|&port| has_rails || points(port).all(|it| it.role == Role::Shares));
    }
    ports
}

/// Reports the pairs that are unlike, and gives the points of the others that read unequal values.
fn compare_pairs(
    flats: &[Flat<'_, '_>; 2],
    paired: &Paired,
    evaluations: &[Evaluation; 2],
    graph: &mut Values,
    differences: &mut Vec<Difference>,
) -> Vec<Mismatch> {
    let is_powered = flats.each_ref().map(|flat| flat.rails.iter().any(|&rail| rail != 0));
    let (mut mismatches, mut zipped, mut unlike) = (Vec::new(), Vec::new(), HashSet::new());
    let mut defaults = StubDefaults::default();
    for &pair in &paired.pairs {
        let parts = [OLD, NEW].map(|side| &flats[side].parts[pair[side] as usize]);
        let (kind, origins) = (parts[NEW].kind, parts.map(|part| part.origin));
        if kind == PartKind::Port && (0..2).all(|side| flats[side].is_on_rails(parts[side])) {
            continue;
        }
        parts::zip_points(flats, pair, &mut zipped);
        let points = |places: &[Option<usize>; 2]| {
            [OLD, NEW].map(|side| Some(flats[side].points[places[side]?]))
        };
        let nodes =
            |points: [Option<PartPin>; 2]| points.map(|it| it.map_or(OPEN, |point| point.node));
        // A flip-flop that gains or loses a reset has no pin to name for that.
        let has_other_controls = kind == PartKind::Storage
            && zipped.iter().map(points).map(nodes).any(|nodes| {
                let values = [OLD, NEW].map(|side| evaluations[side].values[nodes[side] as usize]);
                nodes.iter().any(|&node| node < flats[OLD].nodes().start)
                    && values[OLD] != values[NEW]
            });
        let has_other_defaults = kind == PartKind::Cell && defaults.differ(flats, origins);
        if parts[OLD].signature != parts[NEW].signature || has_other_controls || has_other_defaults
        {
            differences
                .extend(unlike.insert(origins).then(|| unlike_difference(flats, kind, origins)));
            continue;
        }
        for points in zipped.iter().map(points) {
            let nodes = nodes(points);
            let has = |role| points.iter().flatten().any(|point| point.role == role);
            let mut values = [OLD, NEW].map(|side| evaluations[side].values[nodes[side] as usize]);
            let is_input = |point: &PartPin| matches!(point.role, Role::Reads | Role::Presumed);
            if points.iter().flatten().all(is_input) {
                values = values.map(|value| graph.sensed(value));
            }
            let (side, point) = match points {
                [_, Some(point)] => (NEW, point),
                [Some(point), _] => (OLD, point),
                _ => continue,
            };
            let flat = &flats[side];
            let is_same = match points[1 - side] {
                Some(other) if [point.role, other.role] == [Role::Drives; 2] => true,
                // Where nothing drives a pin that was taken for an input, it may be the driver.
                Some(_) => {
                    values[OLD] == values[NEW] && !(has(Role::Presumed) && values[OLD] == Value::X)
                }
                None if flat.is_power(&point) => {
                    flat.rails[point.node as usize] & FEEDS_POWER != 0 || !is_powered[1 - side]
                }
                None if matches!(point.role, Role::Reads | Role::Watches) => {
                    values[OLD] == values[NEW]
                }
                None => {
                    point.role == Role::Drives
                        || point.node >= flat.nodes().start
                            && flat.op(point.node).action == Action::Source
                }
            };
            if !is_same {
                mismatches.push(Mismatch { origins, pin: point.pin, nodes, values });
            }
        }
    }
    mismatches
}

/// The lone parts that count: stored bits only if they lead to one of `waiting`.
fn lone_parts(flat: &Flat<'_, '_>, lone: &[u32], mut waiting: Vec<Node>) -> Vec<u32> {
    let points = |part: u32| flat.points_of(&flat.parts[part as usize]).iter();
    let is_stored = |part: &u32| flat.parts[*part as usize].kind == PartKind::Storage;
    let (stored, mut counted): (Vec<u32>, Vec<u32>) = lone.iter().copied().partition(is_stored);
    let states = |&part: &u32| {
        points(part).filter(|it| it.role == Role::Drives).map(move |it| (it.node, part))
    };
    let mut states: HashMap<Node, u32> = stored.iter().flat_map(states).collect();
    let mut is_seen = vec![false; flat.drivers.len()];
    while let Some(node) = waiting.pop().filter(|_| !states.is_empty()) {
        if !std::mem::replace(&mut is_seen[node as usize], true) {
            waiting.extend(flat.inputs_of(node));
            if let Some(part) = states.remove(&node) {
                counted.push(part);
                waiting.extend(points(part).map(|point| point.node));
            }
        }
    }
    counted.sort_unstable();
    counted
}

fn lone_difference(flat: &Flat<'_, '_>, side: usize, kind: PartKind, origin: u32) -> Difference {
    let (change, cell) = (added_or_removed(side), flat.cell(origin));
    let (kind, message) = match (kind, cell) {
        (PartKind::Port, _) => (DifferenceKind::Port, change.to_owned()),
        (kind, Some(cell)) => {
            let why =
                if kind == PartKind::Storage { "holds state" } else { "its function is not known" };
            (DifferenceKind::Instance, format!("({cell}) {change} or renamed, and {why}"))
        }
        (_, None) => (DifferenceKind::Logic, format!("{change} or moved, and is not evaluated")),
    };
    let places = place_on(side, flat.place(origin));
    let mut difference =
        Difference::new(kind, flat.top(origin), &flat.path(origin), places, message);
    difference.cells[side] = cell.map(Into::into);
    Difference { is_shown: kind == DifferenceKind::Port, ..difference }
}

fn unlike_difference(flats: &[Flat<'_, '_>; 2], kind: PartKind, origins: [u32; 2]) -> Difference {
    let cells = [OLD, NEW].map(|side| flats[side].cell(origins[side]));
    let (kind, message) = match (kind, cells) {
        (PartKind::Port, _) => (DifferenceKind::Port, "has another direction or range".to_owned()),
        (_, [Some(old), Some(new)]) if old != new => {
            let message = format!("was {old} and is now {new}, which is not shown to do the same");
            (DifferenceKind::Cell, message)
        }
        (_, [Some(_), _]) => {
            (DifferenceKind::Parameter, "has other parameters, or another table".to_owned())
        }
        _ => (DifferenceKind::Logic, "changed, and is not evaluated".to_owned()),
    };
    let places = [OLD, NEW].map(|side| Some(flats[side].place(origins[side])));
    let (top, path) = (flats[NEW].top(origins[NEW]), flats[NEW].path(origins[NEW]));
    let mut difference = Difference::new(kind, top, &path, places, message);
    if kind == DifferenceKind::Cell {
        difference.cells = cells.map(|cell| cell.map(Into::into));
    }
    Difference { is_shown: kind == DifferenceKind::Port, ..difference }
}
