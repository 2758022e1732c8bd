//! How to read.

use std::path::PathBuf;

/// How to read. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The most threads to use, or 0 for one per core.
    pub threads: usize,
    /// Macros to define first, as name and text.
    pub defines: Vec<(String, String)>,
    /// Where `include` looks after the including file's folder and the working folder.
    pub include_dirs: Vec<PathBuf>,
    /// Where to look for the file of a cell that is used and not defined, as `-y` names them.
    pub library_dirs: Vec<PathBuf>,
    /// What follows the cell's name in the name of that file. Without any, `.v`, `.sv` or nothing.
    pub library_extensions: Vec<String>,
    /// Refuse behavioural and encrypted items, which otherwise draw a warning.
    pub strict: bool,
}
