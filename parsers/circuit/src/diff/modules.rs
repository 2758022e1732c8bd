//! Compares two units.

use super::design::DiffInput;
use super::drivers::Drivers;
use super::instances::Match;
use super::nets::{PinPair, Votes};
use super::notes::DiffNotes;
use super::pairing::{Element, Leftovers, pair_up};
use super::repeaters::Signals;
use super::side::Side;
use super::{DifferenceKind, NEW, OLD, Subject, ports, unnamed};
use crate::PinDirection;
use crate::bits::{Bit, Pins, Wiring, ZERO};
use crate::constant::ONE;
use crate::error::{Place, Result};
use crate::link::is_variable;
use gatebench_netlist::{DataType, Item, Net};
use hashbrown::{HashMap, HashSet};

pub fn compare<'a>(
    designs: &[DiffInput<'_, 'a>; 2],
    drivers: &mut [Drivers; 2],
    units: [usize; 2],
    notes: &mut DiffNotes<'a>,
) -> Result<()> {
    let wiring =
        |at: usize| Wiring::new(designs[at].circuit, &designs[at].circuit.units[units[at]]);
    let (old, new) = (wiring(OLD)?, wiring(NEW)?);
    let named_supplies = named_supplies([&old, &new]);
    let mut side = |at: usize, wiring| -> Result<_> {
        let states = drivers[at].of(&designs[at], units[at], &wiring)?;
        Ok(Side::new(&designs[at], units[at], wiring, states, &named_supplies))
    };
    let (sides, before) = ([side(OLD, old)?, side(NEW, new)?], notes.count());
    ports::compare_parameters(&sides, notes);
    let (ports, nets) = (ports::pair(&sides, notes), pair_named_nets(&sides, notes));
    let mut votes = Votes::new(&sides);
    let (pins, leftovers) = walk(&sides, &ports, &nets, notes, |contact| votes.cast(contact))?;
    let assumptions = votes.take_assumptions();
    let partners = match votes.undisputed() {
        Ok(partners) => partners,
        Err(mut dispute) => {
            let repeated = &mut DiffNotes::default();
            walk(&sides, &ports, &nets, repeated, |contact| dispute.hear(contact))?;
            dispute.settle(Signals::across(&sides, &leftovers), notes)
        }
    };
    unnamed::compare(&sides, pins, leftovers.unnamed, partners, notes)?;
    if notes.count() == before {
        assumptions.report(&sides, notes);
        compare_as_written(&sides, notes);
    }
    Ok(())
}

/// The constants whose supply nets go by name: the two sides have more than one name for them.
fn named_supplies(wirings: [&Wiring<'_>; 2]) -> Vec<Bit> {
    let has_several_names = |&constant: &Bit| {
        let [old, new] = wirings.map(|Wiring { joins, layout, .. }| {
            let bits = joins.supplies.iter().filter(|supply| supply.1 == constant);
            bits.filter_map(|&(bit, _)| Some(layout.locate(bit)?.0.name())).collect::<HashSet<_>>()
        });
        old.union(&new).count() > 1
    };
    [ZERO, ONE.into()].into_iter().filter(has_several_names).collect()
}

/// Pairs the nets whose names count: rails, and what kept text or a hierarchical name may use.
fn pair_named_nets<'a>(sides: &[Side<'_, 'a>; 2], notes: &mut DiffNotes<'_>) -> Vec<[Net<'a>; 2]> {
    let types = std::cell::LazyCell::new(|| {
        sides.each_ref().map(|side| -> HashMap<_, _> {
            let declarations = side.definition.contents().declarations.iter();
            let types = declarations.filter_map(|&it| match it.data_type()? {
                supply @ (DataType::Supply0 | DataType::Supply1) => Some((it.net()?, supply)),
                _ => Some((it.net()?, is_variable(it).then_some(DataType::Reg)?)),
            });
            types.collect()
        })
    });
    let [old, new] = sides.each_ref().map(|side| &side.definition.contents().in_text);
    let in_new_text: HashSet<_> = new.iter().map(|net| net.name()).collect();
    let in_text = old.iter().filter(|net| in_new_text.contains(net.name()));
    let in_text = in_text.map(|net| (net.name(), "is named in kept text"));
    let rails = sides.iter().flat_map(|side| &side.rails).map(|net| (net.name(), "is a supply"));
    let far = sides.iter().flat_map(|side| side.design.far_nets(side.index));
    let far = far.map(|net| (net.name(), "may be what a hierarchical name means"));
    let (mut seen, mut pairs) = (HashSet::new(), Vec::new());
    for (name, why) in rails.chain(in_text).chain(far).filter(|&(name, _)| seen.insert(name)) {
        let declared =
            |side: usize, net| (sides[side].wiring.layout.of(net).1, types[side].get(&net));
        let change = match sides.each_ref().map(|side| side.unit.module.find_net(name)) {
            [Some(old), Some(new)] if declared(OLD, old) == declared(NEW, new) => {
                pairs.push([old, new]);
                continue;
            }
            [Some(old), Some(new)] if declared(OLD, old).0 == declared(NEW, new).0 => {
                "its type changed"
            }
            [Some(_), Some(_)] => "its range or sign changed",
            [Some(_), None] => "was removed",
            [None, _] => "was added",
        };
        let message = format!("{why}, and {change}");
        notes.add(DifferenceKind::Logic, name, ports::places(sides), message).subject =
            Subject::Net;
    }
    pairs
}

