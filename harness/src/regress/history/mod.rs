//! The stored measurements of many commits, and the steps in them.

pub mod records;
pub mod series;
mod steps;
pub mod track;
