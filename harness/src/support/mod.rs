//! What any program needs: system calls, units, the terminal, folders and output files.

pub mod errors;
pub mod home;
pub mod janitor;
pub mod output;
pub mod suggest;
pub mod sys;
pub mod terminal;
pub mod units;
