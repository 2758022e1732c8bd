//! The heaviest allocation sites and source lines of one profile.

use std::collections::BTreeSet;
use std::path::Path;

use crate::profile::{Extent, Recording, SourceLine};
use crate::report::document::{Block, Cell, Table};
use crate::support::units::{bytes, percent, whole};

const TEXT_CHARACTERS: usize = 100;
const BUILD_A_TOOL: &str = "Build it with debug information, and keep its optimisation: `-g` for C and C++, \
    RelWithDebInfo in CMake, or CARGO_PROFILE_RELEASE_DEBUG=limited for Rust. Do not strip it";
const BUILD_GATEBENCH: &str = "Install gatebench again with CARGO_PROFILE_RELEASE_DEBUG=limited in the environment, and do not strip it";

/// The functions that allocated what was live at a heap's peak.
pub fn sites(heap: &Recording, with_inlined: bool) -> Table {
    let rows = heap.sites(with_inlined).into_iter().map(|site| {
        let figures = figures(heap, site.weight, site.allocations);
        figures.into_iter().chain([Cell::text(site.function)]).collect()
    });
    Table::new(&["Share", "Live", "Allocations", "Function"], rows.collect())
}

/// The lines under their heading, and warnings of what they lack.
pub fn lines(
    recording: &Recording,
    lines: &[SourceLine],
    is_ours: bool,
) -> (Vec<Block>, Vec<String>) {
    let mut warnings = Vec::new();
    let placed = recording.share_with_lines();
    let cure = if is_ours { BUILD_GATEBENCH } else { BUILD_A_TOOL };
    if lines.is_empty() {
        return (Vec::new(), vec![format!("the tool has no line information. {cure}")]);
    } else if placed < 0.5 {
        let lacking = percent(1.0 - placed);
        warnings.push(format!("{lacking} of the tool's profile has no line information. {cure}"));
    }

    let outside: Vec<&Path> = lines
        .iter()
        .filter(|line| in_package(&line.file).is_none())
        .map(|line| &*line.file)
        .collect();
    let holds_all = |folder: &&Path| {
        folder.parent().is_some() && outside.iter().all(|file| file.starts_with(folder))
    };
    let folder = outside.first().and_then(|file| file.ancestors().skip(1).find(holds_all));
    let name = |SourceLine { file, .. }: &SourceLine| {
        let short = in_package(file).or_else(|| file.strip_prefix(folder?).ok());
        short.unwrap_or(file).display().to_string()
    };
    let mut warn = |what: &str, applies: fn(&SourceLine) -> bool| {
        let files: BTreeSet<String> = lines.iter().filter(|line| applies(line)).map(name).collect();
        if !files.is_empty() {
            warnings.push(format!("{what}: {}", Vec::from_iter(files).join(", ")));
        }
    };
    warn(
        "the text is missing, since these sources are not where the tool was built from",
        |line| line.text.is_none(),
    );
    warn("the text may be of other lines, since these sources are newer than the build", |line| {
        line.changed
    });

    let rows = lines.iter().map(|line| {
        let text: String =
            line.text.iter().flat_map(|text| text.chars()).take(TEXT_CHARACTERS).collect();
        let place = format!("{}:{}", name(line), line.line);
        let figures = figures(recording, line.spot.weight, line.spot.allocations);
        figures.into_iter().chain([Cell::text(place), Cell::text(text)]).collect()
    });
    let table = Table::new(&["Share", "Live", "Allocations", "Line", "Text"], rows.collect());
    let superlative =
        if matches!(recording.extent, Extent::Heap { .. }) { "Largest" } else { "Hottest" };
    let or_packages = if outside.len() < lines.len() { " or in Python's packages" } else { "" };
    let under =
        folder.map_or(String::new(), |folder| format!(", under {}{or_packages}", folder.display()));
    let heading = format!("{superlative} lines, each with the library code that it calls{under}");
    (vec![Block::Text(heading), Block::Table(table)], warnings)
}

/// A file of an installed Python package, as it is imported.
fn in_package(file: &Path) -> Option<&Path> {
    Some(Path::new(file.to_str()?.rsplit_once("-packages/")?.1))
}

/// A profile of time leaves the last two empty.
fn figures(recording: &Recording, weight: u64, allocations: u64) -> [Cell; 3] {
    let in_heap =
        |count: u64| matches!(recording.extent, Extent::Heap { .. }).then_some(count as f64);
    [
        Cell::number(weight as f64 / recording.weight() as f64, percent),
        Cell::number(in_heap(weight), bytes),
        Cell::number(in_heap(allocations), whole),
    ]
}
