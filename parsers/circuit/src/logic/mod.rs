//! Whether two designs compute the same, whatever buffers, sizes and hierarchy they do it with.
//!
//! Each design is flattened into nodes. Ports, stored bits and cells of unknown function are paired
//! by path, and what a pair drives is one variable. Every other node gets a value in one graph that
//! both designs share, where the same function of the same values is the same value. So buffers,
//! clones and swapped pins vanish without a rule for each, and no solver is needed.

mod blame;
mod compare;
mod defaults;
mod evaluate;
mod flat;
mod flatten;
mod flattener;
mod instances;
mod model;
mod names;
mod operators;
mod pairing;
mod parts;
mod power;
mod summary;
mod values;

use crate::{NEW, OLD};

pub use compare::{LogicCompared, diff_logic};
pub use summary::SeenThrough;
