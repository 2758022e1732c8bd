//! `results.json`: all that a run measured, and all that a report may know.
//!
//! Only `format` and the core of each row are required, and unknown fields are ignored, so fields
//! can be added within a format. Nothing here holds an absolute path.

mod context;
pub mod figures;
mod folder;
pub mod migrate;
mod portable;
mod profile;
mod results;
mod row;
mod study;
mod tables;
pub mod versioned;

pub use gatebench_worker::protocol::{Counts, Workload};

pub use self::context::*;
pub use self::folder::OutFolder;
pub use self::portable::without_folders;
pub use self::profile::*;
pub use self::results::*;
pub use self::row::*;
pub use self::study::*;
pub use self::tables::*;
