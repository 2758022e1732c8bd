//! Compares two units: their ports and parameters here, and then all else.

use super::instances::Match;
use super::nets::{Contact, Votes};
use super::pairing::{Element, pair_up};
use super::{DifferenceKind, NEW, Notes, OLD, unnamed};
use crate::bits::{Bit, FIRST_NET_BIT, Pins, Wiring, entry};
use crate::error::{Place, Result, several};
use crate::link::{Circuit, Key, Unit};
use crate::{CellPin, PinDirection};
use gatebench_netlist::{Instance, Item};

/// One of the two units.
pub struct Side<'s, 'a> {
    pub circuit: &'s Circuit<'a>,
    pub index: usize,
    pub unit: &'s Unit<'a>,
    pub wiring: Wiring<'a>,
    /// For each class that is tied to constants, their set.
    constants: Vec<u8>,
}

impl<'s, 'a> Side<'s, 'a> {
    fn new(circuit: &'s Circuit<'a>, index: usize) -> Result<Self> {
        let unit = &circuit.units[index];
        let (wiring, mut constants) = (Wiring::new(circuit, unit)?, Vec::new());
        for &(bit, constant) in wiring.joins.ties.iter().chain(&wiring.joins.supplies) {
            *entry(&mut constants, wiring.classes.root(bit), 0) |= constant as u8;
        }
        Ok(Self { circuit, index, unit, wiring, constants })
    }

    /// A net that is tied to a constant is that constant.
    #[inline]
    pub fn class(&self, bit: Bit) -> Bit {
        let root = self.wiring.classes.root(bit);
        match self.constants.get(root as usize) {
            Some(&constant @ 1..) => constant.into(),
            _ => root,
        }
    }

    pub fn pins(&self) -> Pins<'_, 'a> {
        Pins::new(self.circuit, self.index, &self.wiring)
    }

    pub fn place(&self, item: Item<'a>) -> Place {
        Place::of_item(item, self.unit.module)
    }

    /// The name of `bit`, with the constant that it stands for.
    pub fn describe(&self, bit: Bit) -> String {
        let name = self.wiring.layout.name(bit);
        match self.class(bit) {
            class @ ..FIRST_NET_BIT if class != bit => {
                format!("{name} ({})", self.wiring.layout.name(class))
            }
            _ => name.to_string(),
        }
    }
}

pub fn compare<'a>(
    circuits: [&Circuit<'a>; 2],
    units: [usize; 2],
    notes: &mut Notes<'_>,
) -> Result<()> {
    let sides = [Side::new(circuits[OLD], units[OLD])?, Side::new(circuits[NEW], units[NEW])?];
    compare_defaults(&sides, notes);
    let ports = pair_ports(&sides, notes);
    let mut votes = Votes::new(&sides);
    let (pins, unnamed) = walk(&sides, &ports, notes, |contact| votes.cast(contact))?;
    let partners = match votes.undisputed() {
        Ok(partners) => partners,
        Err(mut dispute) => {
            let mut repeated = Notes { module: notes.module, differences: &mut Vec::new() };
            walk(&sides, &ports, &mut repeated, |contact| dispute.hear(contact))?;
            dispute.settle(notes)
        }
    };
    unnamed::compare(&sides, pins, unnamed, partners, notes)
}

/// Shows `visit` each bit of each pair of ports and pins. Gives what lowered the pins, and the
/// instances that have no name.
fn walk<'s, 'a>(
    sides: &'s [Side<'s, 'a>; 2],
    ports: &[[usize; 2]],
    notes: &mut Notes<'_>,
    mut visit: impl FnMut(Contact<'_, 'a>),
) -> Result<([Pins<'s, 'a>; 2], [Vec<Instance<'a>>; 2])> {
    let items = sides.each_ref().map(|side| Item::Module(side.unit.module));
    let interface = sides[OLD].circuit.interface(sides[OLD].index);
    for &[old, new] in ports {
        let pairs = sides[OLD].wiring.ports[old].iter().zip(&sides[NEW].wiring.ports[new]);
        for (offset, (&old_bit, &new_bit)) in pairs.enumerate() {
            let name = || sides[OLD].wiring.port_name(&interface.pins()[old], old, offset);
            visit(Contact { bits: [old_bit, new_bit], origin: &|| (name(), items) });
        }
    }
    let mut matcher = Match::new(sides);
    let leftovers = pair_up(sides, |pair| matcher.compare(pair, notes, &mut visit))?;
    for (side, elements) in leftovers.lone.iter().enumerate() {
        for (name, Element { instance, .. }) in elements {
            let detail = format!(" ({})", instance.cell());
            notes.add_lone(
                DifferenceKind::Instance,
                name,
                side,
                Place::of_instance(*instance),
                &detail,
            );
        }
    }
    Ok((matcher.pins, leftovers.unnamed))
}

/// Reports the ports that differ, and gives the pairs of those whose bits can be compared.
fn pair_ports(sides: &[Side<'_, '_>; 2], notes: &mut Notes<'_>) -> Vec<[usize; 2]> {
    let cells = sides.each_ref().map(|side| side.circuit.interface(side.index));
    let places = || sides.each_ref().map(|side| Some(Place::of_module(side.unit.module)));
    let mut pairs = Vec::new();
    for side in [OLD, NEW] {
        let other = cells[1 - side];
        for (position, pin) in cells[side].pins().iter().enumerate() {
            let same_place = other.pins().get(position).is_some_and(|other| other.name == pin.name);
            let (key, partner) = match pin.name.is_empty() {
                true => (Key::Position(position), same_place.then_some(position)),
                false => (
                    Key::Name(pin.name()),
                    if same_place { Some(position) } else { other.position(&pin.name) },
                ),
            };
            let Some(partner) = partner else {
                notes.add_lone(
                    DifferenceKind::Port,
                    &key.text(),
                    side,
                    Place::of_module(sides[side].unit.module),
                    "",
                );
                continue;
            };
            if side == OLD {
                let [old, new] = [pin, &other.pins()[partner]].map(outline);
                if old != new {
                    let message = format!("was {}{} and is now {}{}", old.0, old.1, new.0, new.1);
                    notes.add(DifferenceKind::Port, &key.text(), places(), message);
                }
                pairs.extend((old.1 == new.1).then_some([position, partner]));
            }
        }
    }
    pairs
}

/// The direction and the range of a port, in words.
fn outline(pin: &CellPin) -> (&'static str, String) {
    let direction = match pin.direction {
        PinDirection::Input => "an input",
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

/// A parameter that only one side has is no difference: writers leave out those that they resolved.
fn compare_defaults(sides: &[Side<'_, '_>; 2], notes: &mut Notes<'_>) {
    let [old, new] = sides.each_ref().map(|side| {
        (&side.circuit.units[side.unit.definition], &side.circuit.definitions[side.unit.definition])
    });
    for name in old.1.open_parameters() {
        if let [Some(before), Some(after)] = [old, new].map(|(unit, _)| unit.parameters.0.get(name))
            && before.canonical() != after.canonical()
        {
            let places = [old, new].map(|(unit, _)| Some(Place::of_module(unit.module)));
            notes.add(
                DifferenceKind::Parameter,
                name,
                places,
                format!("was {before} and is now {after}"),
            );
        }
    }
}
