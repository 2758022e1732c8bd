//! The crate's one error type.

use std::io;
use std::path::PathBuf;

/// Why a corpus cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No style has this name.
    #[error("unknown style `{0}`: the styles are dc, yosys and openroad")]
    UnknownStyle(String),
    /// An entry contradicts itself, or its files cannot be found.
    #[error("corpus `{corpus}`: {problem}")]
    Entry {
        /// The entry's name.
        corpus: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A generated netlist could not be stored.
    #[error("cannot write {}", path.display())]
    Cache {
        /// Where it was to go.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The public netlist of this name is not in the cache, or is damaged there.
    #[error("corpus `{0}` is not in the cache")]
    NotCached(String),
    /// This generated netlist is no longer what was put into the cache.
    #[error(
        "the cached corpus {} has been cut short or changed; try again to generate it anew",
        .0.display()
    )]
    Damaged(PathBuf),
}
