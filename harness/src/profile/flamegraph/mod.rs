//! Flamegraphs. inferno lays the frames out; the labels, legend and controls are ours.

mod colour;
mod draw;
mod labels;

pub use self::colour::{GREW, SHRANK, UNCHANGED, of_owner};
pub use self::draw::Flamegraph;
