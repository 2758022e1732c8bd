//! All backends and CPU variants accept the same language and build the same netlist.

mod cases;
mod edges;
mod properties;
mod random;

use gatebench_hand::{Hand, cpu_variants};
use gatebench_netlist::{Backend, Counts, Diagnostic, Digest, Netlist};

/// Each backend with its name, `hand` once for each CPU variant that this machine supports.
fn all_backends() -> Vec<(&'static str, Box<dyn Backend>)> {
    let mut backends: Vec<(_, Box<dyn Backend>)> = Vec::new();
    for variant in cpu_variants().filter(|variant| variant.supported) {
        backends.push((variant.name, Box::new(Hand::with_cpu(variant.name).unwrap())));
    }
    backends.push(("lalr", Box::new(gatebench_lalr::Lalr::default())));
    backends.push(("regex", Box::new(gatebench_regex::Regex::default())));
    backends
}

/// What backends must agree on: the netlist and the lines of its warnings, or the line of the error.
fn summary(outcome: &Result<Netlist, Diagnostic>) -> Result<(Counts, Digest, Vec<u64>), u64> {
    let netlist = outcome.as_ref().map_err(Diagnostic::line)?;
    Ok((
        netlist.counts(),
        netlist.digest(),
        netlist.warnings().iter().map(Diagnostic::line).collect(),
    ))
}
