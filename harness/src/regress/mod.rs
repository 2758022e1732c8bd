//! Regressions across commits: did a change slow a tool, which commit did, and in which function.
//!
//! `git` and `builds` turn commits into things that run, and `workshop` runs two of them in pairs as
//! a `trial`. `compare`, `track` and `bisect` each put that to one use, and `cause` explains what
//! they find. `pairs`, `verdict`, `steps` and `search` decide, and know nothing of processes or clocks.

pub mod bisect;
mod builds;
mod by_corpus;
mod cause;
mod compare;
mod conclusion;
mod counting;
mod export;
mod git;
mod metric;
pub mod page;
mod pairing;
mod pairs;
pub mod records;
mod same_program;
mod search;
pub mod series;
mod steps;
pub mod summary;
pub mod track;
mod trial;
mod verdict;
mod workshop;

pub use self::by_corpus::StoredComparison;
pub use self::cause::Causes;
pub use self::compare::Comparison;
pub use self::counting::require_counter;
pub use self::export::Export;
pub use self::git::{Commit, Repository};
pub use self::metric::{Metric, Thresholds};
pub use self::trial::Subject;
pub use self::workshop::{Settings, Workshop};
