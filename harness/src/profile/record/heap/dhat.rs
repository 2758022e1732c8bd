//! The heap of a native tool, through valgrind's DHAT. It is slow, but follows child processes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gatebench_worker::profile::{Frame, Trace};
use gatebench_worker::protocol;
use serde::Deserialize;

use super::processes::largest_process;
use crate::process::Invocation;
use crate::profile::record::external::words;
use crate::profile::record::frames;
use crate::profile::request::{Missing, Request};
use crate::support::home;

#[derive(Deserialize)]
struct DhatProfile {
    #[serde(rename = "pps")]
    sites: Vec<AllocationSite>,
    /// Each is `address: function (file:line)`, or `address: function (in module)`.
    #[serde(rename = "ftbl")]
    frames: Vec<String>,
}

#[derive(Deserialize)]
struct AllocationSite {
    #[serde(rename = "gb")]
    bytes_at_peak: u64,
    #[serde(rename = "gbk")]
    blocks_at_peak: u64,
    /// Innermost first.
    #[serde(rename = "fs")]
    frames: Vec<usize>,
}

pub fn find() -> Result<PathBuf> {
    which::which("valgrind").context(Missing(
        "valgrind is not installed (Debian, RHEL and conda-forge: valgrind)".into(),
    ))
}

pub fn profile(valgrind: &Path, request: &Request, mut command: Invocation) -> Result<Vec<Trace>> {
    let scratch = home::scratch_folder()?;
    let options = [
        "--tool=dhat",
        "--quiet",
        "--trace-children=yes",
        "--num-callers=100",
        "--read-inline-info=yes",
        "--fullpath-after=",
        "--vgdb=no",
    ];
    let files = format!("{}/%p.json", scratch.path().to_string_lossy().replace('%', "%%"));
    command.argv.splice(..0, words(valgrind, options, [protocol::flag("dhat-out-file", files)]));
    command.env.push(("DEBUGINFOD_URLS".into(), "".into()));
    request.run(&command)?;
    largest_process(scratch.path(), |file| {
        let json = String::from_utf8_lossy(&fs::read(file)?).into_owned();
        let output: DhatProfile = serde_json::from_str(&json)
            .context(Missing("valgrind's profile cannot be read".into()))?;
        let live = output.sites.iter().filter(|site| site.bytes_at_peak > 0);
        Ok(live.map(|site| trace(site, &output.frames)).collect())
    })
}

fn trace(site: &AllocationSite, table: &[String]) -> Trace {
    let (mut frames, mut outer_address) = (Vec::new(), "");
    for (address, text) in
        site.frames.iter().rev().filter_map(|&index| table.get(index)?.split_once(": "))
    {
        let start = text.find(" (in /").or_else(|| text.find(" (/")).or_else(|| text.rfind(" ("));
        let (function, origin) = text.split_at(start.unwrap_or(text.len()));
        let origin = origin.trim_start_matches(" (").trim_end_matches(')');
        let function = Some(function).filter(|&function| function != "???");
        let frame = match origin.strip_prefix("in ") {
            Some(module) => frames::native(function, module, None),
            None => frames::native(function, "", frames::place(origin)),
        };
        // Inlined functions share their caller's address. So does recursion, under one name.
        let inlined = address == outer_address && frames.last() != Some(&frame);
        frames.push(Frame { inlined, ..frame });
        outer_address = address;
    }
    // The innermost is valgrind's own `malloc`.
    frames.pop();
    Trace { frames, weight: site.bytes_at_peak, allocations: site.blocks_at_peak }
}
