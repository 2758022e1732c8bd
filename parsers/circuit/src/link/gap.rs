//! The reasons why an answer may be incomplete.

use crate::error::Place;
use gatebench_netlist::{Module, TextKind};
use std::fmt;

/// Something in a module that could hide instances or drivers, so that an answer is incomplete.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Gap {
    /// Where the module starts.
    pub place: Place,
    /// What is not understood, as a sentence that names the module.
    pub message: String,
}

impl Gap {
    /// What could hide instances or, if `of_bits`, drivers and loads too, in a module that `holds` some
    /// kinds of kept text.
    pub(crate) fn all_of(
        module: Module<'_>,
        holds: impl Fn(TextKind) -> bool,
        has_far_defparams: bool,
        of_bits: bool,
    ) -> Vec<Self> {
        let is_behavioural = of_bits
            && [TextKind::Always, TextKind::Initial, TextKind::Task].into_iter().any(&holds);
        let gaps = [
            (holds(TextKind::Generate), "has a generate block, which is not expanded"),
            (holds(TextKind::Protected), "has an encrypted region"),
            (is_behavioural, "has behavioural code, which is kept as text"),
            (has_far_defparams, "has a defparam with a longer path, which is not applied"),
        ];
        gaps.into_iter().filter(|gap| gap.0).map(|gap| Self::new(module, gap.1)).collect()
    }

    /// Without repeats, in their order.
    pub(crate) fn distinct(gaps: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut seen = hashbrown::HashSet::new();
        gaps.into_iter().filter(|gap| seen.insert(gap.clone())).collect()
    }

    pub(crate) fn new(module: Module<'_>, what: &str) -> Self {
        let message = format!("module {} {what}", module.name());
        Self { place: Place::of_module(module), message }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}
