//! The scripts that drive the built-in tools. They are part of the binary.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use super::sverilogparse;
use crate::support::home::{self, Scratch};

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("drivers/", $name)))),*] };
}

const SCRIPTS: [(&str, &str); 14] = embedded![
    "protocol.py",
    "regex_netlist.py",
    "drive_hand_python.py",
    "drive_najaeda.py",
    "drive_python_regex.py",
    "drive_pyverilog.py",
    "drive_slang.py",
    "drive_yosys.py",
    "print_verilator.py",
    "protocol.tcl",
    "print_opensta.tcl",
    "drive_dc.tcl",
    "drive_opensta.tcl",
    "drive_yosys.tcl"
];

/// Unpacks them for as long as this process lives, which needs no home folder. The one driver that
/// `setup` compiles is there as a link.
pub fn folder() -> Result<PathBuf> {
    static UNPACKED: OnceLock<Scratch> = OnceLock::new();
    if let Some(folder) = UNPACKED.get() {
        return Ok(folder.path().to_owned());
    }
    let folder = home::scratch_folder()?;
    for (name, script) in SCRIPTS {
        fs::write(folder.path().join(name), script).with_context(home::cannot_write)?;
    }
    if let Ok(program) = sverilogparse::program() {
        symlink(program, folder.path().join(sverilogparse::TOOL))
            .with_context(home::cannot_write)?;
    }
    Ok(UNPACKED.get_or_init(|| folder).path().to_owned())
}
