//! Compares two units as their instances see them: ports and parameters.

use super::notes::DiffNotes;
use super::side::Side;
use super::{Detail, DifferenceKind, NEW, OLD};
use crate::constant::Value;
use crate::error::{Place, several};
use crate::link::Key;
use crate::{CellPin, PinDirection};
use hashbrown::HashMap;

/// Reports the ports that differ, and gives the pairs of those whose bits can be compared.
pub fn pair(sides: &[Side<'_, '_>; 2], notes: &mut DiffNotes<'_>) -> Vec<[usize; 2]> {
    let cells = sides.each_ref().map(|side| side.circuit.interface(side.index));
    let signs = sides.each_ref().map(signs);
    let (mut pairs, mut order) = (Vec::new(), Vec::new());
    for side in [OLD, NEW] {
        let other = cells[1 - side];
        for (position, pin) in cells[side].pins().iter().enumerate() {
            let same_place = other.pins().get(position).is_some_and(|other| other.name == pin.name);
            let (key, partner) = match pin.name.is_empty() {
                true => (Key::Position(position), same_place.then_some(position)),
                false if same_place => (Key::Name(pin.name()), Some(position)),
                false => (Key::Name(pin.name()), other.position(&pin.name)),
            };
            let Some(partner) = partner else {
                let place = Place::of_module(sides[side].unit.module);
                notes.add_lone(DifferenceKind::Port, &key.text(), side, place);
                continue;
            };
            // A name that stands twice in one list is met once more from the new side.
            if side == OLD || !same_place && cells[NEW].position(&pin.name) != Some(position) {
                let pair = if side == OLD { [position, partner] } else { [partner, position] };
                let [old, new] =
                    [OLD, NEW].map(|at| outline(&cells[at].pins()[pair[at]], signs[at][pair[at]]));
                if old != new {
                    let message = format!("was {}{} and is now {}{}", old.0, old.1, new.0, new.1);
                    notes.add(DifferenceKind::Port, &key.text(), places(sides), message);
                }
                pairs.extend((old.1 == new.1).then_some(pair));
                order.push((key, pair));
            }
        }
    }
    compare_order(sides, DifferenceKind::Port, &order, notes);
    let [old, new] = sides.each_ref().map(|side| side.definition.directives.open_inputs);
    if old != new && sides[OLD].design.counts(Detail::UnconnectedDrive) {
        let message = "has another `unconnected_drive for its open inputs";
        notes.add(DifferenceKind::Module, notes.modules[NEW], places(sides), message);
    }
    pairs
}

/// A parameter that only one side has is no difference: writers leave out those that they resolved.
pub fn compare_parameters(sides: &[Side<'_, '_>; 2], notes: &mut DiffNotes<'_>) {
    // Of two parameters with one name, the first counts.
    let mut positions = HashMap::new();
    for (position, name) in sides[NEW].definition.open_parameters().enumerate() {
        positions.entry(name).or_insert(position);
    }
    let defaults =
        sides.each_ref().map(|side| &side.circuit.units[side.unit.definition].parameters);
    let mut order = Vec::new();
    for (position, name) in sides[OLD].definition.open_parameters().enumerate() {
        order.extend(positions.remove(name).map(|partner| (Key::Name(name), [position, partner])));
        if let [Some(old), Some(new)] = defaults.map(|parameters| parameters.get(name))
            && old.canonical() != new.canonical()
        {
            note_values(name, [Some(old), Some(new)], places(sides), notes);
        }
    }
    compare_order(sides, DifferenceKind::Parameter, &order, notes);
}

/// Reports a parameter whose two values are not known to be equal.
pub fn note_values(
    name: &[u8],
    values: [Option<&Value>; 2],
    places: [Option<Place>; 2],
    notes: &mut DiffNotes<'_>,
) {
    let [old, new] = values.map(|value| value.map_or("not set".to_owned(), Value::to_string));
    let message = match old == new {
        true => {
            "is not shown to be the same: its type, or what it is made from, changed".to_owned()
        }
        false => format!("was {old} and is now {new}"),
    };
    let is_known = !values.iter().any(|value| matches!(value, Some(Value::Other(_))));
    notes.add(DifferenceKind::Parameter, name, places, message).is_shown = is_known && old != new;
}

/// The order counts where an instance that is not compared could go by position.
fn compare_order(
    sides: &[Side<'_, '_>; 2],
    kind: DifferenceKind,
    order: &[(Key<'_>, [usize; 2])],
    notes: &mut DiffNotes<'_>,
) {
    let counts = sides.iter().all(|Side { design, unit, .. }| {
        design.counts(Detail::PortOrder)
            && (unit.parent.is_none() || design.is_used_unseen[unit.definition])
    });
    if let Some([first, second]) =
        order.windows(2).find(|two| counts && two[0].1[NEW] > two[1].1[NEW])
    {
        let message = format!("was before {} and is now after it", second.0);
        notes.add(kind, &first.0.text(), places(sides), message);
    }
}

pub fn places(sides: &[Side<'_, '_>; 2]) -> [Option<Place>; 2] {
    sides.each_ref().map(|side| Some(Place::of_module(side.unit.module)))
}

/// Whether each port is signed.
fn signs(side: &Side<'_, '_>) -> Vec<bool> {
    let is_signed = |(net, _)| side.wiring.layout.of(net).1.is_signed;
    side.unit.module.ports().map(|port| port.as_net().is_some_and(is_signed)).collect()
}

/// The direction and the range of a port, in words. The sign of an output widens it.
fn outline(pin: &CellPin, is_signed: bool) -> (&'static str, String) {
    let direction = match pin.direction {
        PinDirection::Input => "an input",
        PinDirection::Output | PinDirection::ThreeState if is_signed => "a signed output",
        PinDirection::Output | PinDirection::ThreeState => "an output",
        PinDirection::Inout => "an inout",
        _ => "without a direction",
    };
    let range = match (pin.span, pin.width) {
        (_, Some(1)) => String::new(),
        (Some(span), _) if span.right != 0 => format!(" {span}"),
        (_, Some(0)) => format!(" of {}", several(0, "bit")),
        (_, Some(width)) => format!(" [{}:0]", width - 1),
        (_, None) => " of unknown width".to_owned(),
    };
    (direction, range)
}
