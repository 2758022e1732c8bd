//! Flamegraphs, each with its hottest functions.

use super::phases;
use crate::profile::ProfileDifference;
use crate::report::document::{Block, Cell, Link, Table, Tone};
use crate::report::ranking::distinct;
use crate::store::{ProfileRecord, Results};
use crate::support::units::{bytes, percent, seconds};

const SHOWN_FUNCTIONS: usize = 10;

pub fn blocks(results: &Results) -> Vec<Block> {
    if results.profiles.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::text(
        "Each profile comes from a run of its own, which is in no table. In a flamegraph, a frame's \
         width is its share of the samples.",
    )];
    blocks.extend(phases::blocks(results));
    let taken = results.profiles.iter().filter(|profile| profile.missing.is_none());
    blocks.extend(taken.enumerate().map(|(index, profile)| one(profile, index == 0)));
    blocks.push(Block::Notes(distinct(results.profiles.iter().filter_map(|profile| {
        Some(format!("No profile of {}: {}", profile.tool, profile.missing.as_ref()?))
    }))));
    vec![Block::Detail(blocks)]
}

fn one(profile: &ProfileRecord, open: bool) -> Block {
    let title = format!("{} on {}, by {}", profile.tool, profile.corpus, profile.profiler);
    let link = |text: &str, path: &Option<String>| {
        Some(Link { text: text.to_owned(), path: path.clone()? })
    };
    let files = [
        link("Flamegraph alone", &profile.svg),
        link("Folded stacks", &profile.folded),
        link("pprof protobuf", &profile.protobuf),
    ];
    let graph = link(&format!("Flamegraph of {title}"), &profile.svg).map(Block::Flamegraph);
    // The graph has the summary as its subtitle.
    let mut blocks = vec![graph.unwrap_or_else(|| Block::Text(profile.summary()))];
    blocks.push(Block::Table(hottest(profile, SHOWN_FUNCTIONS)));
    blocks.push(Block::Links(files.into_iter().flatten().collect()));
    Block::Group { title, open, blocks }
}

/// The first `most` of a profile's functions.
pub fn hottest(profile: &ProfileRecord, most: usize) -> Table {
    let share = |samples| Cell::number(samples as f64 / profile.samples.max(1) as f64, percent);
    let rows = profile.hottest.iter().take(most).map(|function| {
        let name = Cell::text(&function.name).toned(Tone::Code);
        vec![share(function.self_samples), share(function.total_samples), name]
    });
    Table::new(&["Self", "Total", "Function"], rows.collect())
}

/// The functions that grew, in time or in memory, or a line that says that none did.
pub fn growth(difference: &ProfileDifference) -> Block {
    let row = |name: &str, sizes: [f64; 2], show: fn(f64) -> String| {
        let [before, after] = sizes.map(|size| Cell::number(size, show));
        vec![before, after, Cell::text(name).toned(Tone::Code)]
    };
    let in_time = difference
        .grown
        .iter()
        .map(|grown| row(&grown.name, [grown.before_seconds, grown.after_seconds], seconds));
    let in_memory = difference.heap.iter().flatten().map(|grown| {
        row(&grown.name, [grown.before_bytes as f64, grown.after_bytes as f64], bytes)
    });
    let rows: Vec<_> = in_time.chain(in_memory).collect();
    let (before, none) = match difference.heap {
        Some(_) => ("Held before", "No function grew by more than noise and 1% of the heap."),
        None => (
            "Own time before",
            "No function grew by more than sampling noise and a busier machine could explain.",
        ),
    };
    if rows.is_empty() {
        Block::text(none)
    } else {
        Block::Table(Table::new(&[before, "After", "Function that grew"], rows))
    }
}
