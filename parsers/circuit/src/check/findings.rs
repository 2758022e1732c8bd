//! What a check answers.

use crate::error::Place;
use crate::link::Gap;
use bstr::BString;
use gatebench_netlist::{Item, Module};
use std::fmt;

/// The kinds of structural fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A module that contains itself.
    Cycle,
    /// A module, instance, net, port or pin that is named twice.
    Duplicate,
    /// A port without a direction, an implicit net where `default_nettype` is `none`, or a
    /// hierarchical name that leads nowhere.
    Undeclared,
    /// A pin that the cell or module lacks.
    UnknownPin,
    /// A select out of range, or a connection of the wrong width.
    Width,
    /// A bit with two drivers.
    MultipleDrivers,
    /// A bit with a load and no driver.
    Undriven,
    /// An input pin of a known leaf that is absent or empty.
    OpenInput,
    /// A cycle through combinational cells, gates or `assign`s.
    Loop,
}

impl FindingKind {
    /// The word for it in reports, such as `multiple-drivers`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cycle => "cycle",
            Self::Duplicate => "duplicate",
            Self::Undeclared => "undeclared",
            Self::UnknownPin => "unknown-pin",
            Self::Width => "width",
            Self::MultipleDrivers => "multiple-drivers",
            Self::Undriven => "undriven",
            Self::OpenInput => "open-input",
            Self::Loop => "loop",
        }
    }
}

/// One fault. It is found once, however often its module is instantiated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The path of what is at fault, in the first instance of its module.
    pub name: BString,
    /// The module that it stands in.
    pub module: BString,
    /// Where it stands.
    pub place: Place,
    /// What is wrong, as words that go on from the name.
    pub message: String,
}

impl Finding {
    pub(super) fn new(
        kind: FindingKind,
        name: &[u8],
        item: Item<'_>,
        module: Module<'_>,
        message: String,
    ) -> Self {
        let place = Place::of_item(item, module);
        Self { kind, name: name.into(), module: module.name().to_owned(), place, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {} {}", self.place, self.kind.name(), self.name, self.message)
    }
}

/// What [`Circuit::check`](crate::Circuit::check) found, and what it could not check.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// The faults, by kind and then by place.
    pub findings: Vec<Finding>,
    /// The undefined cells that touch more than power, sorted. No bit on one of their pins is
    /// called undriven.
    pub undefined: Vec<BString>,
    /// What could hide further faults.
    pub gaps: Vec<Gap>,
}
