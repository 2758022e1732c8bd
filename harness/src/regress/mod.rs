//! Regressions across commits: did a change slow a tool, which commit did, and in which function.

pub mod bisect;
pub mod build;
pub mod history;
pub mod judge;
