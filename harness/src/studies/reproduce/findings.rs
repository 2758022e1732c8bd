//! The published findings, each judged from the stored results.

use super::published::{PUBLISHED, PublishedTool};
use crate::report::content::cells;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::store::figures::{Figure, SECONDS, TEARDOWN};
use crate::store::{Reproduction, Results, Workload};
use crate::support::units::{bytes, number, percent, seconds, times};

/// How far a ratio may lie from the published one, as a factor.
const TOLERANCE: f64 = 1.1;
/// The share of a published lower bound from which a phase is still slow.
const STILL_SLOW: f64 = 0.5;

#[derive(Clone, Copy)]
enum Agreement {
    Holds,
    /// The effect is there, at another size.
    DirectionOnly,
    InPart,
    DoesNotHold,
}

struct PublishedFinding {
    claim: String,
    published: String,
    /// With the figures. `None` if a tool that the claim names was not measured.
    here: Option<(Agreement, String)>,
}

pub fn blocks(results: &Results, parts: &Reproduction) -> Vec<Block> {
    let mut tools = Vec::new();
    for tool in &PUBLISHED.tools {
        let names = tool.counterparts_in(results).into_iter();
        tools.extend(names.map(|name| Counterparts { tool, name, results, parts }));
    }
    let tools = || tools.iter().copied();
    let versions =
        |first: &'static String| tools().filter(move |side| side.tool.counterparts[0] == *first);

    let mut findings = Vec::new();
    for [slower, faster] in &PUBLISHED.gaps {
        for slower in versions(slower) {
            findings.extend(versions(faster).map(|faster| gap(slower, faster)));
        }
    }
    findings.push(hottest(results));
    let write =
        |it: Counterparts| slow(it, "write", it.tool.write_at_least, Workload::Write, SECONDS);
    let exit =
        |it: Counterparts| slow(it, "exit", it.tool.exit_at_least, Workload::Parse, TEARDOWN);
    findings.extend(tools().filter_map(write).chain(tools().filter_map(exit)));
    findings.extend(tools().filter_map(layout));
    // One row says for all versions of a tool that nothing was measured.
    findings.dedup_by(|a, b| a.claim == b.claim && a.here.is_none() && b.here.is_none());
    let rows = findings.into_iter().map(|PublishedFinding { claim, published, here }| {
        let (verdict, tone) = match here.as_ref().map(|here| here.0) {
            Some(Agreement::Holds) => ("holds", Tone::Good),
            Some(Agreement::DirectionOnly) => ("direction only", Tone::Doubt),
            Some(Agreement::InPart) => ("in part", Tone::Doubt),
            Some(Agreement::DoesNotHold) => ("does not hold", Tone::Bad),
            None => ("not measured", Tone::Muted),
        };
        let figures = Cell::text(here.map(|here| here.1).unwrap_or_default());
        let published = Cell::text(published).toned(Tone::Muted);
        vec![Cell::text(claim), Cell::text(verdict).toned(tone), figures, published]
    });
    let rules = [
        "Each finding is judged at the largest size at which all of its figures were measured.".to_owned(),
        format!(
            "A ratio holds within a factor of {TOLERANCE} of the published one. \"Direction only\" \
             means that the same side is slower, by more than that factor, but by another amount."
        ),
        format!("A published lower bound holds if ours reaches it, and in direction if ours is at least {STILL_SLOW} times it."),
        "The cost of a layout can agree only in direction, since the published figures are of whole runs."
            .to_owned(),
        "A slow tool has one sample, so a ratio close to a rule's limit may fall on either side."
            .to_owned(),
    ];
    let titles = ["Published finding", "Verdict", "Here", "Published"];
    vec![
        Block::Table(Table::new(&titles, rows.collect())),
        Block::Notes(rules.into()),
        layout_costs(results),
    ]
}

fn layout_costs(results: &Results) -> Block {
    let rows = cells::tools(results).into_iter().filter_map(|tool| {
        let cost = results.layout_cost(tool, Workload::Parse, SECONDS)?;
        let size = Cell::number(cost.bytes as f64, bytes).toned(Tone::Muted);
        Some(vec![Cell::text(tool), Cell::number(cost.ratio, times), size])
    });
    let table = Table::new(&["Tool", "Read ÷ that in Design Compiler's", "At"], rows.collect());
    Block::Detail(vec![Block::folded("What yosys's layout costs", vec![Block::Table(table)])])
}

/// A published tool, and one of the tools that stand for it.
#[derive(Clone, Copy)]
struct Counterparts<'a> {
    tool: &'a PublishedTool,
    name: &'a str,
    results: &'a Results,
    parts: &'a Reproduction,
}

