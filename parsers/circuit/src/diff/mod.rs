//! Whether two netlists are the same circuit.
//!
//! Modules, ports and instances are paired by name. The pins of those pairs then pair the nets, and
//! the nets pair whatever has no name. What is not worked out must be written alike.

mod assumptions;
mod design;
mod drivers;
mod hierarchy;
mod instances;
mod matching;
mod modules;
mod nets;
mod notes;
mod pairing;
mod ports;
mod repeaters;
mod result;
mod side;
mod unnamed;

use crate::{NEW, OLD};

pub use hierarchy::{diff, diff_ignoring};
pub(crate) use notes::{added_or_removed, place_on};
pub use result::{CellTotal, Compared, Detail, Difference, DifferenceKind, Subject, Verdict};
