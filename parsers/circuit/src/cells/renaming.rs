//! Whether two cells have the same function, and which pin of one is which pin of the other.

use super::cell::{Cell, CellPin, PinDirection};
use super::function::{Function, Operand};
use bstr::BStr;

/// Pairs of pins that are tried before the search gives up.
const TRIES: usize = 20_000;

impl Cell {
    /// If both cells are known to have the same function: each signal pin of this one, with the pin
    /// of `other` that takes its place. A pin keeps its name where it can.
    pub fn pin_renaming<'c>(&'c self, other: &'c Cell) -> Option<Vec<(&'c BStr, &'c BStr)>> {
        let signals = |cell: &Cell| -> Vec<usize> {
            (0..cell.pins().len()).filter(|&pin| !cell.pins()[pin].is_power).collect()
        };
        let kinds = |cell: &Cell| cell.storage.iter().map(|bit| bit.kind).collect::<Vec<_>>();
        let (mut pins, candidates) = (signals(self), signals(other));
        let is_alike = pins.len() == candidates.len() && kinds(self) == kinds(other);
        if !(is_alike && self.has_known_function() && other.has_known_function()) {
            return None;
        }
        // An output is judged by its inputs, so those go first.
        let rank = |pin: &CellPin| {
            let is_output = !matches!(pin.direction, PinDirection::Input | PinDirection::Inout);
            (is_output, other.pin(&pin.name).is_none())
        };
        pins.sort_by_key(|&pin| rank(&self.pins()[pin]));
        let mut search = Search { cells: [self, other], pins, candidates, chosen: Vec::new() };
        search.extend(&mut { TRIES }).then(|| {
            let mut pairs: Vec<_> = search.pins.into_iter().zip(search.chosen).collect();
            pairs.sort_unstable();
            let names =
                |(from, to): (usize, usize)| (self.pins()[from].name(), other.pins()[to].name());
            pairs.into_iter().map(names).collect()
        })
    }
}

struct Search<'c> {
    cells: [&'c Cell; 2],
    /// The signal pins of the first cell, and those of the second.
    pins: Vec<usize>,
    candidates: Vec<usize>,
    /// The partners of the first so many of `pins`.
    chosen: Vec<usize>,
}

impl Search<'_> {
    fn extend(&mut self, tries: &mut usize) -> bool {
        let Some(&next) = self.pins.get(self.chosen.len()) else { return self.is_equal() };
        let (pin, others) = (&self.cells[0].pins()[next], self.cells[1].pins());
        let mut free = self.candidates.clone();
        free.retain(|&other| {
            let directions =
                |pin: &CellPin| pin.bits.iter().map(|bit| bit.direction).collect::<Vec<_>>();
            !self.chosen.contains(&other) && directions(pin) == directions(&others[other])
        });
        free.sort_by_key(|&other| others[other].name != pin.name);
        for other in free {
            let Some(left) = tries.checked_sub(1) else { break };
            *tries = left;
            self.chosen.push(other);
            let pins = &self.pins[..self.chosen.len()];
            if profile(self.cells[0], pins) == profile(self.cells[1], &self.chosen)
                && self.extend(tries)
            {
                return true;
            }
            self.chosen.pop();
        }
        false
    }

    fn is_equal(&self) -> bool {
        let pairs = || self.pins.iter().copied().zip(self.chosen.iter().copied());
        let rename = |operand| match operand {
            Operand::Pin(pin, offset) => {
                Some(Operand::Pin(pairs().find(|pair| pair.0 == pin)?.1, offset))
            }
            state => Some(state),
        };
        let is_same = |ours: Option<&Function>, theirs: Option<&Function>| {
            let (Some(ours), Some(theirs)) = (ours, theirs) else {
                return ours.is_none() && theirs.is_none();
            };
            let place = |&operand| theirs.operands.iter().position(|&o| Some(o) == rename(operand));
            ours.operands.iter().map(place).collect::<Option<Vec<_>>>().is_some_and(|places| {
                let source = |input: usize, row: usize| row >> places[input] & 1 == 1;
                ours.table().rewired(theirs.operands.len(), source) == *theirs.table()
            })
        };
        let [ours, theirs] = self.cells;
        let mut bits =
            pairs().flat_map(|(a, b)| ours.pins()[a].bits.iter().zip(&theirs.pins()[b].bits));
        let [our_controls, their_controls] =
            self.cells.map(|cell| cell.storage.iter().flat_map(|bit| &bit.controls));
        bits.all(|(a, b)| {
            is_same(a.function(), b.function()) && is_same(a.three_state(), b.three_state())
        }) && our_controls.zip(their_controls).all(|(a, b)| is_same(Some(a), Some(b)))
    }
}

/// For each function, its true rows among those in which all of `pins` are 1. No renaming changes
/// these counts, so a wrong choice shows early.
fn profile(cell: &Cell, pins: &[usize]) -> Vec<(u32, usize)> {
    let count = |function: &Function| {
        let is_set = |i: &usize| matches!(function.operands[*i], Operand::Pin(pin, _) if pins.contains(&pin));
        let mask: usize = (0..function.operands.len()).filter(is_set).map(|input| 1 << input).sum();
        let rows = function.table().rows().enumerate();
        (mask.count_ones(), rows.filter(|&(row, value)| value && row & mask == mask).count())
    };
    let mut counts: Vec<_> = cell.functions().map(count).collect();
    counts.sort_unstable();
    counts
}
