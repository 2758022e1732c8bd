//! Checks the `assign`s that were taken for aliases although pins of unknown direction are on them.

use super::notes::DiffNotes;
use super::side::Side;
use super::{NEW, OLD, Subject, ports};
use crate::bits::Bit;
use crate::link::Gap;
use hashbrown::HashSet;

/// What the pins of unknown direction tell of the classes in [`Side::assumed`].
#[derive(Default)]
pub struct Assumptions {
    /// The classes with such a pin at their root on both sides, which could be the driver of both.
    confirmed: [HashSet<Bit>; 2],
    /// Whether such a pin stands at the root on one side only.
    is_relied_on: bool,
}

impl Assumptions {
    #[inline(never)]
    pub fn note(&mut self, sides: &[Side<'_, '_>; 2], bits: [Bit; 2], classes: [Bit; 2]) {
        if [OLD, NEW].into_iter().any(|side| sides[side].assumed.contains(&classes[side])) {
            let [old, new] = [OLD, NEW].map(|side| bits[side] == classes[side]);
            self.is_relied_on |= old != new;
            if old && new {
                self.confirmed[OLD].insert(classes[OLD]);
                self.confirmed[NEW].insert(classes[NEW]);
            }
        }
    }

    pub fn report(&self, sides: &[Side<'_, '_>; 2], notes: &mut DiffNotes<'_>) {
        let unconfirmed = |side: usize| {
            let mut classes: Vec<_> =
                sides[side].assumed.difference(&self.confirmed[side]).collect();
            classes.sort_unstable();
            classes.into_iter().map(move |&class| sides[side].wiring.layout.name(class))
        };
        let mut names: Vec<_> = unconfirmed(NEW).collect();
        if names.is_empty() {
            names.extend(unconfirmed(OLD));
        }
        for name in &names {
            let reason = "it drives an assign, and none of its pins does so on both sides; \
                a library would give their directions";
            notes.add_doubt(Subject::Assign, name, ports::places(sides), reason);
        }
        if self.is_relied_on && names.is_empty() {
            let what = "has pins of undefined cells that moved across an assign, and were taken to be inputs";
            notes.gaps.push(Gap::new(sides[NEW].unit.module, what));
        }
    }
}
