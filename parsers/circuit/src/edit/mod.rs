//! The one editor behind the command line, Python and Rust.

mod bypass;
mod dead;
mod editor;
mod flatten;
mod hierarchy;
mod inline;
mod liveness;
mod pins;
mod swap;
mod ties;
mod undriven;

pub use bypass::Bypassed;
pub use dead::Swept;
pub use editor::{CircuitEditor, Selection};
pub use flatten::Flattened;
pub use hierarchy::Uniquified;
pub use pins::RemovedPins;
pub use undriven::{Undriven, UndrivenBit};
