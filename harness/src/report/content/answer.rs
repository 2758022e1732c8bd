//! What a report opens with: which tool is fastest, by how much, in how much memory, and how far
//! that was checked.

use super::cells::{self, checked, is_ours};
use crate::report::chart::Bars;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::{Ranking, distinct};
use crate::statistics::{Significance, geometric_mean};
use crate::store::figures::{Figure, MEMORY, SECONDS};
use crate::store::{Depth, Results, Row, Workload};
use crate::support::units::{bytes, seconds, times};
use crate::tools::own_package;

/// The tools of one workload, over one corpus or several.
pub struct Standings<'a> {
    results: &'a Results,
    rankings: Vec<&'a Ranking<'a>>,
    /// What every ratio is against: of the tools that finished the most corpora, the fastest.
    baseline: &'a str,
    /// Those that finished any corpus, the fastest first.
    tools: Vec<&'a str>,
    /// Those of them that the answer may name.
    contenders: Vec<&'a str>,
}

/// A figure of one tool over that of another, on the corpora that both finished.
struct Ratios {
    mean: f64,
    least: f64,
    corpora: usize,
}

impl<'a> Standings<'a> {
    /// `rankings` are of one workload. `None` if no tool finished.
    pub fn new(results: &'a Results, rankings: Vec<&'a Ranking<'a>>) -> Option<Self> {
        let finished = rankings.iter().flat_map(|ranking| &ranking.ranked);
        let tools = distinct(finished.map(|entry| entry.row.tool.as_str()));
        // Neither more threads nor a second way to call a backend makes another reader.
        let is_reader = |tool: &&str| {
            results.tool(tool).and_then(|tool| tool.threads) <= Some(1)
                && *tool != own_package::TOOL
        };
        let readers: Vec<&str> = tools.iter().copied().filter(is_reader).collect();
        let contenders = if readers.len() > 1 { readers } else { tools.clone() };
        let mut all = Self { results, rankings, baseline: "", tools, contenders };
        let place = |tool: &str| {
            let times: Vec<_> = all.rows(tool).map(|row| row.median(SECONDS)).collect();
            (-(times.len() as f64), geometric_mean(times.into_iter()))
        };
        let first = |a: &'a str, b: &'a str| if place(b) < place(a) { b } else { a };
        all.baseline = all.contenders.iter().copied().reduce(first)?;
        let ratio = |tool| all.ratios(tool, all.baseline, SECONDS).map_or(f64::MAX, |it| it.mean);
        let mut tools = all.tools.clone();
        tools.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        all.contenders.sort_by_key(|tool| tools.iter().position(|other| other == tool));
        Some(Self { tools, ..all })
    }

