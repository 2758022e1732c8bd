//! Who holds the memory at a tool's peak.

mod choose;
pub mod dhat;
pub mod heaptrack;
pub mod memray;
mod processes;

pub use self::choose::profile;
