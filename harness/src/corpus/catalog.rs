//! From the names and files on a command line to corpora.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gatebench_corpora::{Counts, Entry, Error, Manifest, Size, Spec};
use gatebench_hand::Hand;
use gatebench_netlist::{Design, RelativeTo};
use gatebench_worker::protocol::named_counts;

use super::Corpus;
use super::public::HOW_TO_GET;
use crate::store::Generated;
use crate::support::terminal::say;
use crate::support::{home, janitor, suggest};

/// Names all the public netlists.
pub const REAL: &str = "real";
/// Names all the language cases.
pub const CASES: &str = "cases";

/// The built-in corpora, and those in the user's configuration.
pub struct Catalog {
    manifest: Manifest,
    cases: Manifest,
}

impl Catalog {
    /// The paths in `own` start at `folder`.
    pub fn new(own: Vec<Entry>, folder: &Path) -> Self {
        let mut manifest = Manifest::built_in();
        manifest.extend(own, folder);
        Self { manifest, cases: Manifest::cases() }
    }

    pub fn entries(&self) -> &[Entry] {
        self.manifest.entries()
    }

    /// The entries that an argument stands for: one by its name, or a group. None if it is a file.
    pub fn named(&self, argument: &Path) -> Vec<&Entry> {
        let name = argument.to_string_lossy();
        match (self.manifest.get(&name), &*name) {
            (Some(entry), _) => vec![entry],
            (None, REAL) => self.entries().iter().filter(|it| it.public().is_some()).collect(),
            (None, CASES) => self.cases.entries().iter().collect(),
            (None, _) => {
                self.cases.get(&name).filter(|_| !argument.is_file()).into_iter().collect()
            }
        }
    }

    /// The corpora of all the arguments, each under a name of its own. With none, the default ones.
    pub fn select(&self, arguments: &[impl AsRef<Path>]) -> Result<Vec<Corpus>> {
        if arguments.is_empty() {
            let defaults = self.entries().iter().filter(|entry| entry.is_default());
            return defaults.map(Corpus::from_entry).collect();
        }
        let mut corpora = Vec::new();
        for argument in arguments.iter().map(AsRef::as_ref) {
            let entries = self.named(argument);
            if entries.is_empty() {
                self.file(argument)?.join(&mut corpora);
            }
            for entry in entries {
                Corpus::from_entry(entry)?.join(&mut corpora);
            }
        }
        Ok(corpora)
    }

    /// The corpus of this name, or else this file.
    pub fn get(&self, argument: &Path) -> Result<Corpus> {
        match self.named(argument)[..] {
            [] => self.file(argument),
            [entry] => Corpus::from_entry(entry),
            _ => bail!("`{}` is several corpora; name one of them", argument.display()),
        }
    }

    fn file(&self, argument: &Path) -> Result<Corpus> {
        let text = argument.to_string_lossy();
        ensure!(text != "-", "every tool reads the netlist anew, so it cannot be standard input");
        if !text.contains(['/', '.']) && fs::symlink_metadata(argument).is_err() {
            let names: Vec<&str> =
                self.entries().iter().map(Entry::name).chain([REAL, CASES]).collect();
            bail!(suggest::unknown("file or corpus", &text, &names));
        }
        let name = argument.file_name().unwrap_or(argument.as_os_str()).to_string_lossy();
        Corpus::from_files(&name, &[argument.to_owned()])
    }
}

impl Corpus {
    /// Adds it under a name of its own, unless it is there already.
    pub fn join(mut self, corpora: &mut Vec<Self>) {
        let is_same = |other: &Self| other.files == self.files && other.defines == self.defines;
        if corpora.iter().any(is_same) {
            return;
        }
        let name = self.info.name.clone();
        let mut numbered = (2..).map(|number| format!("{name} ({number})"));
        while corpora.iter().any(|other| other.info.name == self.info.name) {
            self.info.name = numbered.next().expect("numbers do not run out");
        }
        corpora.push(self);
    }

    /// The design in a file list. The given macros and include folders go before the list's own.
    pub fn from_list(
        list: &Path,
        relative_to: RelativeTo,
        defines: &[(String, String)],
        include_dirs: &[PathBuf],
    ) -> Result<Self> {
        let mut design = Design::default();
        design.options.include_dirs = include_dirs.to_vec();
        design.add_list(list, relative_to)?;
        design.warnings.iter().for_each(|warning| say!("{warning}"));
        design.options.defines.extend_from_slice(defines);
        ensure!(!design.files.is_empty(), "{} names no file", list.display());
        if !design.options.library_dirs.is_empty() {
            // Not every tool can search, so all get the files that our search finds.
            let netlist =
                gatebench_netlist::read(&Hand::default(), &design.sources(), &design.options)?;
            design.files.extend(netlist.files().skip(design.files.len()).map(Path::to_owned));
        }
        let name = list.file_name().unwrap_or(list.as_os_str()).to_string_lossy();
        let mut corpus = Self::from_files(&name, &design.files)?;
        corpus.preprocess_with(&design.options.defines, &design.options.include_dirs)?;
        Ok(corpus)
    }

    /// A synthetic corpus, generated into the cache unless it is there already.
    pub fn generated(name: &str, spec: Spec) -> Result<Self> {
        Self::from_entry(&Entry::generated(name, spec))
    }

    fn from_entry(entry: &Entry) -> Result<Self> {
        // `folder` says how to choose another cache, if this one cannot be made.
        let cache = match entry.spec() {
            Some(_) => home::folder("corpora")?,
            None => home::root()?.join("corpora"),
        };
        let files = match entry.prepare_announced(&cache, janitor::watch) {
            Err(error @ Error::NotCached(_)) => bail!("{error}. {HOW_TO_GET}"),
            prepared => prepared?.files,
        };
        let mut corpus = Self::from_files(entry.name(), &files)
            .with_context(|| format!("corpus `{}`", entry.name()))?;
        if let Some(spec) = entry.spec() {
            corpus.describe(spec);
        }
        corpus.link_with(&entry.liberty()?)?;
        Ok(corpus)
    }

    fn describe(&mut self, spec: &Spec) {
        let Counts { modules, ports, instances, connections, assigns, nets, .. } = spec.counts();
        self.info.counts = named_counts([modules, ports, instances, connections, assigns, nets, 0]);
        self.info.generated = Some(Generated {
            style: spec.style.name().to_owned(),
            flat: spec.flat,
            size: if let Size::Bytes(bytes) = spec.size { Some(bytes) } else { None },
            seed: spec.seed,
        });
    }
}
