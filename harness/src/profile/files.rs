//! The names of a profile's files, and reading its stacks back.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::request::View;
use super::stacks::Stacks;
use crate::store::{migrate, versioned};
use crate::support::output;

pub const SCALE_EXTENSION: &str = "scale.json";
const SCALE_FORMAT: u32 = 1;

/// Stored beside folded stacks, whose format has no place for it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scale {
    format: u32,
    /// CPU time of all threads. A heap has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds_per_parse: Option<f64>,
    #[serde(flatten)]
    pub view: View,
}

impl Scale {
    pub fn new(seconds_per_parse: Option<f64>, view: View) -> Self {
        Self { format: SCALE_FORMAT, seconds_per_parse, view }
    }
}

/// Reads folded stacks, and what they stand for if that was stored with them.
pub fn load(folded: &Path) -> Result<(Stacks, Option<Scale>)> {
    let text = fs::read(folded).with_context(|| format!("cannot read {}", folded.display()))?;
    let stacks = Stacks::parse(&String::from_utf8_lossy(&text))
        .map_err(|error| anyhow!("{}:{error}", folded.display()))?;
    ensure!(stacks.samples() > 0, "{} holds no samples", folded.display());
    let path = folded.with_extension(SCALE_EXTENSION);
    if !path.exists() {
        return Ok((stacks, None));
    }
    let scale: Scale =
        versioned::load(&path, |json| versioned::parse(json, SCALE_FORMAT, migrate::NONE))?;
    let is_timed = scale.seconds_per_parse.is_some_and(|seconds| seconds > 0.0);
    ensure!(is_timed || scale.view.heap, "{} gives no time per parse", path.display());
    Ok((stacks, Some(scale)))
}

/// Writes a file, and returns its name relative to `out`.
pub fn write(out: &Path, subfolder: &str, name: &str, contents: &[u8]) -> Result<String> {
    let folder = out.join(subfolder);
    output::create_folder(&folder)?;
    output::write(&folder.join(name), contents)?;
    Ok(Path::new(subfolder).join(name).to_string_lossy().into_owned())
}

/// A file name that is safe in a path or a link. A hash keeps apart the names that had to be changed.
pub fn stem(names: &[&str]) -> String {
    let safe = |name: &&str| {
        let plain = name.replace(
            |character: char| !character.is_ascii_alphanumeric() && !"-_.".contains(character),
            "_",
        );
        let plain = plain[plain.len().saturating_sub(60)..].trim_start_matches(['.', '-', '_']);
        if plain == *name {
            plain.into()
        } else {
            format!("{plain}-{:08x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32)
        }
    };
    names.iter().map(safe).collect::<Vec<_>>().join("--")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_plain_and_distinct() {
        assert_eq!(stem(&["hand", "dc-small"]), "hand--dc-small");
        assert_ne!(stem(&["hand:2"]), stem(&["hand@2"]));
        let odd = stem(&["../up", &"<b> é/".repeat(99)]);
        assert!(
            odd.starts_with("up-") && odd.len() < 100 && !odd.contains(['/', '<', ' ']),
            "{odd}"
        );
    }

    #[test]
    fn a_stored_scale_is_read_and_a_newer_one_refused() {
        let folder = tempfile::tempdir().unwrap();
        let (folded, scale) =
            (folder.path().join("a.v.folded"), folder.path().join("a.v.scale.json"));
        fs::write(&folded, "main 1").unwrap();
        assert!(load(&folded).unwrap().1.is_none());
        fs::write(&scale, r#"{"format":1,"seconds_per_parse":0.5}"#).unwrap();
        let stored = load(&folded).unwrap().1.unwrap();
        assert_eq!((stored.seconds_per_parse, stored.view), (Some(0.5), View::default()));
        fs::write(&scale, r#"{"format":2}"#).unwrap();
        assert!(format!("{:#}", load(&folded).unwrap_err()).contains("newer"));
    }
}
