//! Pairs the nets of two units by the pins and ports on them.
//!
//! Each pair of pins votes for the pair of nets that it is on. If all votes agree, the nets match
//! one to one. Otherwise a net goes with its name, or else with its driver, or else with most of its
//! pins, and the other pins are reported as moved.

use super::assumptions::Assumptions;
use super::notes::DiffNotes;
use super::repeaters::Signals;
use super::side::Side;
use super::{DifferenceKind, NEW, OLD};
use crate::PinDirection;
use crate::bits::{Bit, FIRST_NET_BIT, OPEN, constant_name, entry};
use bstr::BString;
use gatebench_netlist::Item;
use hashbrown::HashMap;

/// The most pins that a message names after the first.
const NAMED: usize = 3;

pub const UNPAIRED: Bit = Bit::MAX;

/// One bit of a pin or port that both sides have.
pub struct PinPair<'c, 'a> {
    pub bits: [Bit; 2],
    /// What it does to its net, for which an input port is an output.
    pub direction: PinDirection,
    /// Its name, and what it belongs to on each side. Only a dispute asks.
    pub origin: &'c dyn Fn() -> (BString, [Item<'a>; 2]),
}

/// For each class of each side, its partner. A net with one pin may be the partner of [`OPEN`].
#[derive(Clone)]
pub struct Partners([Vec<Bit>; 2]);

impl Partners {
    #[inline]
    pub fn of(&self, side: usize, class: Bit) -> Bit {
        self.0[side].get(class as usize).copied().unwrap_or(UNPAIRED)
    }

    /// Pairs two classes, and tells whether that agrees with all pairs so far.
    #[inline]
    pub fn pair(&mut self, [old, new]: [Bit; 2]) -> bool {
        if self.of(OLD, old) == new && (new != OPEN || old == OPEN) {
            return true;
        }
        let is_free = |side, class| class == OPEN || self.of(side, class) == UNPAIRED;
        let are_free = is_free(OLD, old) && is_free(NEW, new);
        if are_free {
            self.set(OLD, old, new);
            self.set(NEW, new, old);
        }
        are_free
    }

    /// A constant is always its own partner.
    #[inline]
    pub fn set(&mut self, side: usize, class: Bit, partner: Bit) {
        if class >= FIRST_NET_BIT {
            *entry(&mut self.0[side], class, UNPAIRED) = partner;
        }
    }
}

pub struct Votes<'s, 'a> {
    sides: &'s [Side<'s, 'a>; 2],
    partners: Partners,
    disputed: [Vec<bool>; 2],
    /// None if nothing is assumed.
    assumptions: Option<Assumptions>,
}

impl<'s, 'a> Votes<'s, 'a> {
    pub fn new(sides: &'s [Side<'s, 'a>; 2]) -> Self {
        let blank = |side: &Side<'_, '_>| {
            let mut partners: Vec<Bit> = (0..FIRST_NET_BIT).collect();
            partners.resize(side.wiring.end as usize, UNPAIRED);
            partners
        };
        let partners = Partners(sides.each_ref().map(blank));
        let assumptions = sides.iter().any(|it| !it.assumed.is_empty()).then(Assumptions::default);
        Self { sides, partners, disputed: Default::default(), assumptions }
    }

    #[inline(always)]
    fn classes(&self, contact: &PinPair<'_, 'a>) -> [Bit; 2] {
        [self.sides[OLD].class(contact.bits[OLD]), self.sides[NEW].class(contact.bits[NEW])]
    }

    #[inline(always)]
    pub fn cast(&mut self, contact: PinPair<'_, 'a>) {
        let classes = self.classes(&contact);
        if !self.partners.pair(classes) {
            self.dispute(classes);
        }
        if let (Some(assumptions), PinDirection::Unknown) =
            (&mut self.assumptions, contact.direction)
        {
            assumptions.note(self.sides, contact.bits, classes);
        }
    }

    pub fn take_assumptions(&mut self) -> Assumptions {
        self.assumptions.take().unwrap_or_default()
    }

    #[cold]
    fn dispute(&mut self, classes: [Bit; 2]) {
        for side in [OLD, NEW] {
            let rival = self.partners.of(1 - side, classes[1 - side]);
            for class in [classes[side], rival].into_iter().filter(|&class| class != UNPAIRED) {
                *entry(&mut self.disputed[side], class, false) = class != OPEN;
            }
        }
    }

    pub fn undisputed(self) -> Result<Partners, Box<Dispute<'s, 'a>>> {
        if self.disputed[OLD].is_empty() {
            return Ok(self.partners);
        }
        Err(Box::new(Dispute { votes: self, groups: Vec::new(), indices: HashMap::new() }))
    }
}

/// The votes for one pair of classes.
struct Group<'a> {
    classes: [Bit; 2],
    pins: Vec<BString>,
    /// The index of a pin that drives.
    driver: Option<usize>,
    /// Of the first pin.
    bits: [Bit; 2],
    items: [Item<'a>; 2],
}

