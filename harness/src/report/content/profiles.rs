//! Flamegraphs, each with its hottest functions.

use crate::report::document::{Block, Cell, Link, Table, Tone};
use crate::report::ranking::distinct;
use crate::store::{ProfileRecord, Results};
use crate::support::units::percent;

const SHOWN_FUNCTIONS: usize = 10;

pub fn blocks(results: &Results) -> Vec<Block> {
    if results.profiles.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::text(
        "Each profile comes from a run of its own, which is in no table. A frame's width is its \
         share of the samples. Click one to zoom in, and the lowest to zoom out.",
    )];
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
    let mut blocks = vec![Block::Text(profile.summary())];
    blocks.extend(link(&format!("Flamegraph of {title}"), &profile.svg).map(Block::Flamegraph));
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
