//! The reasons why an answer may be incomplete.

use crate::error::Place;
use gatebench_netlist::Module;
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
    pub(crate) fn new(module: Module<'_>, what: &str) -> Self {
        Self {
            place: Place::of_module(module),
            message: format!("module {} {what}", module.name()),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}
