//! From a recording to its flamegraph, folded stacks, scale and protobuf.

use std::collections::BTreeSet;

use anyhow::Result;
use gatebench_worker::profile::Owner;

use super::analyse::hottest::functions;
use super::analyse::phases::phases;
use super::files::{self, SCALE_EXTENSION, Scale};
use super::flamegraph::{Flamegraph, colour};
use super::protobuf;
use super::recording::{Extent, Recording};
use super::request::{Request, View};
use super::stacks::Stacks;
use crate::store::ProfileRecord;

/// Writes a profile's files, and fills in its record.
pub(super) fn save(recording: &Recording, view: View, request: &Request) -> Result<ProfileRecord> {
    let (tool, corpus) = (&request.tool.name, &request.corpus.info.name);
    let stacks = recording.stacks(view.lines);
    let mut record = ProfileRecord {
        profiler: recording.profiler.into(),
        samples: stacks.samples(),
        parses: 1,
        hottest: functions(&stacks).into_iter().take(ProfileRecord::HOTTEST_KEPT).collect(),
        caveat: recording.caveat.map(str::to_owned),
        ..ProfileRecord::default()
    };
    let mut scale = Scale::new(None, view);
    if let Extent::Time { seconds, parses } = recording.extent {
        (record.rate_hz, record.parses) = (record.samples as f64 / seconds, parses);
        scale.seconds_per_parse = Some(seconds / parses as f64);
        if request.tool.is_ours() {
            record.phases = phases(&recording.traces);
        }
    }

    let stem = files::stem(&[tool, corpus]);
    let write = |extension, contents: &[u8]| {
        files::write(request.out, request.subfolder, &format!("{stem}.{extension}"), contents)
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
        legend: shown.into_iter().map(|owner| (name(owner), colour::of_owner(owner))).collect(),
        describe: &|name| (colour::of_owner(owners.get(name).copied().unwrap_or_default()), None),
    };
    graph.draw(stacks)
}
