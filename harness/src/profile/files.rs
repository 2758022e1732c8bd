//! A profile on disk: its flamegraph, its folded stacks, their scale, and its protobuf.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use gatebench_worker::profile::{Profile, Stacks};
use serde::{Deserialize, Serialize};

use super::hottest::functions;
use super::request::Request;
use super::{flamegraph, protobuf};
use crate::store::ProfileRecord;
use crate::support::output;
use crate::support::units::several;

pub const HOTTEST_KEPT: usize = 20;
pub const CPROFILE: &str = "cProfile";
const SCALE_EXTENSION: &str = "scale.json";
const SCALE_FORMAT: u32 = 1;

/// Stored beside folded stacks, whose format has no place for it.
#[derive(Serialize, Deserialize)]
struct Scale {
    format: u32,
    /// CPU time of all threads.
    #[serde(default)]
    seconds_per_parse: f64,
}

/// Writes a profile's files, and fills in its record.
pub(super) fn save(profile: &Profile, profiler: &str, request: &Request) -> Result<ProfileRecord> {
    let (tool, corpus) = (&request.tool.name, &request.corpus.info.name);
    let record = ProfileRecord {
        profiler: profiler.into(),
        samples: profile.stacks.samples(),
        rate_hz: profile.stacks.samples() as f64 / profile.seconds,
        parses: profile.parses,
        hottest: functions(&profile.stacks).into_iter().take(HOTTEST_KEPT).collect(),
        ..ProfileRecord::default()
    };
    let folded = profile.stacks.to_string();
    let options = flamegraph::options(&format!("{tool} parsing {corpus}"), &record.summary());
    let scale =
        Scale { format: SCALE_FORMAT, seconds_per_parse: profile.seconds / profile.parses as f64 };

    let stem = stem(&[tool, corpus]);
    let write = |extension, contents: &[u8]| {
        write(request.out, request.subfolder, &format!("{stem}.{extension}"), contents)
    };
    write(SCALE_EXTENSION, &serde_json::to_vec(&scale)?)?;
    Ok(ProfileRecord {
        svg: Some(write("svg", &flamegraph::draw(&folded, options)?)?),
        folded: Some(write("folded", folded.as_bytes())?),
        protobuf: Some(write("pb.gz", &protobuf::encode(profile)?)?),
        ..record
    })
}

impl ProfileRecord {
    /// How the profile was taken, in a line.
    pub fn summary(&self) -> String {
        let Self { profiler, samples, rate_hz, parses, .. } = self;
        let parses = several(*parses, "parse");
        if profiler == CPROFILE {
            format!("{profiler}: {samples} ms in one parse")
        } else {
            format!("{profiler}: {samples} samples at {rate_hz:.0} Hz over {parses}")
        }
    }
}

/// Reads folded stacks, and the seconds per parse that they stand for if that was stored with them.
pub fn load(folded: &Path) -> Result<(Stacks, Option<f64>)> {
    let text = fs::read(folded).with_context(|| format!("cannot read {}", folded.display()))?;
    let stacks = Stacks::parse(&String::from_utf8_lossy(&text))
        .map_err(|error| anyhow!("{}:{error}", folded.display()))?;
    ensure!(stacks.samples() > 0, "{} holds no samples", folded.display());
    let path = folded.with_extension(SCALE_EXTENSION);
    if !path.exists() {
        return Ok((stacks, None));
    }
    let read = || anyhow::Ok(serde_json::from_slice::<Scale>(&fs::read(&path)?)?);
    let scale = read().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(scale.format <= SCALE_FORMAT, "{} is from a newer gatebench", path.display());
    ensure!(scale.seconds_per_parse > 0.0, "{} gives no time per parse", path.display());
    Ok((stacks, Some(scale.seconds_per_parse)))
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
        assert_eq!(load(&folded).unwrap().1, None);
        fs::write(&scale, r#"{"format":1,"seconds_per_parse":0.5}"#).unwrap();
        assert_eq!(load(&folded).unwrap().1, Some(0.5));
        fs::write(&scale, r#"{"format":2}"#).unwrap();
        assert!(load(&folded).unwrap_err().to_string().contains("newer"));
    }
}