    fn rows(&self, tool: &str) -> impl Iterator<Item = &'a Row> {
        self.rankings.iter().filter_map(move |ranking| Some(ranking.entry(tool)?.row))
    }

    fn ratios(&self, tool: &str, other: &str, figure: Figure) -> Option<Ratios> {
        let ratios = self.rankings.iter().filter_map(|ranking| {
            let median = |tool| ranking.entry(tool)?.row.median(figure);
            Some(median(tool)? / median(other)?).filter(|ratio| ratio.is_normal())
        });
        let ratios: Vec<f64> = ratios.collect();
        Some(Ratios {
            least: ratios.iter().copied().reduce(f64::min)?,
            mean: geometric_mean(ratios.iter().map(|&ratio| Some(ratio)))?,
            corpora: ratios.len(),
        })
    }

    /// Two sentences: the winner, and its lead.
    pub fn answer(&self) -> Block {
        let winner = self.contenders[0];
        let rows: Vec<&Row> = self.rows(winner).collect();
        let peak = rows.iter().filter_map(|row| row.median(MEMORY)).fold(0.0, f64::max);
        let (subject, cost) = match self.rankings[..] {
            [ranking] => {
                let size = ranking.info.map(|info| format!(" ({})", bytes(info.bytes as f64)));
                let time = seconds(rows[0].median(SECONDS).unwrap_or_default());
                (ranking.corpus.to_owned() + &size.unwrap_or_default(), format!("{time} and"))
            }
            ref all if all.len() == rows.len() => {
                (format!("the {} corpora", all.len()), "at most".to_owned())
            }
            ref all => {
                (format!("{} of the {} corpora", rows.len(), all.len()), "at most".to_owned())
            }
        };
        let verb = match self.rankings[0].workload {
            Workload::Parse => "read",
            Workload::Write => "write",
            Workload::Edit => "edit",
        };
        let has_threads = |tool: &&str| self.results.tool(tool).and_then(|it| it.threads) > Some(1);
        let threads =
            self.tools.iter().any(has_threads) && !self.contenders.iter().any(has_threads);
        let rank = if self.tools.len() > 1 { "the fastest" } else { "the only tool" };
        Block::Answer(format!(
            "{}{winner} is {rank} to {verb} {subject}: it takes {cost} {} of memory, and {}.{}",
            if threads { "On one thread, " } else { "" },
            bytes(peak),
            evidence(&rows),
            self.lead(winner).unwrap_or_default(),
        ))
    }

    /// One of ours is set against the fastest tool that is not.
    fn lead(&self, winner: &str) -> Option<String> {
        let mut others = self.contenders[1..].iter();
        let peer = others.clone().find(|tool| !is_ours(self.results, tool));
        let (rival, role) = match peer.filter(|_| is_ours(self.results, winner)) {
            Some(peer) => (peer, "the fastest peer in this run"),
            None => (others.next()?, "which comes next"),
        };
        let Ratios { mean, least, corpora } = self.ratios(rival, winner, SECONDS)?;
        let lead = format!(" It is {} as fast as {rival}, {role}", times(mean));
        Some(match self.rankings[..] {
            [ranking] => match ranking.entry(rival)?.ratio_to(ranking.entry(winner)?)?.difference()
            {
                Significance::Clear => lead + ".",
                _ => lead + ", but these samples cannot tell the two apart.",
            },
            _ => format!(
                "{lead} (the geometric mean over the {corpora} that both finished; the least is {}).",
                times(least)
            ),
        })
    }

    pub fn picture(&self) -> Block {
        let baseline = self.baseline;
        let bar = |tool: &str, value, text| cells::bar(self.results, tool, value, text);
        let bars = self.tools.iter().filter_map(|&tool| {
            let Ratios { mean, corpora, .. } = self.ratios(tool, baseline, SECONDS)?;
            if self.rankings.len() > 1 {
                let text = vec![times(mean), format!("on {corpora} of {}", self.rankings.len())];
                return Some(bar(tool, mean, text));
            }
            let row = self.rows(tool).next()?;
            let time = row.median(SECONDS)?;
            Some(bar(tool, time, vec![seconds(time), times(mean), bytes(row.median(MEMORY)?)]))
        });
        let (title, show): (_, fn(f64) -> String) = match self.rankings.len() {
            1 => (format!("Time, that time over {baseline}'s, and peak memory"), seconds),
            _ => (format!("Time over {baseline}'s, on the corpora that both finished"), times),
        };
        let title = title + ". Shorter is faster, on a log scale";
        Block::Bars(vec![Bars::log(&title, bars.collect(), show)])
    }

    /// One row for each tool, if there are several corpora.
    pub fn summary(&self) -> Option<Block> {
        let (baseline, workload) = (self.baseline, self.rankings[0].workload);
        let failed = self.rankings.iter().flat_map(|ranking| &ranking.unranked);
        let tools = distinct(self.tools.iter().copied().chain(failed.map(|row| &*row.tool)));
        let rows = tools.into_iter().map(|tool| {
            let time = self.ratios(tool, baseline, SECONDS);
            let shared = time.as_ref().map_or(0, |time| time.corpora);
            let unfinished = self.rankings.iter().filter(|ranking| ranking.entry(tool).is_none());
            let unfinished = unfinished
                .map(|ranking| cells::outcome(self.results.row(tool, ranking.corpus, workload)));
            vec![
                Cell::text(tool),
                Cell::number(time.as_ref().map(|time| time.mean), times),
                Cell::number(time.map(|time| time.least), times).toned(Tone::Muted),
                Cell::number(shared as f64, |shared| {
                    format!("{shared} of {}", self.rankings.len())
                }),
                Cell::number(self.ratios(tool, baseline, MEMORY).map(|it| it.mean), times),
                tally(self.rows(tool).map(checked).collect()),
                tally(unfinished.collect()),
                cells::builds(self.results, tool),
            ]
        });
        let titles =
            ["Tool", "Time", "Least", "Corpora", "Memory", "Checked", "Not finished", "Builds"];
        let note = format!(
            "Time and memory are over {baseline}'s: the geometric mean on the corpora that both \
             finished. Least is the lowest of those ratios of time."
        );
        (self.rankings.len() > 1).then(|| Block::Group {
            title: format!("All {} corpora: {workload}, against {baseline}", self.rankings.len()),
            open: true,
            blocks: vec![
                Block::Table(Table::new(&titles, rows.collect())),
                Block::Notes(vec![note]),
            ],
        })
    }
}

/// The weakest check among `rows`, as a clause.
fn evidence(rows: &[&Row]) -> String {
    let strength =
        |row: &&Row| (row.checked, row.checked == Depth::Pins && row.check_note.is_none());
    let weakest = rows.iter().map(strength).min().unwrap_or_default();
    let clause = match weakest {
        (Depth::Pins, true) => "was checked pin by pin",
        (Depth::Pins, false) => "had its pins checked only in part",
        (Depth::Counts, _) => "was checked only by counts",
        (Depth::None, _) => "is unverified",
    };
    match rows.iter().filter(|row| strength(row) == weakest).count() {
        some if some < rows.len() => format!("{clause} on {some} of them"),
        _ => clause.to_owned(),
    }
}

/// Such as "refused: 3; timeout: 1", in the colour of the first that has one.
fn tally(cells: Vec<Cell>) -> Cell {
    let count = |text: &str| cells.iter().filter(|cell| cell.text == text).count();
    let kinds = distinct(cells.iter().map(|cell| cell.text.as_str()));
    let kinds: Vec<_> = kinds.iter().map(|text| format!("{text}: {}", count(text))).collect();
    let tone = cells.iter().map(|cell| cell.tone).find(|&tone| tone != Tone::Plain);
    Cell::text(kinds.join("; ")).toned(tone.unwrap_or_default())
}
