//! What any report says: one file for each section. A study adds sections of its own.

pub mod cells;
pub mod coverage;
mod phases;
pub mod profiles;
pub mod setting;
pub mod speed;
pub mod spots;
mod summary;
