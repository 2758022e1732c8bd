//! The readers that can be measured: our backends, and external tools described in TOML.

mod command;
mod config;
mod drivers;
mod probe;
pub mod setup;
mod tool;
mod toolbox;

pub use self::config::{Entry, Profiler, catalog};
pub use self::tool::{Site, Tool};
pub use self::toolbox::Toolbox;
