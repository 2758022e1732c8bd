//! A profile on disk: its flamegraph, its folded stacks, their scale, and its protobuf.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use gatebench_worker::profile::{Owner, Stacks};
use serde::{Deserialize, Serialize};

use super::analyse::hottest::functions;
use super::analyse::phases::phases;
use super::flamegraph::{self, Flamegraph};
use super::protobuf;
use super::recording::{Extent, Recording};
use super::request::{Request, View};
use crate::store::ProfileRecord;
use crate::support::output;
use crate::support::units::several;

pub const HOTTEST_KEPT: usize = 20;
pub const CPROFILE: &str = "cProfile";
const SCALE_EXTENSION: &str = "scale.json";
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

/// Writes a profile's files, and fills in its record.
pub(super) fn save(recording: &Recording, view: View, request: &Request) -> Result<ProfileRecord> {
    let (tool, corpus) = (&request.tool.name, &request.corpus.info.name);
    let stacks = recording.stacks(view.lines);
    let mut record = ProfileRecord {
        profiler: recording.profiler.into(),
        samples: stacks.samples(),
        parses: 1,
        hottest: functions(&stacks).into_iter().take(HOTTEST_KEPT).collect(),
        caveat: recording.caveat.map(str::to_owned),
        ..ProfileRecord::default()
    };
    let mut scale = Scale { format: SCALE_FORMAT, seconds_per_parse: None, view };
    if let Extent::Time { seconds, parses } = recording.extent {
        (record.rate_hz, record.parses) = (record.samples as f64 / seconds, parses);
        scale.seconds_per_parse = Some(seconds / parses as f64);
        if request.tool.is_ours() {
            record.phases = phases(&recording.traces);
        }
    }

    let stem = stem(&[tool, corpus]);
    let write = |extension, contents: &[u8]| {
        write(request.out, request.subfolder, &format!("{stem}.{extension}"), contents)
    };
    write(SCALE_EXTENSION, &serde_json::to_vec(&scale)?)?;
    let summary = recording.heap_summary().unwrap_or_else(|| record.summary());
    Ok(ProfileRecord {
        svg: Some(write("svg", draw(recording, &stacks, &summary, request)?.as_bytes())?),
        folded: Some(write("folded", stacks.to_string().as_bytes())?),
        protobuf: Some(write("pb.gz", &protobuf::encode(&stacks, recording.extent)?)?),
        ..record
    })
}

/// The flamegraph, coloured by whose code each frame is.
fn draw(
    recording: &Recording,
    stacks: &Stacks,
    summary: &str,
    request: &Request,
) -> Result<String> {
    let (tool, corpus) = (&request.tool.name, &request.corpus.info.name);
    let (title, unit) = match recording.extent {
        Extent::Time { .. } => (format!("{tool} parsing {corpus}"), "samples"),
        Extent::Heap { .. } => (format!("The heap of {tool} parsing {corpus}"), "bytes"),
    };
    let owners = recording.owners();
    let frames = stacks.iter().flat_map(|(stack, _)| stack.split(';'));
    let shown: BTreeSet<Owner> = frames.filter_map(|name| owners.get(name).copied()).collect();
    let name = |owner| match owner {
        Owner::Tool if request.tool.is_ours() => "backend",
        Owner::Tool => "the tool and its packages",
        Owner::Model => "shared model",
        Owner::Library if request.tool.is_ours() => "library",
        Owner::Library => "standard library and runtime",
        Owner::Kernel => "kernel",
    };
    let graph = Flamegraph {
        title: &title,
        subtitle: summary,
        unit,
        legend: shown.into_iter().map(|owner| (name(owner), flamegraph::of_owner(owner))).collect(),
        colour: &|name| Some(flamegraph::of_owner(owners.get(name).copied().unwrap_or_default())),
        shaped_like_before: false,
    };
    graph.draw(&stacks.to_string())
}

impl ProfileRecord {
    /// How the profile was taken, in a line.
    pub fn summary(&self) -> String {
        let Self { profiler, samples, rate_hz, parses, .. } = self;
        let parses = several(*parses, "parse");
        if profiler == CPROFILE {
            format!("{profiler}: {samples} ms in one parse")
        } else {
            let caveat = self.caveat.as_ref().map_or(String::new(), |caveat| format!(", {caveat}"));
            format!("{profiler}: {samples} samples at {rate_hz:.0} Hz over {parses}{caveat}")
        }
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
    let read = || anyhow::Ok(serde_json::from_slice::<Scale>(&fs::read(&path)?)?);
    let scale = read().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(scale.format <= SCALE_FORMAT, "{} is from a newer gatebench", path.display());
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
        assert!(load(&folded).unwrap_err().to_string().contains("newer"));
    }
}
