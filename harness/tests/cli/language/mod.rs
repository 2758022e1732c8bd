//! All backends and CPU variants accept the same language and build the same netlist.

mod cases;
mod edges;
mod edits;
mod properties;
mod random;
mod systemverilog;

use gatebench_netlist::{Counts, Diagnostic, Digest, Netlist};
use gatebench_worker::backends::all_runnable as all_backends;

/// What backends must agree on: the netlist and the lines of its warnings, or the line of the error.
fn summary(outcome: &Result<Netlist, Diagnostic>) -> Result<(Counts, Digest, Vec<u64>), u64> {
    let netlist = outcome.as_ref().map_err(Diagnostic::line)?;
    Ok((
        netlist.counts(),
        netlist.digest(),
        netlist.warnings().iter().map(Diagnostic::line).collect(),
    ))
}
