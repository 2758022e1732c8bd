//! `gatebench worker` as a program of its own. It takes the same arguments, `worker` included.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    gatebench_worker::serve(env::args_os().skip(2))
}
