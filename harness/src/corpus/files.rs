//! The files of one design, and what their text shows.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use gatebench_netlist::{Backend, Netlist, Options, Source, Unpacked};
use gatebench_worker::protocol::{Feature, Job};
use memchr::memmem;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Reference;
use super::linked::Answers;
use crate::store::CorpusInfo;
use crate::support::home::{self, Scratch};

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
/// The fewest bytes that Linux allows a command line, less some for the environment.
const ARGUMENT_BYTES: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Corpus {
    /// Its counts are the generator's, or empty. [`Corpus::reference`] has them in either case.
    pub info: CorpusInfo,
    /// Absolute paths of plain text.
    pub files: Vec<PathBuf>,
    /// Each is `NAME=VALUE`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// The libraries that define its cells, unpacked.
    pub liberty: Vec<PathBuf>,
    /// A file of it was compressed.
    pub is_unpacked: bool,
    pub(super) answers: Arc<Answers>,
    text_features: BTreeSet<Feature>,
    reference: OnceLock<Reference>,
    /// What each file was like when it was surveyed.
    stamps: Vec<Stamp>,
    /// The files in a list, if they are too many for a command line.
    file_list: Option<PathBuf>,
    /// Holds that list, and unpacked files.
    scratch: Option<Arc<Scratch>>,
}

/// A file's identity, size and time of change.
type Stamp = (u64, u64, i64, i64);

fn stamp(file: &Path) -> io::Result<Stamp> {
    file.metadata().map(|file| (file.ino(), file.size(), file.mtime(), file.mtime_nsec()))
}

fn each_block(text: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut text = BufReader::with_capacity(1 << 20, text);
    while let block @ [_, ..] = text.fill_buf()? {
        take(block)?;
        let length = block.len();
        text.consume(length);
    }
    Ok(())
}

/// One hash for several files: that of those before, and this one's text.
fn chained_hash(before: Option<String>, file: &Path) -> io::Result<String> {
    let mut hash = Xxh3::new();
    hash.update(before.unwrap_or_default().as_bytes());
    io::copy(&mut File::open(file)?, &mut hash)?;
    Ok(format!("{:016x}", hash.digest()))
}

impl Corpus {
    /// One design made of `files`. Compressed ones are unpacked, so that every tool reads the same.
    pub fn from_files(name: &str, files: &[PathBuf]) -> Result<Self> {
        let info = CorpusInfo { name: name.to_owned(), ..CorpusInfo::default() };
        let mut corpus = Self { info, ..Self::default() };
        let mut hash = Xxh3::new();
        for file in files {
            corpus
                .add(file, &mut hash)
                .with_context(|| format!("cannot use {}", file.display()))?;
        }
        let names: Vec<&[u8]> =
            corpus.files.iter().map(|file| file.as_os_str().as_bytes()).collect();
        let names = names.join(&0);
        if names.len() > ARGUMENT_BYTES {
            let list = corpus.scratch()?.join("files");
            fs::write(&list, names).with_context(home::cannot_write)?;
            corpus.file_list = Some(list);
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

    /// Has the tools that need cell definitions take them from these Liberty files.
    pub fn link_with(&mut self, libraries: &[PathBuf]) -> Result<()> {
        for library in libraries {
            let mut add = || -> Result<()> {
                let (file, text) = (path::absolute(library)?, Unpacked::open(library)?);
                let file = if text.is_compressed() { self.unpack(text, &file)? } else { file };
                self.info.liberty_hash = Some(chained_hash(self.info.liberty_hash.take(), &file)?);
                self.liberty.push(file);
                Ok(())
            };
            add().with_context(|| format!("cannot use {}", library.display()))?;
        }
        Ok(())
    }

    /// The right answer. The first call has our backends read the corpus.
    pub fn reference(&self) -> Result<&Reference> {
        if let Some(reference) = self.reference.get() {
            return Ok(reference);
        }
        let reference = Reference::establish(self.job(""), &self.info, &self.text_features)?;
        self.ensure_unchanged()?;
        Ok(self.reference.get_or_init(|| reference))
    }

    /// Its facts, with the hash of the files that it includes. Finding those takes a read.
    pub fn info_with_includes(&self) -> Result<CorpusInfo> {
        let mut info = self.info.clone();
        if self.text_features.contains(&Feature::Macros) {
            info.includes_hash.clone_from(&self.reference()?.includes_hash);
        }
        Ok(info)
    }

    /// Fails if a file is no longer the one that was surveyed, which voids what was just measured.
    pub fn ensure_unchanged(&self) -> Result<()> {
        for (file, &surveyed) in self.files.iter().zip(&self.stamps) {
            ensure!(
                stamp(file).ok() == Some(surveyed),
                "{} changed during the run",
                file.display()
            );
        }
        Ok(())
    }

    /// Reads it in this process, with its own include folders in place of those of `options`.
    pub fn read(&self, backend: &dyn Backend, mut options: Options) -> Result<Netlist> {
        let sources: Vec<Source> = self.files.iter().map(Source::file).collect();
        options.include_dirs.clone_from(&self.include_dirs);
        Ok(gatebench_netlist::read(backend, &sources, &options)?)
    }

    /// Reading this corpus with `backend` on one thread.
    pub fn job(&self, backend: &str) -> Job {
        Job {
            backend: backend.to_owned(),
            cpu: None,
            threads: 1,
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
            files: if self.file_list.is_some() { Vec::new() } else { self.files.clone() },
            files_from: self.file_list.clone(),
        }
    }

    fn add(&mut self, file: &Path, hash: &mut Xxh3) -> Result<()> {
        ensure!(file.metadata()?.is_file(), "every tool reads it anew, so it must be a plain file");
        let mut file = path::absolute(file)?;
        let text = Unpacked::open(&file)?;
        if text.is_compressed() {
            let beside = file.parent().map(Path::to_owned);
            self.include_dirs.extend(beside.filter(|folder| !self.include_dirs.contains(folder)));
            file = self.unpack(text, &file)?;
            self.is_unpacked = true;
        }
        self.stamps.push(stamp(&file)?);
        self.survey(File::open(&file)?, hash)?;
        self.files.push(file);
        Ok(())
    }

    /// Both `chip.v.gz` and `chip.vgz` become `chip.v`.
    fn unpack(&mut self, text: Unpacked, packed: &Path) -> Result<PathBuf> {
        let folder = self.scratch()?.join((self.files.len() + self.liberty.len()).to_string());
        let mut plain = folder.join(packed.file_stem().unwrap_or_default());
        if plain.extension().is_none() {
            plain.set_extension("v");
        }
        let created = fs::create_dir(folder).and_then(|()| File::create(&plain));
        let mut out = created.with_context(home::cannot_write)?;
        // Unlike `io::copy`, this tells a damaged file from a full disk.
        each_block(text, |block| out.write_all(block).with_context(home::cannot_write))?;
        Ok(plain)
    }

    fn scratch(&mut self) -> Result<PathBuf> {
        let scratch =
            self.scratch.take().map_or_else(|| home::scratch_folder().map(Arc::new), Ok)?;
        Ok(self.scratch.insert(scratch).path().to_owned())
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
