//! Compares, profiles and tracks readers of gate-level Verilog netlists.

mod backends;
mod cli;
mod design;
mod history;
mod home;
mod measure;
mod output;
mod profile;
mod report;
mod stats;
mod store;
mod suggest;
mod sys;
mod tools;
mod verify;
mod worker;

fn main() -> std::process::ExitCode {
    cli::main()
}
