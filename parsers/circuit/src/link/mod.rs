//! A netlist linked: what each instance is an instance of, and the hierarchy that this makes.

mod bind;
mod binding;
mod circuit;
mod contents;
mod definition;
mod directives;
mod elaborate;
mod gap;
mod hierarchy;
mod names;
mod unit;
mod usage;

pub(crate) use binding::{Binding, Callee, Key, Slot};
pub use circuit::Circuit;
pub(crate) use contents::{Contents, HAS_DIRECTION, is_supply, is_variable, reaches_all};
pub(crate) use definition::Definition;
pub use gap::Gap;
pub(crate) use names::{element_name, no_such_module, suggestion};
pub(crate) use unit::Unit;
pub use usage::{CellUsage, ModuleUsage, Usage};
