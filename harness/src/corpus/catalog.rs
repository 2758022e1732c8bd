//! From the names and files on a command line to corpora.

use std::fs::{self, File};
use std::path::Path;
use std::slice;

use anyhow::{Context, Result, bail, ensure};
use gatebench_corpora::{Entry, Manifest, Size, Spec};
use gatebench_worker::protocol::named_counts;

use super::Corpus;
use crate::store::Generated;
use crate::support::{home, output, suggest};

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
        let Some(spec) = entry.spec() else {
            let files = entry.prepare(Path::new(""))?.files;
            return Self::from_files(entry.name(), &files)
                .with_context(|| format!("corpus `{}`", entry.name()));
        };
        let mut corpus = Self::cached(entry.name(), spec)?;
        let known = spec.counts();
        corpus.info.counts = named_counts([
            known.modules,
            known.ports,
            known.instances,
            known.connections,
            known.assigns,
            known.nets,
            0,
        ]);
        corpus.info.generated = Some(Generated {
            style: spec.style.name().to_owned(),
            flat: spec.flat,
            size: if let Size::Bytes(bytes) = spec.size { Some(bytes) } else { None },
            seed: spec.seed,
        });
        Ok(corpus)
    }

    /// The hash beside a generated file shows that it is whole.
    fn cached(name: &str, spec: &Spec) -> Result<Self> {
        let file = home::folder("corpora")?.join(spec.file_name());
        let hash_file = file.with_extension("xxh3");
        let stored = || fs::read_to_string(&hash_file).ok().filter(|_| file.is_file());
        let _only_one_writer = stored().is_none().then(|| home::lock("corpora")).transpose()?;
        let expected = stored();
        if expected.is_none() {
            output::write_with(&file, |out| Ok(spec.write(out)?))?;
            // Writing it back to disk would otherwise disturb the measurements that follow.
            File::open(&file)?.sync_all()?;
        }
        let corpus = Self::from_files(name, slice::from_ref(&file))?;
        match expected {
            None => output::write(&hash_file, &corpus.info.hash)?,
            Some(hash) if hash == corpus.info.hash => {}
            Some(_) => {
                let _ = fs::remove_file(&hash_file);
                bail!(
                    "the cached corpus {} has been cut short or changed; repeat the command to \
                     generate it again",
                    file.display()
                );
            }
        }
        Ok(corpus)
    }
}
