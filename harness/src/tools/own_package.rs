//! Finding our own Python package, which `hand-python` runs on.
//!
//! It is never asked of a registry, where the name may be someone else's.

use std::path::{Path, PathBuf};
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_64;

/// The tool that needs it.
pub const TOOL: &str = "hand-python";

/// A wheel of this version in `wheels` or beside this binary; else the sources that it was built from.
pub(super) fn find(wheels: Option<&Path>) -> Option<PathBuf> {
    let binary = env::current_exe().ok()?;
    let is_ours = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(concat!("gatebench-", env!("CARGO_PKG_VERSION"), "-"))
            && name.ends_with(".whl")
    };
    let folders = wheels.into_iter().chain(binary.parent()).flat_map(fs::read_dir);
    let wheel = folders.flatten().flatten().map(|entry| entry.path()).find(is_ours);
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../parsers/python");
    wheel.or_else(|| sources.canonicalize().ok().filter(|_| which::which("cargo").is_ok()))
}

/// Changes when the package has to be installed again, so that it is the reader in this binary.
pub(super) fn stamp() -> String {
    let binary = env::current_exe().and_then(fs::metadata).and_then(|file| file.modified());
    format!("{:016x}", xxh3_64(format!("{:?}", binary.ok()).as_bytes()))
}
