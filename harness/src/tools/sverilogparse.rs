//! Building sverilogparse with our driver, as a program of its own.
//!
//! It is under the AGPL, so nothing that we ship links it. The release on crates.io is an older and
//! much slower design, so the source is a commit of its repository.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use gatebench_corpora::Public;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::setup::run;
use crate::corpus::public::curl;
use crate::support::home;
use crate::support::terminal::say;

pub const TOOL: &str = "sverilogparse";
const REPOSITORY: &str = "https://github.com/gzz2000/eda-infra-rs";
const COMMIT: &str = "9a00283c90ed50e412c5f175975cf862422ac853";
/// The folders of that repository that are compiled.
const CRATES: [&str; 2] = ["clilog", TOOL];
/// Of a list of their files with the checksum of each, which holds however they were packed.
const SHA256: &str = "d45697e61e7846e0f884fc67a1a6aeaeffe110846352ef9aad925f3cae76de1e";
const DRIVER: &str = include_str!("drivers/drive_sverilogparse.rs");
const MANIFEST: &str = r#"
package = { name = "driver", version = "0.4.3", edition = "2024" }
bin = [{ name = "driver", path = "driver.rs" }]
dependencies = { sverilogparse.path = "sverilogparse", mimalloc = "=0.1.52" }
profile.release = { lto = true, codegen-units = 1 }
[workspace]
"#;

/// Where the program is, once it is built. Another source or driver gets another name.
pub(super) fn program() -> Result<PathBuf> {
    let hash = xxh3_64([SHA256, DRIVER, MANIFEST].concat().as_bytes()) >> 32;
    Ok(home::root()?.join(format!("programs/{TOOL}-{hash:08x}")))
}

/// Builds it from `archive`, or else from a download, and returns the program.
pub fn build(archive: Option<&Path>) -> Result<PathBuf> {
    let (_only_one_at_a_time, program) = (home::lock(TOOL)?, program()?);
    let scratch = home::scratch_folder()?;
    let folder = scratch.path();
    match archive {
        Some(archive) => unpack(archive, folder)?,
        None if program.exists() => {}
        None => unpack(&download(folder)?, folder)?,
    }
    if program.exists() {
        return Ok(program);
    }
    say!("Building {TOOL}, which takes a minute or two");
    fs::write(folder.join("driver.rs"), DRIVER).with_context(home::cannot_write)?;
    fs::write(folder.join("Cargo.toml"), MANIFEST).with_context(home::cannot_write)?;
    // `install` puts the program in a known place, whatever the user's settings for cargo.
    let words = ["install", "--quiet", "--no-track", "--path"].map(Into::into);
    let places = [folder.into(), "--root".into(), folder.into()];
    run("cargo".as_ref(), words.into_iter().chain(places))?
        .with_context(|| format!("cargo cannot build {TOOL}"))?;
    let draft = home::folder("programs")?.join("draft");
    fs::copy(folder.join("bin/driver"), &draft)
        .and_then(|_| fs::rename(&draft, &program))
        .with_context(|| format!("cannot write {}", program.display()))?;
    Ok(program)
}

fn download(folder: &Path) -> Result<PathBuf> {
    let (url, archive) = (format!("{REPOSITORY}/archive/{COMMIT}.tar.gz"), folder.join("archive"));
    say!("Downloading {url}");
    curl(&url, &archive)?.map(|()| archive).map_err(|cause| {
        anyhow!("curl cannot download {url}: {cause}\nWithout a network, --source takes that file.")
    })
}

/// Puts [`CRATES`] into `folder`, and fails unless they are those of [`COMMIT`].
fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let whole = folder.join("repository");
    fs::create_dir(&whole).with_context(home::cannot_write)?;
    let words = ["--extract", "--strip-components=1", "--file"].map(Into::into);
    let places = [path::absolute(archive)?.into(), "--directory".into(), whole.clone().into()];
    run("tar".as_ref(), words.into_iter().chain(places))?
        .with_context(|| format!("tar cannot unpack {}", archive.display()))?;
    let mut checksums = String::new();
    let entries = CRATES.iter().flat_map(|name| WalkDir::new(whole.join(name)).sort_by_file_name());
    for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
        let checksum = entry.file_type().is_file().then(|| Public::checksum(entry.path()));
        let name = entry.path().strip_prefix(&whole)?.display();
        checksums += &format!("{} {name}\n", checksum.transpose()?.unwrap_or_default());
    }
    let list = folder.join("checksums");
    fs::write(&list, checksums).with_context(home::cannot_write)?;
    ensure!(
        Public::checksum(&list)? == SHA256,
        "{} does not hold commit {COMMIT} of {REPOSITORY}, in one top folder",
        archive.display()
    );
    CRATES.iter().try_for_each(|name| Ok(fs::rename(whole.join(name), folder.join(name))?))
}
