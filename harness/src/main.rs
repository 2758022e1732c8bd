//! Compares, profiles and tracks readers of gate-level Verilog netlists.

// These macros panic on a closed stream.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod cli;
mod corpus;
mod measure;
mod process;
mod profile;
mod regress;
mod report;
mod statistics;
mod store;
mod studies;
mod support;
mod tools;
mod verify;

fn main() -> std::process::ExitCode {
    cli::main()
}
