//! `compare`, `track`, `history` and `bisect`, on scratch repositories.

mod bisect;
mod history;
mod native;
mod repositories;
mod scratch;
mod verdicts;
