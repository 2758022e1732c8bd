//! The files of one design, and what their text shows.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use gatebench_worker::protocol::{Feature, Job};
use memchr::memmem;
use tempfile::TempDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Reference;
use crate::store::CorpusInfo;
use crate::support::home;

/// Features that are gone by the time a netlist is built.
const MARKERS: [(&str, Feature); 5] = [
    ("`if", Feature::Macros),
    ("`define", Feature::Macros),
    ("`include", Feature::Macros),
    ("translate_off", Feature::Pragmas),
    ("synthesis_off", Feature::Pragmas),
];
/// Longer than any marker.
const OVERLAP: usize = 16;

#[derive(Clone, Debug)]
pub struct Corpus {
    /// Its counts are the generator's, or empty. [`Corpus::reference`] has them in either case.
    pub info: CorpusInfo,
    /// Absolute paths of plain text.
    pub files: Vec<PathBuf>,
    /// Each is `NAME=VALUE`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    text_features: BTreeSet<Feature>,
    reference: OnceLock<Reference>,
    unpacked: Vec<Arc<TempDir>>,
}

impl Corpus {
    /// One design made of `files`. Gzipped ones are unpacked, so that every tool reads the same.
    pub fn from_files(name: &str, files: &[PathBuf]) -> Result<Self> {
        let mut corpus = Self {
            info: CorpusInfo { name: name.to_owned(), ..CorpusInfo::default() },
            files: Vec::new(),
            defines: Vec::new(),
            include_dirs: Vec::new(),
            text_features: BTreeSet::new(),
            reference: OnceLock::new(),
            unpacked: Vec::new(),
        };
        let mut hash = Xxh3::new();
        for file in files {
            corpus
                .add(file, &mut hash)
                .with_context(|| format!("cannot read {}", file.display()))?;
        }
        corpus.info.hash = format!("{:032x}", hash.digest128());
        Ok(corpus)
    }

    /// Has the tools read it with these macros and include folders.
    pub fn preprocess_with(
        &mut self,
        defines: &[(String, String)],
        include_dirs: &[PathBuf],
    ) -> Result<()> {
        if defines.is_empty() && include_dirs.is_empty() {
            return Ok(());
        }
        self.defines = defines.iter().map(|(name, text)| format!("{name}={text}")).collect();
        let folders = include_dirs.iter().map(path::absolute).collect::<io::Result<Vec<_>>>()?;
        // A hash, because stored results name no folders.
        let options = format!("{:?} {folders:?}", self.defines);
        self.info.options_hash = Some(format!("{:016x}", xxh3_64(options.as_bytes())));
        self.include_dirs.extend(folders);
        Ok(())
    }

    /// The right answer. The first call has our backends read the corpus.
    pub fn reference(&self) -> Result<&Reference> {
        if let Some(reference) = self.reference.get() {
            return Ok(reference);
        }
        let reference = Reference::establish(self.job(""), &self.info.counts, &self.text_features)?;
        Ok(self.reference.get_or_init(|| reference))
    }

    /// Reading this corpus with `backend` on one thread.
    pub fn job(&self, backend: &str) -> Job {
        Job {
            backend: backend.to_owned(),
            cpu: None,
            threads: 1,
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
            files: self.files.clone(),
        }
    }

    fn add(&mut self, file: &Path, hash: &mut Xxh3) -> Result<()> {
        ensure!(file.metadata()?.is_file(), "every tool reads it anew, so it must be a plain file");
        let mut file = path::absolute(file)?;
        if file.extension().is_some_and(|extension| extension == "gz") {
            let folder = home::scratch_folder()?;
            let plain = folder.path().join(file.file_stem().unwrap_or_default());
            io::copy(&mut MultiGzDecoder::new(File::open(&file)?), &mut File::create(&plain)?)?;
            self.include_dirs.extend(file.parent().map(Path::to_owned));
            self.unpacked.push(Arc::new(folder));
            file = plain;
        }
        self.survey(File::open(&file)?, hash)?;
        self.files.push(file);
        Ok(())
    }

    fn survey(&mut self, mut text: impl Read, hash: &mut Xxh3) -> io::Result<()> {
        let mut window = Vec::new();
        loop {
            window.drain(..window.len().saturating_sub(OVERLAP));
            let seen = window.len();
            if text.by_ref().take(1 << 20).read_to_end(&mut window)? == 0 {
                self.info.lines += u64::from(window.last().is_some_and(|&last| last != b'\n'));
                return Ok(());
            }
            let fresh = &window[seen..];
            hash.update(fresh);
            self.info.bytes += fresh.len() as u64;
            self.info.lines += memchr::memchr_iter(b'\n', fresh).count() as u64;
            for (marker, feature) in MARKERS {
                self.text_features
                    .extend(memmem::find(&window, marker.as_bytes()).map(|_| feature));
            }
        }
    }
}
