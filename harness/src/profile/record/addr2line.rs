//! Inlined functions and lines of a native tool, from binutils' `addr2line`. That finds debug
//! information wherever a distribution puts it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gatebench_worker::profile::Frame;
use gatebench_worker::protocol;
use object::{Object, ObjectSegment};

use super::external::words;
use super::frames;
use crate::profile::request::{Missing, Request};

/// Well within the length that a command may have.
const ADDRESSES_AT_ONCE: usize = 5000;

pub fn program() -> Result<PathBuf> {
    which::which("addr2line").context(Missing(
        "addr2line is not installed (Debian, RHEL and conda-forge: binutils)".into(),
    ))
}

/// The frames at each offset into the file `module`, outermost first, where it has lines for them.
pub fn look_up(
    request: &Request,
    module: &str,
    offsets: &BTreeSet<u64>,
) -> Result<Vec<(u64, Vec<Frame>)>> {
    let mut found = Vec::new();
    for batch in addresses(module, offsets).unwrap_or_default().chunks(ADDRESSES_AT_ONCE) {
        let addresses = batch.iter().map(|(_, address)| OsString::from(format!("{address:#x}")));
        let options = ["--addresses", "--functions", "--inlines", "--demangle"];
        let flags = [protocol::flag("exe", module)].into_iter().chain(addresses);
        let text = request.output_of(words(&program()?, options, flags))?;
        let answers = text.split("\n0x").map(|answer| frames_of(answer, module));
        found.extend(batch.iter().map(|&(offset, _)| offset).zip(answers));
    }
    found.retain(|(_, frames)| frames.iter().any(|frame| frame.place.is_some()));
    Ok(found)
}

/// Each offset with the address that the linker gave it. `None` if the file is gone, or no program.
fn addresses(module: &str, offsets: &BTreeSet<u64>) -> Option<Vec<(u64, u64)>> {
    let bytes = Path::new(module).is_file().then(|| fs::read(module))?.ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let address = |offset: u64| {
        file.segments().find_map(|segment| {
            let (start, length) = segment.file_range();
            (start..start + length).contains(&offset).then(|| offset - start + segment.address())
        })
    };
    Some(offsets.iter().filter_map(|&offset| Some((offset, address(offset)?))).collect())
}

/// An answer is the address, and then two lines for each function, innermost first.
fn frames_of(answer: &str, module: &str) -> Vec<Frame> {
    let lines: Vec<&str> = answer.lines().skip(1).collect();
    let frames = lines.chunks_exact(2).rev().enumerate().map(|(depth, pair)| {
        let place = pair[1].split(" (discriminator").next().and_then(frames::place);
        Frame {
            inlined: depth > 0,
            ..frames::native(Some(pair[0]).filter(|&name| name != "??"), module, place)
        }
    });
    frames.collect()
}
