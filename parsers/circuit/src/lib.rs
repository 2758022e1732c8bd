//! Gate-level netlists as circuits: cell libraries, hierarchy, drivers and loads, check and diff.
//!
//! [`Circuit::link`] binds a netlist's instances to its modules and to a [`Library`]. That is quick,
//! and enough to count cells. Bits are worked out when they are asked for, once for each module and
//! never for each of its instances, so only [`diff_logic`] flattens a design in memory.

mod bits;
mod cells;
mod check;
mod constant;
mod cycles;
mod diff;
mod edit;
mod error;
mod limits;
mod link;
mod logic;
mod query;
mod stubs;

pub use cells::{Cell, CellPin, Function, Library, PinBit, PinDirection, TruthTable};
pub use check::{Checked, Finding, FindingKind};
pub use diff::{
    CellTotal, Compared, Detail, Difference, DifferenceKind, Subject, Verdict, diff, diff_ignoring,
};
pub use edit::{
    Bypassed, CircuitEditor, Flattened, RemovedPins, Selection, Swept, Undriven, UndrivenBit,
    Uniquified,
};
pub use error::{Error, Place};
pub use link::{CellUsage, Circuit, Gap, ModuleUsage, Usage};
pub use logic::{LogicCompared, SeenThrough, diff_logic};
pub use query::{Cone, Occurrence, Probe, Query, Terminal, TerminalPin, Toward, Traced};

/// The index of the old side of a diff in pairs, and of the new.
const OLD: usize = 0;
const NEW: usize = 1;

/// A hash that is the same for both sides of a diff.
fn fingerprint(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}
