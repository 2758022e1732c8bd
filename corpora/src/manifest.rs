//! Named corpora, and how each becomes files on disk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use crate::{Counts, Size, Spec, Style};

/// Why a corpus cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No style has this name.
    #[error("unknown style `{0}`: the styles are dc, yosys and openroad")]
    UnknownStyle(String),
    /// An entry contradicts itself, or its files cannot be found.
    #[error("corpus `{corpus}`: {problem}")]
    Entry {
        /// The entry's name.
        corpus: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A generated netlist could not be stored.
    #[error("cannot write {}", path.display())]
    Cache {
        /// Where it was to go.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

/// The corpora that can be asked for by name.
#[derive(Clone, Debug, Deserialize)]
pub struct Manifest {
    #[serde(rename = "corpus", default)]
    entries: Vec<Entry>,
}

impl Manifest {
    /// The corpora that come with this crate.
    pub fn built_in() -> Self {
        toml::from_str(include_str!("../manifest.toml")).expect("the built-in manifest is valid")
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

fn generate(spec: &Spec, cache: &Path, path: &Path) -> io::Result<Counts> {
    fs::create_dir_all(cache)?;
    // A file in a temporary folder gets the usual permissions, unlike a temporary file.
    let scratch = tempfile::tempdir_in(cache)?;
    let draft = scratch.path().join("draft");
    let mut file = fs::File::create(&draft)?;
    let counts = spec.write(&mut file)?;
    // Also keeps the write-back from disturbing the measurements that follow.
    file.sync_all()?;
    fs::rename(draft, path)?;
    Ok(counts)
}

/// The files that the patterns match, each once. A file's exact name wins over its reading as a glob.
fn find(folder: &Path, patterns: &[String]) -> Result<Vec<PathBuf>, String> {
    let escaped_folder = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let mut files = Vec::new();
    for pattern in patterns {
        let exact = folder.join(pattern);
        let mut matches = if exact.is_file() {
            vec![exact.clone()]
        } else {
            glob::glob(&escaped_folder.join(pattern).to_string_lossy())
                .map_err(|error| format!("`{pattern}` is not a valid glob: {}", error.msg))?
                .collect::<Result<_, _>>()
                .map_err(|error| error.to_string())?
        };
        matches.retain(|path| !path.is_dir());
        if matches.is_empty() {
            return Err(format!("no file matches {}", exact.display()));
        }
        files.append(&mut matches);
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|path| seen.insert(path.clone()));
    Ok(files)
}

/// An entry as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    name: String,
    #[serde(default)]
    default: bool,
    files: Option<Vec<String>>,
    size: Option<String>,
    instances: Option<u64>,
    style: Option<Style>,
    flat: Option<bool>,
    seed: Option<u64>,
}

impl TryFrom<Keys> for Entry {
    type Error = Error;

    fn try_from(keys: Keys) -> Result<Self, Error> {
        match keys.origin() {
            Ok(origin) => Ok(Self { name: keys.name, default: keys.default, origin }),
            Err(problem) => Err(Error::Entry { corpus: keys.name, problem }),
        }
    }
}

impl Keys {
    fn origin(&self) -> Result<Origin, String> {
        let size = match (&self.files, &self.size, self.instances) {
            (Some(_), None, None)
                if self.style.is_some() || self.flat.is_some() || self.seed.is_some() =>
            {
                return Err(
                    "`style`, `flat` and `seed` are for generated corpora, not for `files`".into(),
                );
            }
            (Some(patterns), None, None) if patterns.is_empty() => {
                return Err("`files` is empty".into());
            }
            (Some(patterns), None, None) => {
                return Ok(Origin::Files { folder: PathBuf::new(), patterns: patterns.clone() });
            }
            (None, Some(size), None) => {
                let bytes: bytesize::ByteSize =
                    size.parse().map_err(|_| format!("`{size}` is not a size such as 340MB"))?;
                Size::Bytes(bytes.as_u64())
            }
            (None, None, Some(instances)) => Size::Instances(instances),
            _ => return Err("give exactly one of `files`, `size` and `instances`".into()),
        };
        let plain = Spec::new(self.style.unwrap_or_default(), size);
        Ok(Origin::Generated(Spec {
            flat: self.flat.unwrap_or(plain.flat),
            seed: self.seed.unwrap_or(plain.seed),
            ..plain
        }))
    }
}
