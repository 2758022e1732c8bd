//! Writes a netlist to files that appear whole or not at all.

use super::Style;
use super::original::Original;
use crate::{Drafts, Netlist, OutputFile};
use hashbrown::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A low level, since the usual one takes several times as long.
const XZ_LEVEL: u32 = 1;

impl Netlist {
    /// Writes the netlist to `path`, which may be one of its own files. See [`Self::write_as`].
    ///
    /// # Errors
    /// As for [`Self::write`]. What was at `path` then stays.
    pub fn write_file(
        &self,
        path: impl AsRef<Path>,
        style: Style,
        threads: usize,
    ) -> io::Result<()> {
        let mut file = OutputFile::create(&path)?;
        self.write_as(path.as_ref(), &mut file, style, threads)?;
        file.commit()
    }

    /// [`Self::write`], compressed if `name` ends in `.gz`, `.bz2`, `.xz` or `.zst`.
    ///
    /// # Errors
    /// As for [`Self::write`].
    pub fn write_as(
        &self,
        name: &Path,
        out: &mut dyn Write,
        style: Style,
        threads: usize,
    ) -> io::Result<()> {
        packed(name, out, |out| self.write(out, style, threads))
    }

    /// Writes each file of the design into `folder`, in the original style, and gives their paths.
    /// They keep their paths below the deepest folder that they all lie in.
    ///
    /// # Errors
    /// As for [`Self::write`]. No file is replaced before all are written.
    pub fn write_files(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        self.draft_files(folder, |_| Ok(()))?.commit()
    }

    /// All of that but putting the files in their places, with `announce` as in
    /// [`OutputFile::create_announced`].
    ///
    /// # Errors
    /// As for [`Self::write_files`].
    pub fn draft_files(
        &self,
        folder: impl AsRef<Path>,
        mut announce: impl FnMut(&Path) -> io::Result<()>,
    ) -> io::Result<Drafts> {
        let own = self.sources.iter().filter(|source| source.is_design());
        let paths = paths_in(folder.as_ref(), own.map(|source| self.folder.join(&source.name)))?;
        let (mut original, mut drafts) = (Original::new(self)?, Drafts::default());
        for path in &paths {
            fs::create_dir_all(path.parent().unwrap_or(folder.as_ref()))?;
            let mut file = OutputFile::create_announced(path, &mut announce)?;
            packed(path, &mut file, |out| original.next_file(out, false))?;
            drafts.add(file)?;
        }
        drafts.paths = paths;
        original.finish().map(|()| drafts)
    }
}

fn paths_in(folder: &Path, files: impl Iterator<Item = PathBuf>) -> io::Result<Vec<PathBuf>> {
    // The folder's own path is made plain, so that no `..` leads out of `folder`.
    let plain = |file: PathBuf| {
        let (file, refusal) =
            (std::path::absolute(file)?, || io::Error::other("a file has no name"));
        let (parent, name) = file.parent().zip(file.file_name()).ok_or_else(refusal)?;
        Ok(parent.canonicalize()?.join(name))
    };
    let files = files.map(plain).collect::<io::Result<Vec<PathBuf>>>()?;
    let mut seen = HashSet::new();
    if let Some(twice) = files.iter().find(|&file| !seen.insert(file)) {
        return Err(io::Error::other(format!("{} is in the design twice", twice.display())));
    }
    let mut folders = files.iter().take(1).flat_map(|first| first.ancestors().skip(1));
    let common = folders.find(|folder| files.iter().all(|file| file.starts_with(folder)));
    let below = |file: &PathBuf| {
        file.iter().skip(common.map_or(0, |common| common.iter().count())).collect::<PathBuf>()
    };
    Ok(files.iter().map(|file| folder.join(below(file))).collect())
}

fn packed(
    name: &Path,
    out: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    macro_rules! through {
        ($encoder:expr) => {{
            let mut encoder = $encoder;
            fill(&mut encoder)?;
            encoder.finish()?.flush()
        }};
    }
    match name.extension().and_then(|ending| ending.to_str()) {
        Some("gz") => through!(flate2::write::GzEncoder::new(out, flate2::Compression::default())),
        Some("bz2") => through!(bzip2::write::BzEncoder::new(out, bzip2::Compression::default())),
        Some("xz") => through!(liblzma::write::XzEncoder::new(out, XZ_LEVEL)),
        Some("zst") => through!(zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?),
        _ => fill(out),
    }
}