impl Counterparts<'_> {
    fn label(self) -> String {
        self.tool.label(self.name, self.results)
    }

    /// A figure of this tool, its ratio to the read of `other`, and the largest size with both.
    fn over_read(
        self,
        workload: Workload,
        figure: Figure,
        other: Self,
    ) -> Option<(f64, f64, String)> {
        let Self { results, name, parts, .. } = self;
        let full = results.corpus(&parts.full)?;
        let alike = results.corpora.iter().filter(|corpus| corpus.is_shaped_like(full));
        let shared = alike.filter_map(|corpus| {
            let own = results.median(name, &corpus.name, workload, figure)?;
            let read = results.median(other.name, &corpus.name, Workload::Parse, SECONDS)?;
            Some((own, own / read, corpus.bytes))
        });
        let (own, ratio, size) = shared.max_by_key(|shared| shared.2)?;
        Some((own, ratio, bytes(size as f64)))
    }
}

fn direction(ratio: f64) -> Agreement {
    if ratio > TOLERANCE { Agreement::DirectionOnly } else { Agreement::DoesNotHold }
}

fn gap(slower: Counterparts, faster: Counterparts) -> PublishedFinding {
    let there = slower.tool.read / faster.tool.read;
    let here = slower.over_read(Workload::Parse, SECONDS, faster).map(|(_, ratio, size)| {
        let is_close = (there / TOLERANCE..=there * TOLERANCE).contains(&ratio);
        let figures =
            format!("{} ({} ÷ {}, at {size})", times(ratio), slower.label(), faster.label());
        (if is_close { Agreement::Holds } else { direction(ratio) }, figures)
    });
    let (slower, faster) = (&slower.tool.name, &faster.tool.name);
    let claim = format!("Reading takes {slower} {} times as long as {faster}", number(there));
    PublishedFinding { claim, published: times(there), here }
}

fn hottest(results: &Results) -> PublishedFinding {
    let profile = results.profiles.iter().find(|profile| {
        let is_wanted =
            profile.tool == "pyverilog" && profile.profiler.eq_ignore_ascii_case("cProfile");
        is_wanted && profile.missing.is_none()
    });
    let here = profile.map(|profile| {
        let ours = profile.hottest.iter().take(PUBLISHED.hottest.len()).map(|function| {
            (as_published(&function.name), function.self_samples as f64 / profile.samples as f64)
        });
        let shared = PUBLISHED.hottest.iter().filter(|&name| ours.clone().any(|own| own.0 == name));
        let verdict = match shared.count() {
            0 => Agreement::DoesNotHold,
            all if all == PUBLISHED.hottest.len() => Agreement::Holds,
            _ => Agreement::InPart,
        };
        let shares: Vec<_> = ours.map(|(name, own)| format!("{name} {}", percent(own))).collect();
        (verdict, shares.join(", "))
    });
    let claim = "pyverilog's hottest functions, by cProfile".into();
    PublishedFinding { claim, published: PUBLISHED.hottest.join(", "), here }
}

/// `token (lex.py)` as `token`.
fn as_published(function: &str) -> &str {
    match function {
        "<method 'match' of 're.Pattern' objects>" => "re.match",
        _ => function.split(" (").next().unwrap_or(function),
    }
}

/// Judges a phase whose time was published as a lower bound, by its ratio to the read.
fn slow(
    side: Counterparts,
    verb: &str,
    at_least: Option<f64>,
    workload: Workload,
    figure: Figure,
) -> Option<PublishedFinding> {
    let tool = side.tool;
    let there = at_least? / tool.read;
    let here = side.over_read(workload, figure, side).map(|(time, ratio, size)| {
        let verdict = match ratio / there {
            1.0.. => Agreement::Holds,
            STILL_SLOW.. => Agreement::DirectionOnly,
            _ => Agreement::DoesNotHold,
        };
        let (ratio, time, label) = (times(ratio), seconds(time), side.label());
        (verdict, format!("{ratio} its read ({label}: {time} at {size})"))
    });
    let published = format!("over {} its read", times(there));
    Some(PublishedFinding { claim: format!("{} is slow to {verb}", tool.name), published, here })
}

fn layout(Counterparts { tool, name, results, .. }: Counterparts) -> Option<PublishedFinding> {
    let phases = [Some(tool.read), tool.write, tool.write_at_least, tool.exit_at_least];
    let there = tool.relaid_run? / phases.into_iter().flatten().sum::<f64>();
    let here = results.layout_cost(name, Workload::Parse, SECONDS).map(|cost| {
        let (ratio, size) = (times(cost.ratio), bytes(cost.bytes as f64));
        (direction(cost.ratio), format!("{ratio} to read ({name}, at {size})"))
    });
    let bound = if tool.write.is_some() { "about" } else { "at most" };
    let published = format!("{bound} {} for a whole run", times(there));
    let claim = format!("yosys's layout costs {} more", tool.name);
    Some(PublishedFinding { claim, published, here })
}
