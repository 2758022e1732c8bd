//! Drives sverilogparse. `setup --build` compiles this into a program of its own, since that crate
//! is under the AGPL.
//!
//! Usage: `sverilogparse --version`, or `sverilogparse LIST [OUTPUT]`, where LIST names the inputs.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::time::Instant;
use std::{env, fs};

use sverilogparse::SVerilog;

/// It reads faster with this than with the system's, not least for the huge pages that `hand` has too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn drive(list: &str, output: Option<String>) -> Result<(), Box<dyn Error>> {
    let list = fs::read_to_string(list)?;
    let (trees, parse) =
        timed(|| list.lines().map(SVerilog::parse_file).collect::<Result<Vec<_>, _>>());
    let (trees, mut seconds) = (trees?, parse);
    if let Some(output) = output {
        let mut file = BufWriter::with_capacity(1 << 16, fs::File::create(output)?);
        let write = || trees.iter().try_for_each(|tree| write!(file, "{tree}")).and(file.flush());
        let written;
        (written, seconds) = timed(write);
        written?;
    }
    let modules = trees.iter().flat_map(|tree| &tree.modules);
    let instances: usize = modules.clone().map(|(_, module)| module.cells.len()).sum();
    let counts = format!(r#"{{"modules": {}, "instances": {instances}}}"#, modules.count());
    let ((), teardown) = timed(|| drop(trees));
    println!(
        r#"gatebench-result {{"seconds": {seconds}, "parse_seconds": {parse}, "teardown_seconds": {teardown}, "counts": {counts}}}"#
    );
    Ok(())
}

fn main() {
    let mut arguments = env::args().skip(1);
    let first = arguments.next().unwrap_or_default();
    if first == "--version" {
        println!(env!("CARGO_PKG_VERSION"));
    } else if let Err(error) = drive(&first, arguments.next()) {
        // Its errors quote the text that follows, line breaks and all.
        eprintln!("error: {}", error.to_string().replace('\n', " "));
        std::process::exit(1);
    }
}
