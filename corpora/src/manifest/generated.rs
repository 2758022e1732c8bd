//! Generated netlists in a cache. The hash beside each shows that it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Spec};

const LOCK: &str = "generating.lock";

pub(super) fn prepare<Guard>(
    spec: &Spec,
    cache: &Path,
    announce: impl FnOnce(&Path) -> io::Result<Guard>,
) -> Result<PathBuf, Error> {
    let path = cache.join(spec.file_name());
    let hash_file = path.with_extension("xxh3");
    let stored = || fs::read_to_string(&hash_file).ok().filter(|_| path.is_file());
    let failed = |source| Error::Cache { path: path.clone(), source };
    // A second writer would replace the file under the first one's measurements.
    let _only_writer = stored().is_none().then(|| lock(cache)).transpose().map_err(failed)?;
    match stored() {
        None => generate(spec, cache, [&path, &hash_file], announce).map_err(failed)?,
        Some(expected) if hash(&path).is_ok_and(|hash| hash == expected) => {}
        Some(_) => {
            let _ = fs::remove_file(&hash_file);
            return Err(Error::Damaged(path));
        }
    }
    Ok(path)
}

fn lock(cache: &Path) -> io::Result<File> {
    fs::create_dir_all(cache)?;
    let file = File::create(cache.join(LOCK))?;
    file.lock().map(|()| file)
}

fn generate<Guard>(
    spec: &Spec,
    cache: &Path,
    [path, hash_file]: [&Path; 2],
    announce: impl FnOnce(&Path) -> io::Result<Guard>,
) -> io::Result<()> {
    // A file in a temporary folder gets the usual permissions, unlike a temporary file.
    let scratch = tempfile::tempdir_in(cache)?;
    let _guard = announce(scratch.path())?;
    let [draft, hash_draft] = ["netlist", "hash"].map(|name| scratch.path().join(name));
    let mut file = File::create(&draft)?;
    spec.write(&mut file)?;
    // Also keeps the write-back from disturbing the measurements that follow.
    file.sync_all()?;
    fs::write(&hash_draft, hash(&draft)?)?;
    fs::rename(draft, path)?;
    fs::rename(hash_draft, hash_file)?;
    scratch.close()
}

fn hash(path: &Path) -> io::Result<String> {
    let mut hash = Xxh3::new();
    io::copy(&mut File::open(path)?, &mut hash)?;
    Ok(format!("{:032x}", hash.digest128()))
}
