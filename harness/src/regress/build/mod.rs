//! Turning commits into things that run.

mod cache;
mod git;
mod recipe;

pub use self::cache::Builds;
pub use self::git::{Commit, Repository, short};
pub use self::recipe::{Build, DoesNotBuild, Recipe};
