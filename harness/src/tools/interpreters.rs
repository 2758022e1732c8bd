//! Finding a Python that the pinned tools can run on.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::python;
use crate::process::{Failure, Invocation, run_checked};
use crate::store::{Limits, Status};

/// Every pinned package has a wheel for these.
pub const SUITABLE: RangeInclusive<Version> = Version(3, 11)..=Version(3, 14);
/// pyverilog and the profilers still run on this.
const OLDEST: Version = Version(3, 8);
const NEWEST_SOUGHT: u32 = 20;
pub const NEED: &str = "the external tools need Python 3.11 to 3.14";
pub const CURE: &str = "name one with `gatebench setup --python PATH`";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32, u32);

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}

pub struct Interpreter {
    pub path: PathBuf,
    pub version: Version,
}

/// The one that was `chosen`; else the first suitable one on `PATH`; else the newest there.
pub fn find(chosen: Option<&Path>) -> Result<Interpreter> {
    let numbered = OLDEST.1..=NEWEST_SOUGHT;
    let names = ["python3".to_owned()].into_iter().chain(numbered.map(|n| format!("python3.{n}")));
    let candidates: Vec<PathBuf> = match chosen {
        Some(path) => {
            vec![which::which(path).with_context(|| format!("--python {}", path.display()))?]
        }
        None => names.filter_map(|name| which::which_all(name).ok()).flatten().collect(),
    };
    let (mut others, mut faults) = (Vec::new(), Vec::new());
    for path in candidates {
        match version_of(&path, "import ensurepip, venv")? {
            Ok(version) if SUITABLE.contains(&version) => return Ok(Interpreter { path, version }),
            Ok(version) => others.push(Interpreter { path, version }),
            Err(failure) => faults.push(format!("\n{}: {}", path.display(), failure.cause)),
        }
    }
    match others.into_iter().max_by_key(|interpreter| interpreter.version) {
        Some(newest) if newest.version >= OLDEST => Ok(newest),
        Some(Interpreter { path, version }) => {
            bail!("{NEED}, and {} is {version}; {CURE}", path.display())
        }
        None => bail!(
            "{NEED}, with its venv module (Debian: python3-venv; RHEL: python3.11); {CURE}{}",
            faults.concat()
        ),
    }
}

/// The version of the interpreter at `path`, if it can run `script`.
pub fn version_of(path: &Path, script: &str) -> Result<Result<Version, Failure>> {
    let script = format!("{script}\nimport sys\nprint('%d %d' % sys.version_info[:2])");
    let mut invocation =
        Invocation::new([path.as_os_str(), "-I".as_ref(), "-c".as_ref(), script.as_ref()]);
    invocation.env_remove = python::site_settings();
    let version = |stdout: &str| {
        let (major, minor) = stdout.lines().last()?.split_once(' ')?;
        Some(Version(major.parse().ok()?, minor.parse().ok()?))
    };
    let unknown = || Failure::new(Status::Unavailable, "it is not Python");
    let finished = run_checked(&invocation, &Limits::with_timeout(60.0))?;
    Ok(finished.and_then(|finished| version(&finished.stdout).ok_or_else(unknown)))
}
