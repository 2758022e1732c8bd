//! Getting public netlists into the cache: from a folder, or by download.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gatebench_corpora::{Entry, Public};
use walkdir::WalkDir;

use crate::process::{Invocation, interrupt, run_checked};
use crate::store::Limits;
use crate::support::home;
use crate::support::terminal::say;

pub const HOW_TO_GET: &str = "`gatebench setup --corpora` downloads the public netlists, and \
    `gatebench setup --corpora-from DIR` takes them from a folder";

/// Each public entry that the cache lacks, by its name.
fn lacking<'a>(entries: &[&'a Entry], cache: &Path) -> Vec<(&'a str, &'a Public)> {
    let public = entries.iter().filter_map(|entry| Some((entry.name(), entry.public()?)));
    public.filter(|(_, public)| !public.is_cached(cache)).collect()
}

/// Downloads with curl, which knows a site's proxies and certificates. The inner error is curl's.
pub fn curl(url: &str, file: &Path) -> Result<Result<(), String>> {
    let options = "curl --fail --silent --show-error --location --globoff --proto =http,https \
        --connect-timeout 20 --speed-limit 100 --speed-time 60";
    let mut curl = Invocation::new(options.split(' '));
    curl.argv.extend(["--output".into(), file.into(), "--url".into(), url.into()]);
    Ok(run_checked(&curl, &Limits::NONE)?.map(drop).map_err(|failure| failure.cause))
}

pub fn download(entries: &[&Entry]) -> Result<()> {
    let cache = home::folder("corpora")?;
    for (name, public) in lacking(entries, &cache) {
        say!("Downloading {name} from {}", public.url);
        let scratch = home::scratch_folder()?;
        let file = scratch.path().join("download");
        curl(&public.url, &file)?.map_err(|cause| {
            anyhow!(
                "curl cannot download corpus `{name}` from {}: {cause}\nWithout a network, \
                 `gatebench setup --corpora-from DIR` takes it from a folder.",
                public.url
            )
        })?;
        let kept = public.keep(&file, &cache);
        kept.with_context(|| format!("cannot keep corpus `{name}` from {}", public.url))?;
    }
    Ok(())
}

/// Looks at any depth, and knows a netlist by its checksum alone.
pub fn take_from(folder: &Path, entries: &[&Entry]) -> Result<()> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let cache = home::folder("corpora")?;
    let mut wanted = lacking(entries, &cache);
    let (lacked, mut namesakes) = (wanted.len(), Vec::new());
    for file in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten() {
        interrupt::check()?;
        let Some(bytes) = file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len()) else {
            continue;
        };
        let stem = file.path().file_prefix().and_then(OsStr::to_str);
        let is_verilog = file.file_name().to_string_lossy().contains(".v");
        let namesake = wanted.iter().find(|(name, _)| is_verilog && Some(*name) == stem);
        namesakes.extend(namesake.map(|&(name, public)| (name, public, file.path().to_owned())));
        if wanted.iter().any(|(_, public)| public.bytes.is_none_or(|size| size == bytes))
            && let Ok(checksum) = Public::checksum(file.path())
            && let Some((_, public)) = wanted.extract_if(.., |it| it.1.sha256 == checksum).last()
        {
            let kept = public.keep(file.path(), &cache);
            kept.with_context(|| format!("cannot keep {}", file.path().display()))?;
        }
    }
    let names: Vec<&str> = wanted.iter().map(|(name, _)| *name).collect();
    if let Some((name, public, file)) = namesakes.iter().find(|(name, ..)| names.contains(name)) {
        let (found, right) = (Public::checksum(file)?, &public.sha256);
        bail!(
            "{} is not corpus `{name}`: its SHA-256 is {found}, and should be {right}",
            file.display()
        );
    }
    if !names.is_empty() {
        let absent =
            format!("no file in {} has the checksum of {}", folder.display(), names.join(", "));
        ensure!(names.len() < lacked, absent);
        say!("warning: {absent}");
    }
    Ok(())
}
