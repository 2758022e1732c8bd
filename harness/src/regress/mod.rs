//! Regressions across commits: did a change slow a tool, which commit did, and in which function.
//!
//! `git` and `builds` turn commits into things that run, and `trials` runs them in pairs. `compare`,
//! `track` and `bisect` each put that to one use. `verdict`, `steps` and `search` decide, and know
//! nothing of processes or clocks.

pub mod bisect;
mod builds;
pub mod cause;
pub mod compare;
mod export;
mod git;
pub mod page;
mod pairs;
pub mod records;
mod search;
pub mod series;
mod steps;
pub mod summary;
pub mod track;
mod trials;
mod verdict;

pub use self::export::Export;
pub use self::git::Repository;
pub use self::trials::{Settings, Subject, Workshop};
