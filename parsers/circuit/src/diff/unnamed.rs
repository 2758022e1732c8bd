//! Compares what has no name: gates, expressions, types of nets and kept text.

use super::instances::settings;
use super::matching::{Part, leftovers};
use super::modules::Side;
use super::nets::Partners;
use super::{DifferenceKind, NEW, Notes, OLD};
use crate::bits::{Bit, FIRST_NET_BIT, Logic, LogicKind, OPEN, Pins};
use crate::constant::{node_fingerprint, nodes};
use crate::error::Result;
use crate::fingerprint;
use bstr::BString;
use gatebench_netlist::{Instance, Item};
use hashbrown::HashMap;

/// What a message needs to know of a part.
struct Origin<'a> {
    item: Item<'a>,
    what: &'static str,
    /// The bit that it drives, or else the first that it is on.
    bit: Bit,
}

pub fn compare<'a>(
    sides: &[Side<'_, 'a>; 2],
    pins: [Pins<'_, 'a>; 2],
    gates: [Vec<Instance<'a>>; 2],
    partners: Partners,
    notes: &mut Notes<'_>,
) -> Result<()> {
    let [old, new] = pins;
    let (old, new) =
        (gather(&sides[OLD], old, &gates[OLD])?, gather(&sides[NEW], new, &gates[NEW])?);
    if old.0.is_empty() && new.0.is_empty() {
        return Ok(());
    }
    let (parts, origins) = ([old.0, new.0], [old.1, new.1]);
    // Either attempt proves the sides the same if it leaves nothing. Where they differ, the names of
    // nets usually tell best where.
    let mut best = leftovers(&parts, partners.clone());
    let count = |attempt: &([Vec<usize>; 2], Partners)| attempt.0[OLD].len() + attempt.0[NEW].len();
    if count(&best) > 0 {
        let by_names = leftovers(&parts, paired_by_name(sides, partners));
        best = std::cmp::min_by_key(by_names, best, count);
    }
    report(sides, &origins, best, notes);
    Ok(())
}

fn gather<'a>(
    side: &Side<'_, 'a>,
    mut pins: Pins<'_, 'a>,
    gates: &[Instance<'a>],
) -> Result<(Vec<Part>, Vec<Origin<'a>>)> {
    let (mut parts, mut origins) = (Vec::new(), Vec::new());
    for &gate in gates {
        let lowered = pins.lower(gate)?;
        let settings: Vec<_> =
            settings(side, gate).into_iter().map(|(key, value)| (key, value.canonical())).collect();
        let (mut label, mut bits) = (fingerprint((gate.cell(), settings)), Vec::new());
        for pin in lowered.binding.sorted.iter().map(|&slot| pins.pin(&lowered, slot, 0)) {
            if pin.bits.iter().any(|&bit| bit != OPEN) {
                label = fingerprint((label, pin.slot.key, pin.width()));
                bits.extend((0..pin.width()).map(|offset| pin.bit(offset)));
            }
        }
        origins.push(Origin {
            item: Item::Instance(gate),
            what: "gate",
            bit: bits.first().copied().unwrap_or(OPEN),
        });
        parts.push(Part { label, classes: bits.into_iter().map(|bit| side.class(bit)).collect() });
    }
    for Logic { kind, label, inputs, outputs, item } in
        side.wiring.logic.iter().chain(&pins.lowerer.logic)
    {
        let bits = || outputs.clone().chain(inputs.iter().copied());
        let what = match kind {
            LogicKind::Text => "kept text",
            LogicKind::Pull | LogicKind::Wired => "type of net",
            _ => "expression",
        };
        origins.push(Origin { item: *item, what, bit: bits().next().unwrap_or(OPEN) });
        parts.push(Part {
            label: fingerprint((label, outputs.len())),
            classes: bits().map(|bit| side.class(bit)).collect(),
        });
    }
    for &defparam in &side.circuit.definitions[side.unit.definition].far_defparams {
        let path: Vec<u64> = nodes(defparam.target()).map(node_fingerprint).collect();
        origins.push(Origin { item: Item::Defparam(defparam), what: "defparam", bit: OPEN });
        parts.push(Part {
            label: fingerprint((path, side.unit.parameters.value(defparam.value()).canonical())),
            classes: Vec::new(),
        });
    }
    Ok((parts, origins))
}

fn paired_by_name<'a>(sides: &[Side<'_, 'a>; 2], mut partners: Partners) -> Partners {
    let [old, new] = sides;
    for net in old.unit.module.nets() {
        let Some(namesake) = new.unit.module.find_net(net.name()) else { continue };
        for (old_bit, new_bit) in old.wiring.layout.bits(net).zip(new.wiring.layout.bits(namesake))
        {
            partners.pair([old.class(old_bit), new.class(new_bit)]);
        }
    }
    partners
}

/// A part that went and one that came on the same net are told as one change.
fn report<'a>(
    sides: &[Side<'_, 'a>; 2],
    origins: &[Vec<Origin<'a>>; 2],
    (lone, partners): ([Vec<usize>; 2], Partners),
    notes: &mut Notes<'_>,
) {
    let names = sides.each_ref().map(|side| side.wiring.nets_of_logic());
    let name = |side: usize, &Origin { item, what, bit }: &Origin<'a>| -> BString {
        let (layout, root) = (&sides[side].wiring.layout, sides[side].wiring.classes.root(bit));
        let what = if let (Item::Instance(gate), "gate") = (item, what) {
            format!("{} gate", gate.cell())
        } else {
            what.to_owned()
        };
        let bit = [bit, root]
            .into_iter()
            .find(|&bit| bit < layout.end())
            .or(names[side].get(&root).copied());
        match (bit.filter(|&bit| bit >= FIRST_NET_BIT), item) {
            (Some(bit), _) => format!("the {what} on {}", layout.name(bit)),
            (None, Item::Instance(instance)) => {
                format!("the {what} on {}", crate::path::element_name(instance, None))
            }
            (None, _) => format!("the {what}"),
        }
        .into()
    };
    let class = |side: usize, part: usize| sides[side].class(origins[side][part].bit);
    let mut added: HashMap<Bit, usize> =
        lone[NEW].iter().rev().map(|&part| (class(NEW, part), part)).collect();
    let mut told = hashbrown::HashSet::new();
    for &part in &lone[OLD] {
        let (origin, place) = (&origins[OLD][part], sides[OLD].place(origins[OLD][part].item));
        match added.remove(&partners.of(OLD, class(OLD, part))) {
            Some(successor) => {
                told.insert(successor);
                let places = [Some(place), Some(sides[NEW].place(origins[NEW][successor].item))];
                notes.add(
                    DifferenceKind::Logic,
                    &name(OLD, origin),
                    places,
                    "changed its function or its inputs",
                );
            }
            None => notes.add_lone(DifferenceKind::Logic, &name(OLD, origin), OLD, place, ""),
        }
    }
    for origin in
        lone[NEW].iter().filter(|part| !told.contains(*part)).map(|&part| &origins[NEW][part])
    {
        notes.add_lone(
            DifferenceKind::Logic,
            &name(NEW, origin),
            NEW,
            sides[NEW].place(origin.item),
            "",
        );
    }
}
