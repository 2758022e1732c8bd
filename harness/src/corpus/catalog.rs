//! From the names and files on a command line to corpora.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gatebench_corpora::{Entry, Manifest, Size, Spec};
use gatebench_worker::protocol::named_counts;

use super::Corpus;
use crate::store::Generated;
use crate::support::{home, suggest};

/// The built-in corpora, and those in the user's configuration.
pub struct Catalog {
    manifest: Manifest,
}

impl Catalog {
    /// The paths in `own` start at `folder`.
    pub fn new(own: Vec<Entry>, folder: &Path) -> Self {
        let mut manifest = Manifest::built_in();
        manifest.extend(own, folder);
        Self { manifest }
    }

    pub fn entries(&self) -> &[Entry] {
        self.manifest.entries()
    }

    /// One corpus for each argument, each under a name of its own. With none, the default ones.
    pub fn select(&self, arguments: &[impl AsRef<Path>]) -> Result<Vec<Corpus>> {
        if arguments.is_empty() {
            let defaults = self.entries().iter().filter(|entry| entry.is_default());
            return defaults.map(Corpus::from_entry).collect();
        }
        let mut corpora: Vec<Corpus> = Vec::new();
        for argument in arguments {
            let mut corpus = self.get(argument.as_ref())?;
            if corpora.iter().any(|other| other.files == corpus.files) {
                continue;
            }
            let name = corpus.info.name.clone();
            let mut numbered = (2..).map(|number| format!("{name} ({number})"));
            while corpora.iter().any(|other| other.info.name == corpus.info.name) {
                corpus.info.name = numbered.next().expect("numbers do not run out");
            }
            corpora.push(corpus);
        }
        Ok(corpora)
    }

    /// The corpus of this name, or else this file.
    pub fn get(&self, argument: &Path) -> Result<Corpus> {
        let text = argument.to_string_lossy();
        if let Some(entry) = self.manifest.get(&text) {
            return Corpus::from_entry(entry);
        }
        ensure!(text != "-", "every tool reads the netlist anew, so it cannot be standard input");
        if !text.contains(['/', '.']) && fs::symlink_metadata(argument).is_err() {
            let names: Vec<&str> = self.entries().iter().map(Entry::name).collect();
            bail!(suggest::unknown("file or corpus", &text, &names));
        }
        let name = argument.file_name().unwrap_or(argument.as_os_str()).to_string_lossy();
        Corpus::from_files(&name, &[argument.to_owned()])
    }
}

impl Corpus {
    /// A synthetic corpus, generated into the cache unless it is there already.
    pub fn generated(name: &str, spec: Spec) -> Result<Self> {
        Self::from_entry(&Entry::generated(name, spec))
    }

    fn from_entry(entry: &Entry) -> Result<Self> {
        let cache = home::root()?.join("corpora");
        let prepared = entry.prepare(&cache)?;
        let corpus = Self::from_files(&prepared.name, &prepared.files);
        let mut corpus = corpus.with_context(|| format!("corpus `{}`", prepared.name))?;
        if let Some(known) = prepared.counts {
            corpus.info.counts = named_counts([
                known.modules,
                known.ports,
                known.instances,
                known.connections,
                known.assigns,
                known.nets,
                0,
            ]);
        }
        corpus.info.generated = entry.spec().map(|spec| Generated {
            style: spec.style.name().to_owned(),
            flat: spec.flat,
            size: if let Size::Bytes(bytes) = spec.size { Some(bytes) } else { None },
            seed: spec.seed,
        });
        Ok(corpus)
    }
}
