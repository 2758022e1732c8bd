//! Named corpora.

mod cases;
mod files;
mod generated;
mod keys;
mod public;

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::files::find;
use self::keys::{CorpusSource, Keys};
pub use self::public::Public;
use crate::{Counts, Error, Size, Spec};

/// The corpora that can be asked for by name.
#[derive(Clone, Debug, Deserialize)]
pub struct Manifest {
    #[serde(rename = "corpus", default)]
    entries: Vec<Entry>,
}

impl Manifest {
    /// The corpora that come with this crate.
    pub fn built_in() -> Self {
        toml::from_str(include_str!("../../manifest.toml")).expect("the built-in manifest is valid")
    }

    /// The language cases: small legal netlists, each with one kind of syntax.
    pub fn cases() -> Self {
        let entry = |name| Entry::new(name, CorpusSource::Case);
        Self { entries: cases::names().map(entry).collect() }
    }

    /// Adds a user's entries, whose relative paths start at `folder`.
    ///
    /// Each replaces any entry of its name. If some are marked `default`, they replace the defaults.
    pub fn extend(&mut self, entries: Vec<Entry>, folder: &Path) {
        if entries.iter().any(|entry| entry.default) {
            self.entries.iter_mut().for_each(|entry| entry.default = false);
        }
        for mut entry in entries {
            entry.folder = folder.into();
            self.entries.retain(|known| known.name != entry.name);
            self.entries.push(entry);
        }
    }

    /// Every entry, in order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry of this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }
}

/// One `[[corpus]]` table. Displays as a short description.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Keys")]
pub struct Entry {
    name: String,
    default: bool,
    origin: CorpusSource,
    liberty: Vec<String>,
    /// Where its relative paths start.
    folder: PathBuf,
}

impl TryFrom<Keys> for Entry {
    type Error = Error;

    fn try_from(keys: Keys) -> Result<Self, Error> {
        match keys.origin() {
            Ok(origin) => Ok(Self {
                default: keys.default,
                liberty: keys.liberty,
                ..Self::new(keys.name, origin)
            }),
            Err(problem) => Err(Error::Entry { corpus: keys.name, problem }),
        }
    }
}

/// A corpus that is ready to be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Corpus {
    /// The entry's name.
    pub name: String,
    /// The files of its one design, in order.
    pub files: Vec<PathBuf>,
    /// What it holds, if it was generated.
    pub counts: Option<Counts>,
}

impl Entry {
    fn new(name: impl Into<String>, origin: CorpusSource) -> Self {
        let (liberty, folder) = Default::default();
        Self { name: name.into(), default: false, origin, liberty, folder }
    }

    /// An entry for a generated netlist.
    pub fn generated(name: impl Into<String>, spec: Spec) -> Self {
        Self::new(name, CorpusSource::Generated(spec))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is generated from, unless it names files.
    pub fn spec(&self) -> Option<&Spec> {
        if let CorpusSource::Generated(spec) = &self.origin { Some(spec) } else { None }
    }

    /// Where it is published, if it is a public netlist.
    pub fn public(&self) -> Option<&Public> {
        if let CorpusSource::Public(public) = &self.origin { Some(public) } else { None }
    }

    /// Whether it is used when no corpus is named.
    pub fn is_default(&self) -> bool {
        self.default
    }

    /// Finds the Liberty files that define its cells, if it names any.
    pub fn liberty(&self) -> Result<Vec<PathBuf>, Error> {
        self.find(&self.liberty)
    }

    fn find(&self, patterns: &[String]) -> Result<Vec<PathBuf>, Error> {
        let found = find(&self.folder, patterns);
        found.map_err(|problem| Error::Entry { corpus: self.name.clone(), problem })
    }

    /// Finds the entry's files, or generates its netlist into the folder `cache` unless it is there already.
    ///
    /// A generated netlist that has changed there is [`Error::Damaged`], and the next call makes it
    /// again. A public netlist must have been put there by [`Public::keep`].
    pub fn prepare(&self, cache: &Path) -> Result<Corpus, Error> {
        self.prepare_announced(cache, |_| Ok(()))
    }

    /// Like [`Self::prepare`], but tells `announce` the temporary folder in which it generates, so
    /// that the caller can have it deleted if this process is killed. The guard outlives the folder.
    pub fn prepare_announced<Guard>(
        &self,
        cache: &Path,
        announce: impl FnOnce(&Path) -> io::Result<Guard>,
    ) -> Result<Corpus, Error> {
        let (files, counts) = match &self.origin {
            CorpusSource::Generated(spec) => {
                (vec![generated::prepare(spec, cache, announce)?], Some(spec.counts()))
            }
            CorpusSource::Files(patterns) => (self.find(patterns)?, None),
            CorpusSource::Public(public) if public.is_cached(cache) => {
                (vec![public.path(cache)], None)
            }
            CorpusSource::Public(_) => return Err(Error::NotCached(self.name.clone())),
            CorpusSource::Case => {
                let path = cache.join("cases");
                let file = cases::unpack(&self.name, &path);
                (vec![file.map_err(|source| Error::Cache { path, source })?], None)
            }
        };
        Ok(Corpus { name: self.name.clone(), files, counts })
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.origin {
            CorpusSource::Files(patterns) => formatter.write_str(&patterns.join(", ")),
            CorpusSource::Case => formatter.write_str("a language case"),
            CorpusSource::Public(Public { writer, licence, .. }) => {
                formatter.write_str("a public netlist")?;
                writer.iter().try_for_each(|writer| write!(formatter, " by {writer}"))?;
                licence.iter().try_for_each(|licence| write!(formatter, ", {licence}"))
            }
            CorpusSource::Generated(spec) => {
                match spec.size {
                    Size::Bytes(bytes) => {
                        write!(formatter, "{}", bytesize::ByteSize(bytes).display().si())?
                    }
                    Size::Instances(instances) => write!(formatter, "{instances} instances")?,
                }
                write!(
                    formatter,
                    ", {} style, {}",
                    spec.style,
                    if spec.flat { "flat" } else { "hierarchical" }
                )
            }
        }
    }
}
