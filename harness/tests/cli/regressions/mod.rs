//! `compare`, `track`, `history` and `bisect`, on scratch repositories.

mod bisect;
mod evidence;
mod growth;
mod history;
mod native;
mod own_code;
mod planted;
mod repositories;
mod scratch;
mod verdicts;
