//! Where each of our backends spends its time on a byte.

use crate::report::chart::Bars;
use crate::report::document::{Block, Cell, Table};
use crate::report::ranking::distinct;
use crate::store::figures::SECONDS;
use crate::store::{Phase, ProfileRecord, Results, Workload};
use crate::support::units::{number, percent};

/// Each phase with its style and its name.
const PHASES: [(Phase, &str, &str); 8] = [
    (Phase::Read, "shared-1", "read"),
    (Phase::Scan, "own-1", "scan"),
    (Phase::ScanAndParse, "own-2", "scan and parse"),
    (Phase::Parse, "own-3", "parse"),
    (Phase::Resolve, "shared-2", "resolve"),
    (Phase::Store, "shared-3", "store"),
    (Phase::Kernel, "kernel", "kernel"),
    (Phase::Other, "other", "other"),
];
const OWN: [Phase; 3] = [Phase::Scan, Phase::ScanAndParse, Phase::Parse];
const NOTES: [&str; 3] = [
    "Each backend's median time on one thread is split by the shares in its profile. Sampling leaves \
     each share uncertain by up to three points.",
    "Orange phases are a backend's own technique: scan finds tokens or the ends of statements, and \
     parse applies the grammar. Where one loop or pattern does both, they cannot be told apart.",
    "The rest is work that all backends share: read unpacks and preprocesses the text, resolve looks \
     up names, and store builds the model. Kernel is system calls, such as copying the file in. A \
     page fault counts for the phase that caused it.",
];

/// Nothing unless a backend was both timed and profiled on one thread.
pub fn blocks(results: &Results) -> Vec<Block> {
    let corpora = distinct(results.profiles.iter().map(|profile| &profile.corpus));
    corpora.into_iter().filter_map(|corpus| group(results, corpus)).collect()
}

fn group(results: &Results, corpus: &str) -> Option<Block> {
    let profiles = results.profiles.iter().filter(|profile| profile.corpus == corpus);
    let backends: Vec<(&str, Vec<f64>)> = profiles
        .filter_map(|profile| Some((&*profile.tool, nanoseconds(results, profile)?)))
        .collect();
    let rows = backends.iter().map(|(tool, parts)| {
        let total: f64 = parts.iter().sum();
        let shared = PHASES.iter().zip(parts).filter(|(phase, _)| !OWN.contains(&phase.0));
        let shared: f64 = shared.map(|(_, part)| part).sum();
        let cells = parts
            .iter()
            .map(|&part| Cell::number((part > 0.0).then_some(part), |part| format!("{part:.2}")));
        let sums =
            [Cell::text(tool), Cell::number(total, number), Cell::number(shared / total, percent)];
        sums.into_iter().chain(cells).collect()
    });
    let titles = [&["Backend", "ns per byte", "Shared"][..], &PHASES.map(|phase| phase.2)].concat();
    let legend = PHASES.map(|(_, style, name)| (style, name));
    let show = |nanoseconds| format!("{} ns", number(nanoseconds));
    let totals: Vec<_> = backends
        .iter()
        .map(|(tool, parts)| (*tool, parts.clone(), show(parts.iter().sum())))
        .collect();
    let blocks = vec![
        Block::Bars(vec![
            Bars::stacked("Time per byte", &legend, &totals, show),
            Bars::shares("The same as shares", &legend, &totals, show),
        ]),
        Block::Table(Table::new(&titles, rows.collect())),
        Block::Notes(NOTES.map(str::to_owned).into()),
    ];
    let title = format!("Where each backend's time goes, on {corpus}");
    (!backends.is_empty()).then_some(Block::Group { title, open: true, blocks })
}

/// The time per byte of each of [`PHASES`].
fn nanoseconds(results: &Results, profile: &ProfileRecord) -> Option<Vec<f64>> {
    let samples = Some(profile.phases.values().map(|&samples| samples as f64).sum::<f64>())
        .filter(|&samples| samples > 0.0)?;
    // With more threads, shares of CPU time are not shares of the time that was measured.
    results.tool(&profile.tool).filter(|tool| tool.threads == Some(1))?;
    let seconds = results.median(&profile.tool, &profile.corpus, Workload::Parse, SECONDS)?;
    let bytes = results.corpus(&profile.corpus).map(|it| it.bytes).filter(|&bytes| bytes > 0)?;
    let per_sample = seconds * 1e9 / bytes as f64 / samples;
    let part =
        |phase| profile.phases.get(&phase).map_or(0.0, |&samples| samples as f64 * per_sample);
    Some(PHASES.map(|phase| part(phase.0)).into())
}
