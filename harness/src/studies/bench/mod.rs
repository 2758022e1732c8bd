//! The speed goals of our backends, which `gatebench bench` measures and judges.

pub mod circuits;
pub mod measure;
pub mod shapes;
pub mod table;

/// The backends that have goals.
pub const BACKENDS: [&str; 3] = ["hand", "lalr", "regex"];

/// The peers that can be the fastest. The others are many times as slow.
const PEERS: [&str; 3] = ["sverilogparse", "slang", "opensta"];

/// One whole process, on one of the three generated files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BenchCase {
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
pub struct Medians {
    pub cases: Vec<(BenchCase, f64)>,
    /// `hand`'s highest peak on each of the two large files, with that file's size.
    pub memory: [(f64, f64); 2],
    /// The size of the hierarchical file over that of the small one.
    pub size_ratio: f64,
    /// On the same two files, the time that `hand` spends in turn, and all its time.
    pub in_turn: [Option<(f64, f64)>; 2],
    pub parse: Option<f64>,
    pub teardown: Option<f64>,
    pub write: Option<f64>,
    /// Each peer that could read the large file, with its own time for that, without start-up and exit.
    pub peers: Vec<(&'static str, f64)>,
}

/// How `hand` reads one of the user's files.
pub struct FileTime<'a> {
    pub name: &'a str,
    pub size: u64,
    /// Or why there are none.
    pub seconds: Result<f64, String>,
    /// The share of them that is spent in turn.
    pub in_turn: Option<f64>,
}
