//! Pairs the nets of two units by the pins and ports on them.
//!
//! Each pair of pins votes for the pair of nets that it is on. If all votes agree, the nets match
//! one to one. Otherwise the larger groups of votes win, so a pin that left a clock net is reported,
//! and not the thousand that stayed.

use super::modules::Side;
use super::{DifferenceKind, NEW, Notes, OLD};
use crate::bits::{Bit, FIRST_NET_BIT, OPEN, entry};
use crate::error::several;
use bstr::BString;
use gatebench_netlist::Item;
use hashbrown::HashMap;

pub const UNPAIRED: Bit = Bit::MAX;

/// One bit of a pin or port that both sides have.
pub struct Contact<'c, 'a> {
    pub bits: [Bit; 2],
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
}

impl<'s, 'a> Votes<'s, 'a> {
    pub fn new(sides: &'s [Side<'s, 'a>; 2]) -> Self {
        let blank = |side: &Side<'_, '_>| {
            let mut partners: Vec<Bit> = (0..FIRST_NET_BIT).collect();
            partners.resize(side.wiring.end as usize, UNPAIRED);
            partners
        };
        Self {
            sides,
            partners: Partners(sides.each_ref().map(blank)),
            disputed: Default::default(),
        }
    }

    #[inline(always)]
    fn classes(&self, contact: &Contact<'_, 'a>) -> [Bit; 2] {
        [self.sides[OLD].class(contact.bits[OLD]), self.sides[NEW].class(contact.bits[NEW])]
    }

    #[inline(always)]
    pub fn cast(&mut self, contact: Contact<'_, 'a>) {
        let classes = self.classes(&contact);
        if !self.partners.pair(classes) {
            self.dispute(classes);
        }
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
        match self.disputed[OLD].is_empty() {
            true => Ok(self.partners),
            false => {
                Err(Box::new(Dispute { votes: self, groups: Vec::new(), indices: HashMap::new() }))
            }
        }
    }
}

/// The votes for one pair of classes.
struct Group<'a> {
    classes: [Bit; 2],
    count: usize,
    /// The first of them.
    bits: [Bit; 2],
    name: BString,
    items: [Item<'a>; 2],
}

pub struct Dispute<'s, 'a> {
    votes: Votes<'s, 'a>,
    groups: Vec<Group<'a>>,
    indices: HashMap<[Bit; 2], usize>,
}

impl<'a> Dispute<'_, 'a> {
    #[inline]
    pub fn hear(&mut self, contact: Contact<'_, 'a>) {
        let classes = self.votes.classes(&contact);
        if [OLD, NEW]
            .into_iter()
            .any(|side| self.votes.disputed[side].get(classes[side] as usize) == Some(&true))
        {
            let index = *self.indices.entry(classes).or_insert_with(|| {
                let (name, items) = (contact.origin)();
                self.groups.push(Group { classes, count: 0, bits: contact.bits, name, items });
                self.groups.len() - 1
            });
            self.groups[index].count += 1;
        }
    }

    /// Pairs the disputed classes anew, and reports the groups that lose.
    pub fn settle(self, notes: &mut Notes<'_>) -> Partners {
        let Self { votes: Votes { sides, mut partners, .. }, groups, .. } = self;
        for group in &groups {
            [OLD, NEW]
                .into_iter()
                .for_each(|side| partners.set(side, group.classes[side], UNPAIRED));
        }
        let net_names =
            |group: &Group<'a>| [OLD, NEW].map(|side| sides[side].describe(group.bits[side]));
        let mut order: Vec<usize> = (0..groups.len()).collect();
        order.sort_by_cached_key(|&index| {
            let (group, [old, new]) = (&groups[index], net_names(&groups[index]));
            (group.classes.contains(&OPEN), std::cmp::Reverse(group.count), old != new)
        });
        let (mut winners, mut losers) = ([HashMap::new(), HashMap::new()], Vec::new());
        for index in order {
            let Group { classes, count, name, .. } = &groups[index];
            // Open pins are not joined to each other.
            if (*count == 1 || !classes.contains(&OPEN)) && partners.pair(*classes) {
                for side in [OLD, NEW].into_iter().filter(|&side| classes[side] >= FIRST_NET_BIT) {
                    winners[side].insert(classes[side], name);
                }
            } else {
                losers.push(index);
            }
        }
        losers.sort_unstable();
        for group in losers.into_iter().map(|index| &groups[index]) {
            let mut message = match net_names(group) {
                [old, new] if old == new => format!("is still on {new}"),
                [old, new] => format!(
                    "was {} and is now {}",
                    on(&old, group.bits[OLD]),
                    on(&new, group.bits[NEW])
                ),
            };
            if group.count > 1 {
                message += &format!(", like {}", several(group.count - 1, "other pin"));
            }
            for (side, verb) in [(OLD, "left"), (NEW, "joined")] {
                message.extend(
                    winners[side]
                        .get(&group.classes[side])
                        .map(|other| format!("; it {verb} {other}")),
                );
            }
            let places = [OLD, NEW].map(|side| Some(sides[side].place(group.items[side])));
            notes.add(DifferenceKind::Connection, &group.name, places, message);
        }
        partners
    }
}

fn on(net: &str, bit: Bit) -> String {
    if bit < FIRST_NET_BIT { net.to_owned() } else { format!("on {net}") }
}
