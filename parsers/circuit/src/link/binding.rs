//! Which pin each connection of an instance goes to. That is worked out once for each shape.

use crate::constant::{Span, bit_name};
use crate::{Cell, CellPin, PinDirection};
use bstr::{BStr, BString};
use gatebench_netlist::Instance;
use std::fmt;

/// What an instance is an instance of.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// With the index of its definition.
    Module(usize),
    Liberty(&'a Cell),
    /// A built-in or user-defined primitive.
    Gate,
    Undefined,
}

impl Callee<'_> {
    /// The index of its definition, if it is a module.
    pub fn module(self) -> Option<usize> {
        if let Self::Module(definition) = self { Some(definition) } else { None }
    }
}

/// What tells a pin or a parameter from the others: its name, where that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    Name(&'a BStr),
    Position(usize),
}

impl<'a> Key<'a> {
    pub fn name(self) -> Option<&'a BStr> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// Unlike its display, this keeps bytes that are not UTF-8.
    pub fn text(self) -> Vec<u8> {
        match self {
            Self::Name(name) => name.to_vec(),
            Self::Position(position) => position.to_string().into_bytes(),
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Position(position) => position.fmt(f),
        }
    }
}

/// A connection, or a pin that `.*` connects.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub key: Key<'a>,
    pub direction: PinDirection,
    pub width: Option<usize>,
    pub span: Option<Span>,
    /// Its place among the ports of the callee, if that is a module.
    pub port: Option<usize>,
    /// The pin of the Liberty cell, which knows each bit's direction.
    pub liberty: Option<&'a CellPin>,
    /// Whether the callee is known to have no such pin.
    pub is_missing: bool,
}

impl Slot<'_> {
    /// The bits of a Liberty bus may differ.
    pub fn direction_of(&self, offset: usize) -> PinDirection {
        let bit = self.liberty.and_then(|pin| pin.bits.get(offset));
        bit.map_or(self.direction, |bit| bit.direction)
    }

    /// `instance/pin`, with an index if the pin is a bus.
    pub fn path(&self, instance: &[u8], offset: usize) -> BString {
        bit_name(&[instance, b"/", &self.key.text()].concat(), self.span, offset)
    }
}

pub struct Binding<'a> {
    pub callee: Callee<'a>,
    /// One for each connection but `.*`, in their order; then those of `.*`.
    pub slots: Vec<Slot<'a>>,
    /// Indices of `slots`, sorted by key.
    pub sorted: Vec<usize>,
    /// Whether it has a `.*` whose pins are unknown.
    pub has_blind_wildcard: bool,
    /// Whether a pin is missing or named twice.
    pub is_faulty: bool,
    /// Whether it is a leaf whose pins are all listed, and none is known to be a bus.
    pub is_scalar: bool,
    /// Sums up the cell and the set of keys.
    pub signature: u64,
}

impl<'a> Binding<'a> {
    /// What a pin of `instance` does to its net. A gate with a strength may be overridden.
    #[inline(always)]
    pub fn direction(&self, instance: Instance<'a>, slot: &Slot<'a>) -> PinDirection {
        match (self.callee, slot.direction) {
            (Callee::Gate, PinDirection::Output) if instance.strength().next().is_some() => {
                PinDirection::ThreeState
            }
            (_, direction) => direction,
        }
    }
}
