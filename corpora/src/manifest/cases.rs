//! The small netlists, one kind of syntax each, that are part of this crate.

use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, File, include_dir};

static LEGAL: [Dir; 3] = [
    include_dir!("$CARGO_MANIFEST_DIR/cases/valid"),
    include_dir!("$CARGO_MANIFEST_DIR/cases/opaque"),
    include_dir!("$CARGO_MANIFEST_DIR/cases/systemverilog"),
];

fn files() -> impl Iterator<Item = &'static File<'static>> {
    LEGAL.iter().flat_map(Dir::files).filter(|file| !file.path().ends_with("EXPECTED.tsv"))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    files().filter_map(|file| file.path().to_str()?.strip_suffix(".v"))
}

/// Writes them all, since one includes another.
pub(super) fn unpack(name: &str, folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    for file in files() {
        let path = folder.join(file.path());
        if fs::read(&path).ok().as_deref() != Some(file.contents()) {
            let draft = tempfile::NamedTempFile::new_in(folder)?;
            fs::write(&draft, file.contents())?;
            draft.persist(path)?;
        }
    }
    Ok(folder.join(format!("{name}.v")))
}
