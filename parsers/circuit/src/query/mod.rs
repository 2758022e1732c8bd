//! Questions about single bits and instances. They link nothing, but follow the indexes that the
//! netlist keeps through its edits, so each costs only what it finds.

mod cone;
mod contacts;
mod design;
mod frames;
mod models;
mod numbering;
mod path;
mod scope;
mod slots;
mod terminals;
mod trace;

pub use cone::{Cone, Toward};
pub(crate) use contacts::Contact;
pub(crate) use design::CellViews;
pub use design::Query;
pub use frames::Occurrence;
pub(crate) use numbering::Numbering;
pub(crate) use scope::{Found, NetBit, Piece, Scope, bit_count, indices};
pub(crate) use slots::{PinSlot, port_direction};
pub(crate) use terminals::port_name;
pub use terminals::{Terminal, TerminalPin, Traced};
pub use trace::Probe;
