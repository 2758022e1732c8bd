//! The native part of the Python package `gatebench`: handles over the library crates.
//!
//! A handle is an id and a share in its `Store`. Ids survive edits and are never reused,
//! so a handle names its own object or raises an error.

#![cfg(feature = "extension")]

mod background;
mod collections;
mod columns;
mod errors;
mod instance;
mod module;
mod net;
mod netlist;
mod read;
mod reports;
mod store;
mod text;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        collections::{Instances, Modules, Nets},
        instance::Instance,
        module::Module,
        net::Net,
        netlist::{Netlist, diff},
        read::read,
        reports::{Difference, Finding, Pin, Signal},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
