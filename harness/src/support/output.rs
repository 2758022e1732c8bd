//! Output files that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::support::sys;

/// As many as the kernel follows.
const MAX_LINKS: usize = 40;

/// Writes a result to standard output.
pub fn print(contents: impl AsRef<[u8]>) -> Result<()> {
    write(Path::new("-"), contents)
}

/// Makes a folder and those above it, unless they are there.
pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Replaces the file at `path` with `contents`. See [`write_with`].
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(contents.as_ref())?))
}

/// Replaces the file at `path` with what `fill` writes, or leaves it untouched if that fails.
///
/// Symbolic links are followed and permissions kept. `-`, pipes and devices are streamed to.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    if path == Path::new("-") {
        return stream(io::stdout().lock(), fill);
    }
    replace(path, fill).with_context(|| format!("cannot write {}", path.display()))
}

fn replace<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let existing = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    let target = follow_links(path)?;
    if let Some(metadata) = &existing {
        // Opening also refuses a read-only file, which a rename would replace.
        let file = File::options().append(true).open(path)?;
        // `/dev/stdout` may stand for a regular file, but one that the shell has opened for us.
        if !metadata.is_file() || sys::is_descriptor(&target) {
            return stream(file, fill);
        }
    }
    // The umask narrows the mode of a new file, as it would for any other.
    let mode = existing.as_ref().map_or(0o666, |metadata| metadata.permissions().mode());
    let draft = tempfile::Builder::new()
        .prefix(".gatebench-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder_of(&target))?;
    let value = stream(draft.as_file(), fill)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(target).map_err(|failed| failed.error)?;
    Ok(value)
}

fn stream<T>(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let value = fill(&mut out)?;
    out.flush()?;
    Ok(value)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !sys::is_descriptor(&path) => path = folder_of(&path).join(next),
            _ => return Ok(path),
        }
    }
    bail!("too many levels of symbolic links")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{FileTypeExt, symlink};

    use super::*;

    #[test]
    fn replaces_through_a_link_and_keeps_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        symlink("file", &link).unwrap();
        write(&link, "old").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o660)).unwrap();
        write(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o660);
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        write(&file, "old").unwrap();
        let failed: Result<()> = write_with(&file, |out| {
            out.write_all(&[0; 1 << 17])?;
            bail!("no more")
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_pipe_is_streamed_to() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        duct::cmd!("mkfifo", &pipe).run().unwrap();
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| fs::read_to_string(&pipe).unwrap());
            write(&pipe, "text").unwrap();
            assert_eq!(reader.join().unwrap(), "text");
        });
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
    }
}
