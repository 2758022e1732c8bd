//! Edits. Each one checks all that it needs first, so one that is refused changes nothing.

mod assigns;
mod bypass;
mod editor;
mod error;
mod glob;
mod instances;
mod key;
mod matching;
mod modules;
mod nets;
mod parameters;
mod pins;
mod ports;
mod removal;
mod sketch;
mod text;
mod value;

pub use bypass::Buffer;
pub use editor::Editor;
pub use error::EditError;
pub use glob::Glob;
pub use key::PinKey;
pub use matching::{Matches, Removal};
pub use removal::{Removed, Wires};
pub use sketch::{AssignmentSketch, InstanceSketch, NetSketch};
pub use value::Value;
