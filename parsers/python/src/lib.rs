//! The native part of the Python package `gatebench`: handles over the library crates.
//!
//! A handle is an id and a share in its `Store`. Ids survive edits and are never reused,
//! so a handle names its own object or raises an error.

#![cfg(feature = "extension")]

mod background;
mod cells;
mod collections;
mod columns;
mod errors;
mod handles;
mod instance;
mod module;
mod net;
mod netlist;
mod read;
mod reports;
mod signal;
mod store;
mod text;
mod views;
mod writing;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        cells::{Cell, CellPin},
        collections::{Instances, Modules, Nets},
        handles::{Instance, Module},
        net::Net,
        netlist::{Netlist, diff},
        read::read,
        reports::{Difference, Finding},
        signal::{Pin, Signal},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
