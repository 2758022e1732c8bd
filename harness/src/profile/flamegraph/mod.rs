//! Flamegraphs. inferno draws the frames. The header and the controls are ours, since inferno's
//! have no legend, no keys, no dark mode, and do not fit a narrow window.

pub mod colour;
mod draw;
mod labels;

pub use self::draw::Flamegraph;
