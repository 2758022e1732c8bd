//! Named corpora.

mod files;
mod keys;

use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::files::{find, generate};
use self::keys::Keys;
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

    /// Adds a user's entries, whose relative paths start at `folder`.
    ///
    /// Each replaces any entry of its name. If some are marked `default`, they replace the defaults.
    pub fn extend(&mut self, entries: Vec<Entry>, folder: &Path) {
        if entries.iter().any(|entry| entry.default) {
            self.entries.iter_mut().for_each(|entry| entry.default = false);
        }
        for mut entry in entries {
            if let Origin::Files { folder: base, .. } = &mut entry.origin {
                *base = folder.into();
            }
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
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    Generated(Spec),
    Files { folder: PathBuf, patterns: Vec<String> },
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
    /// An entry for a generated netlist.
    pub fn generated(name: impl Into<String>, spec: Spec) -> Self {
        Self { name: name.into(), default: false, origin: Origin::Generated(spec) }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is generated from, unless it names files.
    pub fn spec(&self) -> Option<&Spec> {
        if let Origin::Generated(spec) = &self.origin { Some(spec) } else { None }
    }

    /// Whether it is used when no corpus is named.
    pub fn is_default(&self) -> bool {
        self.default
    }

    /// Finds the entry's files, or generates its netlist into the folder `cache` unless it is there already.
    pub fn prepare(&self, cache: &Path) -> Result<Corpus, Error> {
        let (files, counts) = match &self.origin {
            Origin::Generated(spec) => {
                let path = cache.join(spec.file_name());
                let counts =
                    if path.is_file() { Ok(spec.counts()) } else { generate(spec, cache, &path) };
                let counts =
                    counts.map_err(|source| Error::Cache { path: path.clone(), source })?;
                (vec![path], Some(counts))
            }
            Origin::Files { folder, patterns } => (
                find(folder, patterns)
                    .map_err(|problem| Error::Entry { corpus: self.name.clone(), problem })?,
                None,
            ),
        };
        Ok(Corpus { name: self.name.clone(), files, counts })
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.origin {
            Origin::Files { patterns, .. } => formatter.write_str(&patterns.join(", ")),
            Origin::Generated(spec) => {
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
