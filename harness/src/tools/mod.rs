//! The readers that can be measured: our backends, and external tools described in TOML.

mod command;
mod config;
mod drivers;
mod given;
mod interpreters;
pub mod own_package;
mod probe;
pub mod python;
pub mod setup;
pub mod sverilogparse;
mod tool;
mod toolbox;

pub use self::config::{Profiler, catalog};
pub use self::tool::{Prepared, Site, Tool};
pub use self::toolbox::Toolbox;
