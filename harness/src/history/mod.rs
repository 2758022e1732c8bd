//! Regressions across commits: did a change slow a tool, which commit did, and in which function.
//!
//! `git` and `builds` turn commits into things that run, and `bench` runs them in pairs. `compare`,
//! `track` and `bisect` each put that to one use. `verdict`, `steps` and `search` decide, and know
//! nothing of processes or clocks.

mod bench;
pub mod bisect;
mod builds;
pub mod compare;
mod export;
pub mod flamegraphs;
mod git;
pub mod page;
mod pairs;
pub mod records;
mod search;
pub mod series;
mod steps;
pub mod summary;
pub mod track;
mod verdict;

pub use self::bench::{Bench, Settings, Subject};
pub use self::export::Export;
pub use self::git::Repository;
