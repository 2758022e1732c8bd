//! All of a unit but its instances, as bits: its ports, `assign`s, net types and kept text.

use super::{BadSelect, Bit, Classes, Layout, Logic};
use crate::CellPin;
use crate::constant::indexed;
use bstr::BString;
use gatebench_netlist::Item;
use hashbrown::HashMap;

pub struct Wiring<'a> {
    pub layout: Layout<'a>,
    /// The bits of each port, from the least significant.
    pub ports: Vec<Vec<Bit>>,
    /// The bits that `assign`s join, whatever their direction.
    pub classes: Classes,
    pub joins: Joins<'a>,
    pub logic: Vec<Logic<'a>>,
    /// The bit after the results of `logic`.
    pub end: Bit,
    pub bad_selects: Vec<BadSelect<'a>>,
}

#[derive(Default)]
pub struct Joins<'a> {
    /// Each bit that an `assign` or an initialiser drives, in the order of `statements`.
    pub assigned: Vec<Assigned>,
    pub statements: Vec<AssignInfo<'a>>,
    /// Each bit that an `assign` gives a constant, with that constant.
    pub ties: Vec<(Bit, Bit)>,
    /// The same for `supply0` and `supply1` nets.
    pub supplies: Vec<(Bit, Bit)>,
    /// Each assignment of unequal widths, with the first bit of its target and both widths.
    pub misfits: Vec<(Item<'a>, Bit, usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Assigned {
    pub target: Bit,
    /// A bit of a net, a constant other than `z`, or a result of logic.
    pub source: Bit,
    /// An index of [`Joins::statements`].
    pub statement: u32,
}

/// An `assign` or an initialiser.
pub struct AssignInfo<'a> {
    pub item: Item<'a>,
    pub has_strength: bool,
    /// The fingerprint of its delay.
    pub delay: Option<u64>,
}

impl Wiring<'_> {
    /// For each class whose root is a result of logic, a bit of a net to call it by.
    pub fn nets_of_logic(&self) -> HashMap<Bit, Bit> {
        let end = self.layout.end();
        let joined = self.classes.joined().filter(|&(bit, root)| bit < end && root >= end);
        joined.map(|(bit, root)| (root, bit)).collect()
    }

    /// One bit of the port that `pin` describes. A port without a name goes by its net.
    pub fn port_name(&self, pin: &CellPin, port: usize, offset: usize) -> BString {
        let bits = &self.ports[port];
        if pin.name.is_empty() {
            return self.layout.name(bits[offset]);
        }
        let index = pin.span.map(|span| span.index(offset as u64));
        indexed(&pin.name, index.or((bits.len() > 1).then_some(offset as i64)))
    }
}
