//! Compares what has no name: gates, expressions, `assign`s, types of nets and kept text.

use super::drivers::SHARED;
use super::instances::settings;
use super::matching::{NamelessPart, leftovers};
use super::nets::Partners;
use super::notes::DiffNotes;
use super::side::Side;
use super::{Detail, DifferenceKind, NEW, OLD, Subject};
use crate::bits::{AssignInfo, Assigned, Bit, FIRST_NET_BIT, Logic, LogicKind, OPEN, Pins};
use crate::error::Result;
use crate::fingerprint;
use crate::link::{Callee, element_name, is_variable};
use bstr::{BString, ByteSlice};
use gatebench_netlist::backend::words;
use gatebench_netlist::{Instance, Item, Text};
use hashbrown::{HashMap, HashSet};

/// The most characters of kept text that stand for it in a message.
const QUOTED: usize = 40;

/// What a message needs to know of a part.
struct Description<'a> {
    item: Item<'a>,
    subject: Subject,
    /// The bit that it drives, or else the first that it is on.
    bit: Bit,
}

pub fn compare<'a>(
    sides: &[Side<'_, 'a>; 2],
    pins: [Pins<'_, 'a>; 2],
    gates: [Vec<Instance<'a>>; 2],
    partners: Partners,
    notes: &mut DiffNotes<'_>,
) -> Result<()> {
    for &gate in &gates[OLD] {
        let [old, new] = sides.each_ref().map(|side| side.circuit);
        if let (Callee::Module(callee), Some(partner)) =
            (old.callee(gate), new.definition_named(gate.cell()))
            && let Some(variants) = &new.units[partner].variants
            && !old.definitions[callee].is_library_cell
        {
            let partner = variants.get(&old.overrides(sides[OLD].index, gate)).unwrap_or(&partner);
            notes.compare_later([old.unit_of(sides[OLD].index, gate, callee), *partner]);
        }
    }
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
) -> Result<(Vec<NamelessPart>, Vec<Description<'a>>)> {
    let (mut parts, mut origins) = (Vec::new(), Vec::new());
    let mut add = |subject, item, label, bits: Vec<Bit>| {
        origins.push(Description { item, subject, bit: bits.first().copied().unwrap_or(OPEN) });
        let classes = bits.into_iter().map(|bit| side.class(bit)).collect();
        parts.push(NamelessPart { label: fingerprint((subject, label)), classes });
    };
    for &gate in gates {
        let lowered = pins.lower(gate)?;
        let settings: Vec<_> =
            settings(side, gate).into_iter().map(|it| (it.key, it.compared)).collect();
        let (mut label, mut bits) =
            (fingerprint((gate.cell(), gate.is_primitive(), settings)), Vec::new());
        for pin in lowered.binding.sorted.iter().map(|&slot| pins.pin(&lowered, slot, 0)) {
            let (start, width) = (bits.len(), pin.width().max(pin.driven_width()));
            bits.extend((0..width).map(|offset| pin.bit(offset)));
            match !gate.is_primitive() && bits[start..].iter().all(|&bit| bit == OPEN) {
                true => bits.truncate(start),
                false => label = fingerprint((label, pin.slot.key, width)),
            }
        }
        add(Subject::Gate, Item::Instance(gate), label, bits);
    }
    let has_delays = side.design.counts(Detail::Delay);
    for Logic { kind, label, inputs, outputs, item, .. } in
        side.wiring.logic.iter().chain(&pins.lowerer.logic)
    {
        let bits = || outputs.clone().chain(inputs.iter().copied()).collect();
        match kind {
            // Its nets are paired by name.
            LogicKind::Text => {
                let is_timed = has_delays && matches!(*item, Item::Text(text) if reads_time(text));
                let timescale = is_timed.then_some(side.definition.directives.timescale);
                add(Subject::KeptText, *item, fingerprint((label, timescale)), Vec::new());
            }
            LogicKind::Pull | LogicKind::Wired => add(Subject::Net, *item, *label, bits()),
            _ => add(Subject::Expression, *item, fingerprint((label, outputs.len())), bits()),
        }
    }
    for &Assigned { target, source, statement } in &side.directed {
        let AssignInfo { item, has_strength, delay } =
            side.wiring.joins.statements[statement as usize];
        let label = fingerprint((has_strength, delay.filter(|_| has_delays)));
        add(Subject::Assign, item, label, vec![target, source]);
    }
    let contents = side.definition.contents();
    for &declared in &contents.declarations {
        let Some(net) = declared.net() else { continue };
        let delay = side.unit.delay(side.definition, declared.delays());
        let delay = delay.filter(|_| has_delays && declared.value().is_none());
        // Unlike a net, a variable does not see the other drivers outside its port.
        let is_variable = is_variable(declared) && !contents.is_in_text(net);
        let bits = side.wiring.layout.bits(net).take_while(|_| is_variable || delay.is_some());
        for bit in bits.filter(|&bit| side.states[bit as usize] & SHARED != 0) {
            add(Subject::Net, Item::Declaration(declared), fingerprint(delay), vec![bit]);
        }
    }
    for &text in side.definition.timing.iter().filter(|&&text| has_delays && has_effect(text)) {
        let parameters = side.unit.parameters.fingerprint_of_all();
        let label = (text.canonical(), parameters, side.definition.directives.timescale);
        add(Subject::KeptText, Item::Text(text), fingerprint(label), Vec::new());
    }
    // Of several `defparam`s with one path, the last holds.
    let mut by_path = HashMap::new();
    for &defparam in &side.definition.far_defparams {
        let parameters = &side.unit.parameters;
        let path = parameters.written(defparam.target());
        let label = by_path.entry(path).or_insert(path);
        *label = fingerprint((*label, parameters.value(defparam.value()).typed()));
        add(Subject::Defparam, Item::Defparam(defparam), *label, Vec::new());
    }
    Ok((parts, origins))
}

