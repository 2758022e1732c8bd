//! The heaviest lines of a recording, with their text.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::profile::recording::{Recording, Spot};

/// No source is larger, and debug information can name any file.
const LARGEST_SOURCE_BYTES: u64 = 100 << 20;

pub struct SourceLine {
    pub spot: Spot,
    pub file: PathBuf,
    pub line: u32,
    /// `None` if the file is not on this machine, or is too short.
    pub text: Option<String>,
    /// The file is newer than the program.
    pub changed: bool,
}

pub fn source_lines(recording: &Recording) -> Vec<SourceLine> {
    let lines = recording.lines().into_iter().filter_map(|spot| {
        let (file, line) = spot.place.clone()?;
        let file: PathBuf =
            Path::new(&file).components().filter(|part| *part != Component::CurDir).collect();
        let found = fs::metadata(&file)
            .ok()
            .filter(|found| found.is_file() && found.len() <= LARGEST_SOURCE_BYTES);
        let modified = found.as_ref().and_then(|found| found.modified().ok());
        let changed =
            modified.zip(recording.built).is_some_and(|(modified, built)| modified > built);
        Some(SourceLine {
            text: found.and_then(|_| text_of(&file, line)),
            spot,
            file,
            line,
            changed,
        })
    });
    lines.collect()
}

fn text_of(file: &Path, line: u32) -> Option<String> {
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}').lines().nth((line as usize).checked_sub(1)?)?;
    Some(text.trim().to_owned())
}
