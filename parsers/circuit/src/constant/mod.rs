//! The values of constant expressions and of parameters, by the standard's rules of width and sign.

mod number;
mod parameters;
mod span;
mod term;
mod value;

pub use number::{Number, ONE, OPEN, UNKNOWN, ZERO};
pub use parameters::{Parameters, is_select, nodes};
pub use span::{Span, bit_name, indexed};
pub use value::Value;
