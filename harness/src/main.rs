//! Compares, profiles and tracks readers of gate-level Verilog netlists.

// These macros panic on a closed stream.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod backends;
mod cli;
mod corpus;
mod design;
mod errors;
mod goals;
mod history;
mod home;
mod measure;
mod output;
mod process;
mod profile;
mod report;
mod stats;
mod store;
mod suggest;
mod sys;
mod terminal;
mod tools;
mod units;
mod verify;
mod worker;

fn main() -> std::process::ExitCode {
    cli::main()
}
