//! Installing the pinned external tools into the private environment, and repairing it.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::interpreters::{self, CURE, Interpreter, NEED, SUITABLE};
use super::own_package;
use super::python::{self, PIP_DESTINATIONS, REQUIREMENTS, SHORTFALL};
use crate::process::{Invocation, interrupt, run_checked};
use crate::store::Limits;
use crate::support::terminal::say;
use crate::support::{home, output};

/// Written once every package is in place.
const COMPLETE: &str = "gatebench-complete";
/// Says which binary our own package was installed for.
const OWN_PACKAGE: &str = "gatebench-own-package";
/// Fails unless every file that pip has recorded is there, at its size.
const IS_WHOLE: &str = "import importlib.metadata as packages, pip
for package in packages.distributions():
    for line in package.read_text('RECORD').splitlines():
        name, _, size = line.rsplit(',', 2)
        assert not size or package.locate_file(name.strip('\"')).stat().st_size == int(size), name";
/// Building these from source would take an hour.
const ONLY_WHEELS: &str = "--only-binary=najaeda,pyosys,pyslang,py-spy,memray";

/// Where the interpreter and the packages come from.
#[derive(Default, clap::Args)]
pub struct Sources {
    /// The Python to use, 3.11 to 3.14 [default: the first such on PATH]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// Install from this folder of wheels, without a network
    #[arg(long, value_name = "DIR")]
    wheels: Option<PathBuf>,
}

/// Installs what is missing or damaged, and returns the environment's folder.
pub fn install(sources: &Sources) -> Result<PathBuf> {
    let _only_one_at_a_time = home::lock("setup")?;
    let folder = python::environment()?;
    let pinned: String =
        pins().map(|pin| format!("\npackages.version('{}')", name_of(pin))).collect();
    let is_complete = folder.join(COMPLETE).exists();
    let check = if is_complete { format!("{IS_WHOLE}{pinned}") } else { IS_WHOLE.to_owned() };
    let present = interpreters::version_of(&folder.join("bin/python"), &check)?.ok();
    if is_complete && present.is_some() && sources.python.is_none() {
        return Ok(folder);
    }
    let installed = interpreters::find(sources.python.as_deref()).and_then(|interpreter| {
        if present != Some(interpreter.version) {
            if is_complete && present.is_none() {
                say!("The environment in {} is damaged, and is made again", folder.display());
            }
            create(&interpreter, &folder)?;
        }
        fill(&interpreter, &folder, sources.wheels.as_deref())
    });
    interrupt::check()?;
    match installed {
        Ok(()) => {
            let _ = fs::remove_file(folder.join(SHORTFALL));
            output::write(&folder.join(COMPLETE), REQUIREMENTS).map(|()| folder)
        }
        Err(error) => {
            output::create_folder(&folder)?;
            output::write(&folder.join(SHORTFALL), error.to_string())?;
            Err(error)
        }
    }
}

/// Installs our own Python package, if a wheel of it is at hand or it `may_build` one.
pub fn install_own_package(sources: &Sources, may_build: bool) -> Result<()> {
    let _only_one_at_a_time = home::lock("setup")?;
    let (folder, stamp) = (python::environment()?, own_package::stamp());
    if fs::read_to_string(folder.join(OWN_PACKAGE)).is_ok_and(|installed| installed == stamp) {
        return Ok(());
    }
    let package = own_package::find(sources.wheels.as_deref());
    // Building needs the network, which `--wheels` promises to do without.
    let may_build = may_build && sources.wheels.is_none();
    if !may_build && !package.as_ref().is_some_and(|package| package.is_file()) {
        return Ok(());
    }
    let package = package
        .context("its wheel is not beside this binary, and its sources or cargo are gone")?;
    say!("Installing {} for {}", package.display(), own_package::TOOL);
    // A debug binary shares its libraries with a debug package.
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let profile = format!("--config-settings=build-args=--profile={profile}");
    let options = ["--no-user", "--no-deps", "--force-reinstall", &profile].map(OsString::from);
    pip(&folder, "install", options.into_iter().chain([path::absolute(package)?.into()]))??;
    output::write(&folder.join(OWN_PACKAGE), stamp)
}

