//! Reports, as pure functions of stored results.
//!
//! `content` and the studies decide what to say, as a [`document::Document`]; each format then only
//! spells it.

pub mod chart;
pub mod commits;
pub mod content;
pub mod csv;
pub mod document;
pub mod history;
pub mod html;
pub mod markdown;
mod merge;
pub mod palette;
pub mod ranking;
pub mod stored;
pub mod table;

pub use self::merge::by_machine;
