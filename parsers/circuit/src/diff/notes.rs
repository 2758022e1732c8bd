//! Gathers what a comparison finds.

use super::{Compared, Difference, DifferenceKind, OLD, Subject};
use crate::error::Place;
use crate::link::Gap;
use bstr::BStr;
use hashbrown::HashSet;

#[derive(Default)]
pub struct DiffNotes<'a> {
    /// The old and the new name of the module at hand.
    pub modules: [&'a BStr; 2],
    differences: Vec<Difference>,
    /// The differences that go before all others.
    urgent: HashSet<usize>,
    pub gaps: Vec<Gap>,
    /// The pairs of units that are to be compared, in the order that they were met.
    pub units: Vec<[usize; 2]>,
    met: HashSet<[usize; 2]>,
}

impl DiffNotes<'_> {
    pub fn count(&self) -> usize {
        self.differences.len()
    }

    pub fn add(
        &mut self,
        kind: DifferenceKind,
        name: &[u8],
        places: [Option<Place>; 2],
        message: impl Into<String>,
    ) -> &mut Difference {
        let [old, new] = self.modules;
        let old_module = (old != new).then(|| old.to_owned());
        self.differences
            .push(Difference { old_module, ..Difference::new(kind, new, name, places, message) });
        self.differences.last_mut().expect("one was added")
    }

    /// Something that only `side` has.
    pub fn add_lone(
        &mut self,
        kind: DifferenceKind,
        name: &[u8],
        side: usize,
        place: Place,
    ) -> &mut Difference {
        self.add(kind, name, place_on(side, place), added_or_removed(side))
    }

    /// Something that is not shown to be the same.
    pub fn add_doubt(
        &mut self,
        subject: Subject,
        name: &[u8],
        places: [Option<Place>; 2],
        reason: &str,
    ) {
        let message = format!("is not shown to be the same: {reason}");
        let added = self.add(DifferenceKind::Logic, name, places, message);
        (added.subject, added.is_shown) = (subject, false);
    }

    pub fn mark_last_as_urgent(&mut self) {
        self.urgent.insert(self.differences.len() - 1);
    }

    pub fn compare_later(&mut self, units: [usize; 2]) {
        if self.met.insert(units) {
            self.units.push(units);
        }
    }

    pub fn finish(self) -> Compared {
        // A module is compared for each set of values of its parameters, with much the same result.
        let mut seen = HashSet::new();
        let is_new: Vec<bool> = self.differences.iter().map(|it| seen.insert(it)).collect();
        drop(seen);
        let mut differences: Vec<_> =
            self.differences.into_iter().enumerate().filter(|&(index, _)| is_new[index]).collect();
        differences.sort_by_cached_key(|(index, it)| {
            (it.kind != DifferenceKind::Connection, it.kind, !self.urgent.contains(index))
        });
        let differences = differences.into_iter().map(|(_, difference)| difference).collect();
        Compared { differences, gaps: Gap::distinct(self.gaps) }
    }
}

/// The places of something that only `side` has.
pub fn place_on(side: usize, place: Place) -> [Option<Place>; 2] {
    if side == OLD { [Some(place), None] } else { [None, Some(place)] }
}

pub fn added_or_removed(side: usize) -> &'static str {
    if side == OLD { "was removed" } else { "was added" }
}
