//! The gate's first rule: each side ran its own commit's code. One traced run of each shows it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::objection::{Evidence, Objection};
use super::subject::Benchmark;
use super::trial::{BASE, HEAD, SIDES, Trial};
use crate::process::observer::observe;
use crate::regress::build::{Build, Builds};
use crate::store::Limits;

/// Files with these endings are what a reader reads, and no part of it.
const DATA: [&str; 4] = ["v", "vh", "sv", "lib"];
const CURE: &str = "name the program by a path relative to the top of the repository or, for \
    Python, set `venv = true` and install the package in `build`";

/// Each side that works ran files of its own build, and no other file in place of one that changed.
pub struct OwnCode(());

pub fn own_code(trial: &Trial, builds: &Builds, limits: &Limits) -> Result<Evidence<OwnCode>> {
    let Benchmark { tool, corpus, workload, .. } = trial.subject;
    // We start each commit's worker ourselves, and it is one file.
    if tool.is_ours() {
        return Ok(Ok(OwnCode(())));
    }
    let inputs = corpus.files.iter().map(fs::canonicalize).collect::<Result<Vec<_>, _>>()?;
    let mut opens_input = [None; 2];
    for side in [BASE, HEAD].into_iter().filter(|&side| trial.failures[side].is_none()) {
        let own = trial.builds[side].as_ref().expect("a side that works was built");
        let prepared = tool.prepare(corpus, *workload, &trial.sites[side])?;
        let used = match observe(prepared.invocation.clone(), limits)? {
            Ok(used) => used,
            Err(failure) => {
                let why = format!("what ran could not be observed ({})", failure.cause);
                return Ok(Err(Objection::NotShown(why)));
            }
        };
        opens_input[side] = Some(inputs.iter().any(|input| used.read.contains(input)));
        let is_data =
            |file: &Path| file.extension().is_some_and(|it| DATA.iter().any(|d| it == *d));
        let code = (used.executed.iter().chain(&used.read))
            .filter(|file| !inputs.contains(file) && !is_data(file))
            .map(|file| source_of(file));
        let run = ObservedRun { code: code.collect(), own, other: trial.builds[1 - side].as_ref() };
        if let Some(fault) = run.fault(builds.written_by_later_builds(own)?) {
            return Ok(Err(Objection::Wrong(format!("{} {fault}; {CURE}", SIDES[side]))));
        }
    }
    Ok(match opens_input {
        [Some(true), Some(false)] => {
            Err(Objection::NotShown("the head never opens the netlist, and the base does".into()))
        }
        _ => Ok(OwnCode(())),
    })
}

struct ObservedRun<'a> {
    /// The files that it executed or read.
    code: BTreeSet<PathBuf>,
    own: &'a Build,
    other: Option<&'a Build>,
}

impl ObservedRun<'_> {
    fn fault(&self, is_by_later_build: impl Fn(&Path) -> bool) -> Option<String> {
        let (own, outside): (Vec<&PathBuf>, Vec<_>) =
            self.code.iter().partition(|file| file.starts_with(self.own.folder()));
        if own.is_empty() {
            return Some("ran no file of its commit, so both sides run the same program".into());
        }
        if let Some(file) = outside.iter().find(|file| is_by_later_build(file)) {
            let name = import_name(file);
            return Some(format!("ran `{}`, which another commit's build wrote", name.display()));
        }
        // A package from outside stands in for all of ours by that name, extensions included.
        let outside = outside.into_iter().filter(|file| !is_in_standard_library(file));
        let mut shared: HashMap<PathBuf, PathBuf> = HashMap::new();
        shared.extend(outside.map(|file| import_name(file)).map(|name| (package(&name), name)));
        let in_venv = own.into_iter().filter(|file| file.starts_with(self.own.venv()));
        let in_both_venvs = in_venv.filter(|file| !self.differs(file));
        shared.extend(in_both_venvs.map(|file| import_name(file)).map(|name| (name.clone(), name)));
        // Finding a file's import name asks the disk, so most files are ruled out by their path.
        let packages: HashSet<&OsStr> =
            shared.keys().filter_map(|name| name.iter().next()).collect();
        let may_match = |file: &Path| file.iter().any(|part| packages.contains(part));

        let checkout = self.own.checkout();
        let is_derived = |name: &OsStr| name == ".git" || name == "__pycache__";
        let files =
            WalkDir::new(&checkout).into_iter().filter_entry(|e| !is_derived(e.file_name()));
        let files = files.flatten().filter(|entry| entry.file_type().is_file());
        files.filter(|entry| may_match(entry.path())).find_map(|entry| {
            let (file, name) = (entry.path(), import_name(entry.path()));
            let stand_in = shared.get(&name).or_else(|| shared.get(&package(&name)))?;
            let own = file.strip_prefix(&checkout).ok()?.display();
            (!self.code.contains(file) && self.differs(file)).then(|| {
                format!("ran an installed `{}`, and not its own `{own}`", stand_in.display())
            })
        })
    }

    /// Whether a file of this side's build is otherwise in the other's.
    fn differs(&self, file: &Path) -> bool {
        let twin = || Some(self.other?.folder().join(file.strip_prefix(self.own.folder()).ok()?));
        twin().and_then(|twin| fs::read(twin).ok()) != fs::read(file).ok()
    }
}

/// Python reads `__pycache__/a.cpython-311.pyc` in place of `a.py`.
fn source_of(file: &Path) -> PathBuf {
    let source = || {
        let cache = file.parent().filter(|folder| folder.ends_with("__pycache__"))?;
        Some(cache.with_file_name(file.file_prefix()?).with_added_extension("py"))
    };
    source().unwrap_or_else(|| file.to_owned())
}

/// The nearest folder above a file that is no Python package.
fn import_root(file: &Path) -> &Path {
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    file.ancestors().skip(1).find(|folder| !is_package(folder)).unwrap_or(file)
}

/// What a file is called wherever it is installed: its name, after those of its Python packages.
fn import_name(file: &Path) -> PathBuf {
    file.strip_prefix(import_root(file)).unwrap_or(file).to_owned()
}

fn package(name: &Path) -> PathBuf {
    name.iter().take(1).collect()
}

fn is_in_standard_library(file: &Path) -> bool {
    import_root(file).join("os.py").exists()
}