/// Whether the text has a delay, or a call such as `$time`.
fn reads_time(text: Text<'_>) -> bool {
    words(text.text()).any(|word| matches!(**word, [b'#' | b'$', ..]))
}

/// Whether a `specify` block has a path (`=>`, `*>`) or a check, and not just `specparam`s.
fn has_effect(timing: Text<'_>) -> bool {
    words(timing.text()).any(|word| matches!(**word, [b'>' | b'$', ..]))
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

/// A part that went and one of its kind that came on the same net are told as one change.
fn report<'a>(
    sides: &[Side<'_, 'a>; 2],
    origins: &[Vec<Description<'a>>; 2],
    (lone, partners): ([Vec<usize>; 2], Partners),
    notes: &mut DiffNotes<'_>,
) {
    let class = |side: usize, part: usize| sides[side].class(origins[side][part].bit);
    let is_driver = |subject| matches!(subject, Subject::Gate | Subject::Expression);
    let family =
        |side: usize, part: usize| Some(origins[side][part].subject).filter(|&it| !is_driver(it));
    let mut added: HashMap<_, Vec<usize>> = HashMap::new();
    for &part in lone[NEW].iter().rev() {
        added.entry((family(NEW, part), class(NEW, part))).or_default().push(part);
    }
    let mut told = HashSet::new();
    let on = |side: usize| lone[side].iter().map(move |&part| (side, part));
    for (side, part) in on(OLD).chain(on(NEW)) {
        if side == NEW && told.contains(&part) {
            continue;
        }
        let origin @ &Description { item, subject, .. } = &origins[side][part];
        let (name, place) = (name(&sides[side], origin), sides[side].place(item));
        let difference = notes.add_lone(DifferenceKind::Logic, &name, side, place);
        difference.subject = subject;
        difference.is_shown = matches!(subject, Subject::Gate | Subject::Assign | Subject::Net);
        if side == OLD
            && let Some(parts) =
                added.get_mut(&(family(OLD, part), partners.of(OLD, class(OLD, part))))
            && let Some(successor) = parts.pop()
        {
            told.insert(successor);
            difference.new = Some(sides[NEW].place(origins[NEW][successor].item));
            difference.message = match subject {
                Subject::Gate | Subject::Expression => "changed its function or its inputs",
                Subject::Assign => "changed its source, strength or delay",
                Subject::KeptText => "changed, or a declaration or parameter that it names did",
                _ => "changed",
            }
            .to_owned();
        }
    }
}

fn name<'a>(side: &Side<'_, 'a>, &Description { item, subject, bit }: &Description<'a>) -> BString {
    let what = match (subject, item) {
        (_, Item::Text(text)) => {
            let line = text.text().lines().next().unwrap_or_default();
            format!("kept text '{}'", line.chars().take(QUOTED).collect::<String>())
        }
        (Subject::Gate, Item::Instance(gate)) => format!("{} gate", gate.cell()),
        (Subject::Assign, _) => "assign".to_owned(),
        (Subject::Net, _) => "type of net".to_owned(),
        (Subject::Defparam, _) => "defparam".to_owned(),
        _ => "expression".to_owned(),
    };
    let layout = &side.wiring.layout;
    let net = [bit, side.named_bit(bit)]
        .into_iter()
        .find(|bit| (FIRST_NET_BIT..layout.end()).contains(bit));
    // The bits of one statement then make one difference.
    let whole = net.filter(|_| matches!(subject, Subject::Assign | Subject::Net));
    let on = match (whole.and_then(|bit| layout.locate(bit)), net, item) {
        (Some((net, _)), ..) => net.name().to_owned(),
        (_, Some(bit), _) => layout.name(bit),
        (_, _, Item::Instance(instance)) => element_name(instance, None).into_owned(),
        _ => return format!("the {what}").into(),
    };
    format!("the {what} on {on}").into()
}
