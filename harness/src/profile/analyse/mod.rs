//! What a profile shows: its hottest functions, lines and phases, and how it differs from another.

pub mod difference;
mod growth;
pub mod hottest;
pub mod lines;
pub mod phases;
pub mod side;