/// Puts the wheels of all the packages into `wheels`, for a machine without a network.
pub fn save_wheels(wheels: &Path) -> Result<()> {
    let folder = python::environment()?;
    let mut into = OsString::from("--wheel-dir=");
    into.push(wheels);
    pip(&folder, "wheel", [into].into_iter().chain(pins().map(Into::into)))?
        .context("cannot fetch the wheels")
}

fn pins() -> impl Iterator<Item = &'static str> {
    REQUIREMENTS.lines()
}

fn name_of(pin: &str) -> &str {
    pin.split("==").next().unwrap_or(pin)
}

fn create(interpreter: &Interpreter, folder: &Path) -> Result<()> {
    let arguments = ["-m".as_ref(), "venv".as_ref(), "--clear".as_ref(), folder.as_os_str()];
    let created = run(&interpreter.path, arguments.map(Into::into))?;
    if created.is_err() {
        // Its interpreter must not be mistaken for a working one.
        let _ = fs::remove_dir_all(folder);
    }
    created.with_context(|| {
        format!("{} cannot make a virtual environment", interpreter.path.display())
    })
}

fn fill(interpreter: &Interpreter, folder: &Path, wheels: Option<&Path>) -> Result<()> {
    let mut source: Vec<OsString> = Vec::new();
    if let Some(wheels) = wheels {
        ensure!(wheels.is_dir(), "--wheels {} is not a folder", wheels.display());
        source = vec!["--no-index".into(), "--find-links".into(), path::absolute(wheels)?.into()];
    }
    let install = |pins: &[&str], retries: u32| {
        // Python compiles a module when it first imports it, and most of these it never does.
        let options = ["--no-user", "--no-compile", &format!("--retries={retries}")];
        let words = options.iter().chain(pins).map(Into::into);
        pip(folder, "install", source.iter().cloned().chain(words))
    };
    let all: Vec<&str> = pins().collect();
    say!("Installing {} into {}", all.join(" "), folder.display());
    let Err(error) = install(&all, 2)? else { return Ok(()) };
    // One package without a wheel for this machine must not cost the user the others.
    let mut missing = Vec::new();
    for pin in all {
        missing.extend(install(&[pin], 0)?.is_err().then_some(name_of(pin)));
    }
    if missing.is_empty() {
        return Ok(());
    }
    let (names, version) = (missing.join(", "), interpreter.version);
    let why = if !SUITABLE.contains(&version) {
        format!("{NEED}, and setup found {version}; {CURE}")
    } else if wheels.is_some() {
        format!("the wheels must be for Python {version} on this kind of machine")
    } else {
        "run `gatebench setup` again or, without a network, with --wheels".to_owned()
    };
    Err(error.context(format!("pip could not install {names}: {why}")))
}

fn pip(
    environment: &Path,
    command: &str,
    arguments: impl Iterator<Item = OsString>,
) -> Result<Result<()>> {
    let options =
        ["--quiet", "--no-input", "--disable-pip-version-check", "--timeout=10", ONLY_WHEELS];
    let words = ["-m", "pip", command].into_iter().chain(options).map(Into::into);
    run(&environment.join("bin/python"), words.chain(arguments))
}

/// The inner error is the program's own, with what it said.
pub(super) fn run(
    program: &Path,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<Result<()>> {
    let mut invocation = Invocation::new([program.into()].into_iter().chain(arguments));
    invocation.env_remove = python::site_settings();
    invocation.env_remove.extend(PIP_DESTINATIONS.map(Into::into));
    let finished = run_checked(&invocation, &Limits::NONE)?;
    Ok(finished.map(drop).map_err(|it| anyhow!(it.stderr_tail.unwrap_or(it.cause))))
}
