//! The private virtual environment that holds the pinned external tools.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::terminal::say;
use crate::support::{home, output};

const REQUIREMENTS: &str = include_str!("requirements.txt");
/// Written once every package is in place.
const COMPLETE: &str = "gatebench-complete";

/// A program in the environment, such as `python` or `py-spy`, if `setup` has put it there.
pub fn installed(program: &str) -> Option<PathBuf> {
    Some(environment().ok()?.join("bin").join(program)).filter(|path| path.exists())
}

/// The interpreter that has the pinned tools, or else the system's.
pub fn python() -> PathBuf {
    installed("python").unwrap_or("python3".into())
}

/// Installs what is missing, and returns the environment's folder.
pub fn install() -> Result<PathBuf> {
    let _only_one_at_a_time = home::lock("setup")?;
    let folder = environment()?;
    if folder.join(COMPLETE).exists() && installed("python").is_some() {
        return Ok(folder);
    }
    let pins: Vec<&str> = REQUIREMENTS.lines().collect();
    say!("Installing {} into {}", pins.join(" "), folder.display());
    if installed("pip").is_none() || installed("python").is_none() {
        let created = run(duct::cmd!("python3", "-m", "venv", "--clear", &folder));
        if created.is_err() {
            // Its interpreter must not be mistaken for a working one.
            let _ = fs::remove_dir_all(&folder);
        }
        created.context("setup needs Python 3 with its venv module (Debian: python3-venv)")?;
    }
    if let Err(error) = pip_install(&folder, &pins, 2) {
        // One package without a wheel for this machine must not cost the user the others.
        let failed = |pin: &&str| pip_install(&folder, &[pin], 0).is_err();
        let missing: Vec<&str> = pins.into_iter().filter(failed).collect();
        if !missing.is_empty() {
            return Err(error.context(format!("cannot install {}", missing.join(" "))));
        }
    }
    output::write(&folder.join(COMPLETE), REQUIREMENTS)?;
    Ok(folder)
}

/// Named for the pins, so that new pins never change the tools under an older gatebench.
fn environment() -> Result<PathBuf> {
    Ok(home::root()?.join(format!("venv-{:08x}", xxh3_64(REQUIREMENTS.as_bytes()) >> 32)))
}

fn pip_install(environment: &Path, pins: &[&str], retries: u32) -> Result<()> {
    let retries = format!("--retries={retries}");
    let options = ["-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check"];
    // Building yosys or slang from source would take an hour.
    let wheels = ["--only-binary=pyosys,pyslang,py-spy", "--timeout=10", &retries];
    let args = options.iter().chain(&wheels).chain(pins);
    // Packages on the user's own path would pass for installed ones.
    run(duct::cmd(environment.join("bin/python"), args).env_remove("PYTHONPATH"))
}

fn run(command: duct::Expression) -> Result<()> {
    let output = command.stdin_null().stderr_to_stdout().stdout_capture().unchecked().run()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout).trim());
    Ok(())
}
