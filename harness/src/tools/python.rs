//! Python environments, as the tools that run in them see them: the one of `setup`, or a commit's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::process::Invocation;
use crate::support::home;

pub(super) const REQUIREMENTS: &str = include_str!("requirements.txt");
/// Holds, on its first line, why the last `setup` could not install everything.
pub(super) const SHORTFALL: &str = "gatebench-shortfall";
/// Each would send the packages somewhere else.
pub(super) const PIP_DESTINATIONS: [&str; 4] = ["PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT"];

/// Named for the pins, so that new pins never change the tools under an older gatebench.
pub(super) fn environment() -> Result<PathBuf> {
    Ok(home::root()?.join(format!("venv-{:08x}", xxh3_64(REQUIREMENTS.as_bytes()) >> 32)))
}

/// A program in the environment, such as `python` or `py-spy`, if `setup` has put it there.
pub fn installed(program: &str) -> Option<PathBuf> {
    Some(environment().ok()?.join("bin").join(program)).filter(|path| path.exists())
}

pub(super) fn is_installed() -> bool {
    installed("python").is_some()
}

/// The interpreter that has the pinned tools, or else the system's.
pub fn interpreter() -> PathBuf {
    installed("python").unwrap_or("python3".into())
}

pub fn interpreter_of(venv: &Path) -> PathBuf {
    venv.join("bin/python")
}

/// Has a command run in a virtual environment, and neither find nor install packages elsewhere.
pub fn activate(venv: &Path, command: &mut Invocation) {
    let mut path = venv.join("bin").into_os_string();
    path.extend([":".into(), env::var_os("PATH").unwrap_or_default()]);
    command.env.extend([("PATH".into(), path), ("VIRTUAL_ENV".into(), venv.into())]);
    command.env_remove.extend(site_settings().into_iter().chain(PIP_DESTINATIONS.map(Into::into)));
}

/// Variables such as `PYTHONPATH`, which would put a site's packages before the pinned ones or change
/// what is timed.
pub(super) fn site_settings() -> Vec<OsString> {
    let names = env::vars_os().map(|(name, _)| name);
    names.filter(|name| name.as_encoded_bytes().starts_with(b"PYTHON")).collect()
}

/// What [`interpreter`] must not inherit. The system's Python may need its site's settings.
pub fn foreign_settings() -> Vec<OsString> {
    if is_installed() { site_settings() } else { Vec::new() }
}

/// Why the last `setup` could not install everything, with the cure.
pub(super) fn shortfall() -> Option<String> {
    let text = fs::read_to_string(environment().ok()?.join(SHORTFALL)).ok()?;
    text.lines().next().map(str::to_owned)
}
