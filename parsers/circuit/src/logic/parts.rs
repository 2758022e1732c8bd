//! Pairs the parts of two designs, and gives what each pair drives one variable.

use super::flat::{Action, Driver, Flat, NONE, Node, Op, PartKind, PinNames, Role};
use super::names::Spelling;
use super::pairing::{self, Paired};
use super::values::{FLOATS, Values};
use super::{NEW, OLD};
use crate::bits::{Classes, FIRST_NET_BIT};
use crate::fingerprint;
use hashbrown::HashMap;

pub fn pair(flats: &[Flat<'_, '_>; 2]) -> Paired {
    let parts = flats.each_ref().map(|flat| (0..flat.parts.len() as u32).collect());
    pairing::by_path(parts, |side, part, spelling| {
        let part = &flats[side].parts[part as usize];
        let spelling = if part.kind == PartKind::Port { Spelling::Exact } else { spelling };
        fingerprint((flats[side].key(part.origin, spelling), part.kind, part.index))
    })
}

/// The places of the points of two parts, side by side for each pin. Either part may be [`NONE`].
pub fn zip_points(
    flats: &[Flat<'_, '_>; 2],
    parts: [u32; 2],
    zipped: &mut Vec<[Option<usize>; 2]>,
) {
    let mut ranges = [OLD, NEW].map(|side| {
        flats[side].parts.get(parts[side] as usize).map_or(0..0, |part| part.points.clone())
    });
    zipped.clear();
    loop {
        let pins = [OLD, NEW]
            .map(|side| Some(flats[side].points[ranges[side].clone().next()? as usize].pin));
        let Some(lowest) = pins.into_iter().flatten().min() else { return };
        let take = |side: usize| {
            (pins[side]? == lowest).then(|| ranges[side].next().map(|at| at as usize))?
        };
        zipped.push([OLD, NEW].map(take));
    }
}

/// Tells which nodes have a driver that leaves no room for another.
struct Driven<'d> {
    aliases: &'d Classes,
    is_driven: Vec<bool>,
    has_unknown_pin: Vec<bool>,
}

impl<'d> Driven<'d> {
    fn new(flat: &Flat<'_, '_>, aliases: &'d Classes) -> Self {
        let is_driven = |node: Node| match flat.op(node).action {
            Action::Assign => (1..FIRST_NET_BIT).contains(&flat.inputs_of(node)[0]),
            action => matches!(action, Action::Table(_) | Action::Source),
        };
        let mut is_driven: Vec<bool> = (0..flat.nodes().end).map(is_driven).collect();
        let mut has_unknown_pin = vec![false; is_driven.len()];
        for part in &flat.parts {
            for point in flat.points_of(part) {
                match point.role {
                    Role::Unknown if part.kind != PartKind::Port => {
                        has_unknown_pin[point.node as usize] = true
                    }
                    Role::Unknown | Role::Drives => is_driven[point.node as usize] = true,
                    _ => {}
                }
            }
        }
        Self { aliases, is_driven, has_unknown_pin }
    }

    fn holds(&self, node: Node) -> bool {
        let root = self.aliases.root(node) as usize;
        self.is_driven[root] || root != node as usize && self.has_unknown_pin[root]
    }
}

/// Drives the nodes that parts may drive. A pin of unknown direction is an input if its net has
/// a driver in either design. Gives the origin in the new design of one that only one design tells of.
pub fn connect(
    flats: &mut [Flat<'_, '_>; 2],
    paired: &Paired,
    aliases: [Classes; 2],
    pins: &PinNames<'_>,
    values: &mut Values,
) -> Option<u32> {
    let driven = [OLD, NEW].map(|side| Driven::new(&flats[side], &aliases[side]));
    let (mut zipped, mut ops, mut presumed) = (Vec::new(), [HashMap::new(), HashMap::new()], None);
    let [old, new] = &paired.lone;
    let lone = old.iter().map(|&part| [part, NONE]).chain(new.iter().map(|&part| [NONE, part]));
    for parts in paired.pairs.iter().copied().chain(lone) {
        zip_points(flats, parts, &mut zipped);
        let present = if parts[NEW] == NONE { OLD } else { NEW };
        let is_cell = flats[present].parts[parts[present] as usize].kind == PartKind::Cell;
        for places in &zipped {
            let points = [OLD, NEW].map(|side| Some(flats[side].points[places[side]?]));
            let is_input = [OLD, NEW].map(|side| {
                points[side].map(|point| {
                    flats[side].is_power(&point)
                        || point.role == Role::Reads
                        || is_cell && point.role == Role::Unknown && driven[side].holds(point.node)
                })
            });
            let floats = points.iter().flatten().any(|point| point.role == Role::Shares);
            let mut variable = None;
            for (side, flat) in flats.iter_mut().enumerate() {
                let (Some(place), Some(point)) = (places[side], points[side]) else { continue };
                let origin = flat.parts[parts[side] as usize].origin;
                if is_input[side] == Some(true) {
                    flat.points[place].role = Role::Reads;
                } else if is_input[1 - side] == Some(true) && point.role == Role::Unknown {
                    flat.points[place].role = Role::Presumed;
                    presumed = presumed.or(Some(parts[NEW]));
                } else if point.role != Role::Watches {
                    let value = *variable
                        .get_or_insert_with(|| values.variable(if floats { FLOATS } else { 0 }));
                    let op = *ops[side].entry(point.pin).or_insert_with(|| {
                        let output = pins.names[point.pin as usize].clone();
                        flat.add_op(Op { output, ..Op::new(Action::Source, 0) })
                    });
                    flat.drive(point.node, Driver { op, first: value.0, origin });
                }
            }
        }
    }
    flats.iter_mut().for_each(Flat::resolve);
    presumed.map(|part| flats[NEW].parts[part as usize].origin)
}
