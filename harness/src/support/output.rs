//! Output files that appear whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use gatebench_netlist::OutputFile;

use super::janitor;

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
/// `-` is standard output.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    if path == Path::new("-") {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let value = fill(&mut out)?;
        out.flush()?;
        return Ok(value);
    }
    let replace = || {
        let mut watched = None;
        let watch = |draft: &Path| janitor::watch(draft).map(|it| watched = Some(it));
        let mut file = OutputFile::create_announced(path, watch)?;
        let value = fill(&mut file)?;
        file.commit()?;
        anyhow::Ok(value)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::fs::Permissions;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use anyhow::bail;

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
