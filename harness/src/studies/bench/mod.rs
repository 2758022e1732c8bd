//! The speed goals of our backends, which `gatebench bench` measures and judges.

pub mod circuits;
pub mod measure;
pub mod table;

/// The backends that have goals.
pub const BACKENDS: [&str; 3] = ["hand", "lalr", "regex"];

/// One whole process, on one of the three generated files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Md5sum(File),
    /// A backend on a number of threads.
    Read(File, &'static str, u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum File {
    Tree,
    Flat,
    /// A tenth of the size, hierarchical.
    Small,
}

/// Medians, in seconds and bytes.
#[derive(Debug, Default)]
pub struct Measured {
    pub cases: Vec<(Case, f64)>,
    /// `hand`'s highest peak on each of the two large files, with that file's size.
    pub memory: [(f64, f64); 2],
    /// The size of the hierarchical file over that of the small one.
    pub size_ratio: f64,
    pub parse: Option<f64>,
    pub teardown: Option<f64>,
    pub write: Option<f64>,
    /// The peers' own time for reading, without their start-up and exit.
    pub slang: Option<f64>,
    pub opensta: Option<f64>,
}

/// A file's name and size, and the seconds that reading it took or why there are none.
pub type FileTime<'a> = (&'a str, u64, Result<f64, String>);