pub struct Dispute<'s, 'a> {
    votes: Votes<'s, 'a>,
    groups: Vec<Group<'a>>,
    indices: HashMap<[Bit; 2], usize>,
}

impl<'a> Dispute<'_, 'a> {
    #[inline]
    pub fn hear(&mut self, contact: PinPair<'_, 'a>) {
        let classes = self.votes.classes(&contact);
        let is_disputed = |side: usize| self.votes.disputed[side].get(classes[side] as usize);
        if is_disputed(OLD) == Some(&true) || is_disputed(NEW) == Some(&true) {
            let ((name, items), bits) = ((contact.origin)(), contact.bits);
            let index = *self.indices.entry(classes).or_insert_with(|| {
                self.groups.push(Group { classes, pins: Vec::new(), driver: None, bits, items });
                self.groups.len() - 1
            });
            let group = &mut self.groups[index];
            if contact.direction == PinDirection::Output {
                group.driver.get_or_insert(group.pins.len());
            }
            group.pins.push(name);
        }
    }

    /// Pairs the disputed classes anew, and reports the groups that lose.
    pub fn settle(self, mut signals: Signals, notes: &mut DiffNotes<'_>) -> Partners {
        let Self { votes: Votes { sides, mut partners, .. }, groups, .. } = self;
        for group in &groups {
            partners.set(OLD, group.classes[OLD], UNPAIRED);
            partners.set(NEW, group.classes[NEW], UNPAIRED);
        }
        let nets =
            |group: &Group<'a>| [OLD, NEW].map(|side| net_name(&sides[side], group.bits[side]));
        let mut order: Vec<usize> = (0..groups.len()).collect();
        order.sort_by_cached_key(|&index| {
            let (Group { classes, pins, driver, .. }, [old, new]) =
                (&groups[index], nets(&groups[index]));
            (classes.contains(&OPEN), old != new, driver.is_none(), std::cmp::Reverse(pins.len()))
        });
        let (mut winners, mut losers) = ([HashMap::new(), HashMap::new()], Vec::new());
        for index in order {
            let Group { classes, pins, .. } = &groups[index];
            // Open pins are not joined to each other.
            if (pins.len() == 1 || !classes.contains(&OPEN)) && partners.pair(*classes) {
                for side in [OLD, NEW].into_iter().filter(|&side| classes[side] >= FIRST_NET_BIT) {
                    winners[side].insert(classes[side], &groups[index]);
                }
            } else {
                losers.push(index);
            }
        }
        losers.sort_unstable();
        let pairs = (0..).zip(&partners.0[OLD]).filter(|&(_, &new)| new != UNPAIRED && new != OPEN);
        pairs.for_each(|(old, &new)| signals.pair([old, new]));
        for group in losers.into_iter().map(|index| &groups[index]) {
            let [old, new] = [OLD, NEW].map(|side| {
                describe(&sides[side], group.bits[side], winners[side].get(&group.classes[side]))
            });
            let message = format!("was {old} and is now {new}{}", others(&group.pins[1..]));
            let places = [OLD, NEW].map(|side| Some(sides[side].place(group.items[side])));
            let moved = notes.add(DifferenceKind::Connection, &group.pins[0], places, message);
            (moved.pins, moved.nets) = (group.pins.clone(), nets(group));
            if !signals.are_one(group.classes) {
                notes.mark_last_as_urgent();
            }
        }
        partners
    }
}

/// The net that a pin names. One on an expression goes by a net that carries the same, if any does.
fn net_name(side: &Side<'_, '_>, bit: Bit) -> Option<BString> {
    let layout = &side.wiring.layout;
    (bit != OPEN).then(|| layout.name(if bit < layout.end() { bit } else { side.named_bit(bit) }))
}

/// Where a pin is, and what tells that net from others: its source, or one of the pins that `stay`.
fn describe(side: &Side<'_, '_>, bit: Bit, stay: Option<&&Group<'_>>) -> String {
    let Some(net) = net_name(side, bit).filter(|_| bit >= FIRST_NET_BIT) else {
        return constant_name(bit).to_owned();
    };
    let source = side.wiring.layout.name(side.named_bit(bit));
    let (relation, other) = match stay {
        Some(Group { pins, driver: Some(driver), .. }) => ("driven by", &pins[*driver]),
        _ if source != net => ("assigned from", &source),
        Some(Group { pins, .. }) => ("with", &pins[0]),
        None => ("", &net),
    };
    if *other == net { format!("on {net}") } else { format!("on {net} ({relation} {other})") }
}

/// `, as are a, b, c and 2 more`.
fn others(pins: &[BString]) -> String {
    let list = BString::from(bstr::join(", ", pins.iter().take(NAMED)));
    match pins.len() {
        0 => String::new(),
        1 => format!(", as is {list}"),
        2..=NAMED => format!(", as are {list}"),
        count => format!(", as are {list} and {} more", count - NAMED),
    }
}
