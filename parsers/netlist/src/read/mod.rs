//! From sources to a netlist.
//!
//! The feed cuts the text into chunks, and threads take each through the same steps: a backend parses
//! it into a draft, the sequencer checks it against the chunks before it, its names are resolved, and
//! it is sealed as one segment of the netlist. Where chunks are cut does not depend on the number of
//! threads, so neither the netlist nor the first error does.

mod chunk;
mod explain;
mod feed;
mod job;
mod library;
mod lines;
mod options;
mod parsed;
mod pipeline;
mod preprocess;
pub(crate) mod replay;
mod resolve;
mod seal;
mod sequencer;
mod serial_time;
mod shared_scope;
mod source;
mod stretch;
mod warnings;

pub use options::Options;
pub use serial_time::serial_time;
pub use source::Source;

use crate::{Backend, Diagnostic, Netlist, memory};

/// The longest chunks. Small enough that a chunk and its draft stay in a core's own cache.
const CHUNK_BYTES: usize = 192 << 10;

/// Reads `sources` as one design.
///
/// # Errors
/// Gives the first fault in the text, or the reason why a source cannot be read.
pub fn read(
    backend: &dyn Backend,
    sources: &[Source],
    options: &Options,
) -> Result<Netlist, Diagnostic> {
    read_in_chunks(backend, sources, options, CHUNK_BYTES)
}

/// [`read`], with chunks and input buffers as small as a test likes.
pub fn read_in_chunks(
    backend: &dyn Backend,
    sources: &[Source],
    options: &Options,
    chunk_bytes: usize,
) -> Result<Netlist, Diagnostic> {
    let attempt = |cuts_lists| {
        let preprocessor = preprocess::Preprocessor::new(sources, options, chunk_bytes.max(1));
        let feed = feed::Feed::new(preprocessor, cuts_lists);
        pipeline::run(backend, feed, memory::usable_threads(options.threads), options)
    };
    let mut netlist = match attempt(!sources.iter().any(Source::is_stream))? {
        Some(netlist) => netlist,
        None => attempt(false)?.expect("no list was cut"),
    };
    crate::outline::pragmas::rejoin(&mut netlist.segments);
    (netlist.options, netlist.cpu) = (options.clone(), backend.cpu_in_use());
    netlist.warnings.extend(warnings::of_assertions(&netlist));
    Ok(netlist)
}
