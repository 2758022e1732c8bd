//! What any report says: one file for each section. A study adds sections of its own.

pub mod answer;
pub mod cells;
pub mod coverage;
pub mod glossary;
mod phases;
pub mod profiles;
pub mod setting;
pub mod speed;
pub mod spots;