/// Shows `visit` each bit of each pair of ports, named nets and pins. Gives what lowered the pins,
/// and the instances that have no partner by name.
fn walk<'s, 'a>(
    sides: &'s [Side<'s, 'a>; 2],
    ports: &[[usize; 2]],
    nets: &[[Net<'a>; 2]],
    notes: &mut DiffNotes<'_>,
    mut visit: impl FnMut(PinPair<'_, 'a>),
) -> Result<([Pins<'s, 'a>; 2], Leftovers<'a>)> {
    let items = sides.each_ref().map(|side| Item::Module(side.unit.module));
    let [old_wiring, new_wiring] = sides.each_ref().map(|side| &side.wiring);
    for &[old, new] in ports {
        let pin = &sides[OLD].circuit.interface(sides[OLD].index).pins()[old];
        let direction = match pin.direction {
            PinDirection::Input => PinDirection::Output,
            _ => PinDirection::Input,
        };
        let pairs = old_wiring.ports[old].iter().zip(&new_wiring.ports[new]);
        for (offset, (&old_bit, &new_bit)) in pairs.enumerate() {
            let origin = || (old_wiring.port_name(pin, old, offset), items);
            visit(PinPair { bits: [old_bit, new_bit], direction, origin: &origin });
        }
    }
    for &[old, new] in nets {
        for bits in old_wiring.layout.bits(old).zip(new_wiring.layout.bits(new)) {
            let origin = || (old_wiring.layout.name(bits.0), items);
            visit(PinPair { bits: bits.into(), direction: PinDirection::Output, origin: &origin });
        }
    }
    let mut matcher = Match::new(sides);
    let leftovers = pair_up(sides, |pair| matcher.compare(pair, notes, &mut visit))?;
    for (side, elements) in leftovers.lone.iter().enumerate() {
        for (name, Element { instance, .. }) in elements {
            let lone =
                notes.add_lone(DifferenceKind::Instance, name, side, Place::of_instance(*instance));
            lone.message += &format!(" ({})", instance.cell());
            lone.cells[side] = Some(instance.cell().to_owned());
        }
    }
    Ok((matcher.pins, leftovers))
}

/// Where equal structure is no proof, the modules must be written alike and have equal parameters.
fn compare_as_written(sides: &[Side<'_, '_>; 2], notes: &mut DiffNotes<'_>) {
    let written = |Side { design, unit, definition, .. }: &Side<'_, '_>| {
        let parameters = unit.parameters.fingerprint_of_all();
        (design.digest(unit.definition), parameters, definition.directives.net_type)
    };
    if notes.modules[OLD] == notes.modules[NEW]
        && let Some(why) = sides.iter().find_map(Side::why_incomplete)
        && written(&sides[OLD]) != written(&sides[NEW])
    {
        let reason = format!("{why}, and its text or its parameters changed");
        notes.add_doubt(Subject::Module, notes.modules[NEW], ports::places(sides), &reason);
    }
}
