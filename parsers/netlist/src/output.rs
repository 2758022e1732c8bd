//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that replaces the one at its path when it is [committed](Self::commit).
///
/// Until then its bytes go to a hidden draft beside that path, which is deleted if this is dropped.
/// Symbolic links are followed and permissions kept. Pipes and devices are streamed to.
#[derive(Debug)]
pub struct OutputFile {
    out: BufWriter<File>,
    /// With the path that it is to take.
    draft: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Starts a file for `path`, and leaves what is there untouched.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::create_announced(path, |_| Ok(()))
    }

    /// Likewise, but `announce` learns the draft's path before that exists, and so can have it
    /// deleted should this process be killed.
    pub fn create_announced(
        path: impl AsRef<Path>,
        mut announce: impl FnMut(&Path) -> io::Result<()>,
    ) -> io::Result<Self> {
        let buffered = |file| BufWriter::with_capacity(1 << 16, file);
        let target = follow_links(path.as_ref())?;
        // Opening also refuses a read-only file, which a rename would replace.
        let permissions = match File::options().append(true).open(path) {
            Ok(file) => {
                let metadata = file.metadata()?;
                // `/dev/stdout` may stand for a regular file, but one that the shell has opened.
                if !metadata.is_file() || is_descriptor(&target) {
                    return Ok(Self { out: buffered(file), draft: None });
                }
                Some(metadata.permissions())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // Unlike tempfile's own way of opening, this gives the mode that any new file gets.
        let draft =
            tempfile::Builder::new().prefix(".gatebench-").make_in(folder_of(&target), |path| {
                announce(path).and_then(|()| File::create_new(path))
            })?;
        permissions.map_or(Ok(()), |kept| draft.as_file().set_permissions(kept))?;
        let (file, draft) = draft.into_parts();
        Ok(Self { out: buffered(file), draft: Some((draft, target)) })
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        let mut drafts = Drafts::default();
        drafts.add(self).and_then(|()| drafts.commit()).map(drop)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Files that are written, but not yet in their places. They are deleted if this is dropped.
#[derive(Debug, Default)]
pub struct Drafts {
    drafts: Vec<(TempPath, PathBuf)>,
    pub(crate) paths: Vec<PathBuf>,
}

impl Drafts {
    /// Adds a file that has all its bytes.
    pub fn add(&mut self, mut file: OutputFile) -> io::Result<()> {
        file.out.flush().map(|()| self.drafts.extend(file.draft))
    }

    /// Puts the files in their places. For those of a design it gives the paths.
    pub fn commit(self) -> io::Result<Vec<PathBuf>> {
        self.drafts.into_iter().try_for_each(|(draft, target)| draft.persist(target))?;
        Ok(self.paths)
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor(&path) => path = folder_of(&path).join(next),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether `path` stands for a file that is already open, as `/dev/stdout` leads to.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
