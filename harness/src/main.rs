//! Compares, profiles and tracks readers of gate-level Verilog netlists.

mod cli;
mod home;
mod output;
mod report;
mod stats;
mod store;
mod sys;

fn main() -> std::process::ExitCode {
    cli::main()
}
