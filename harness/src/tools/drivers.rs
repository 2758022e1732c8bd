//! The scripts that drive the built-in tools. They are part of the binary.

use std::path::PathBuf;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::{home, output};

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("drivers/", $name)))),*] };
}

const SCRIPTS: [(&str, &str); 8] = embedded![
    "protocol.py",
    "drive_pyverilog.py",
    "drive_slang.py",
    "drive_yosys.py",
    "protocol.tcl",
    "drive_dc.tcl",
    "drive_opensta.tcl",
    "drive_yosys.tcl"
];

/// Unpacks them into a folder named for their contents, so that versions can share a cache.
pub fn folder() -> Result<PathBuf> {
    let hash = xxh3_64(SCRIPTS.map(|(_, script)| script).concat().as_bytes());
    let folder = home::folder(&format!("drivers/{hash:016x}"))?;
    for (name, script) in SCRIPTS {
        if !folder.join(name).exists() {
            output::write(&folder.join(name), script)?;
        }
    }
    Ok(folder)
}
