//! The published findings, each judged from the stored results.

use super::beside::at_common;
use super::published::{PUBLISHED, PublishedTool};
use crate::report::document::{Block, Cell, Table, Tone};
use crate::store::figures::{Figure, SECONDS, TEARDOWN};
use crate::store::{Results, Workload};
use crate::support::units::{bytes, percent, seconds, times};

/// How far a ratio may lie from the published one, as a factor.
const TOLERANCE: f64 = 1.5;
/// How much longer a read must take to count as costlier.
const COSTLIER: f64 = 1.1;
/// The published hottest functions must be among this many of ours.
const HOTTEST: usize = 6;

struct Finding {
    claim: String,
    published: String,
    /// Whether it holds, and the figures. `None` if it was not measured.
    here: Option<(bool, String)>,
}

pub fn blocks(results: &Results) -> Vec<Block> {
    let tools = || PUBLISHED.tools.iter();
    let mut findings = vec![order(results)];
    findings.extend(gap(results));
    findings.push(hottest(results));
    findings.extend(tools().filter_map(|tool| {
        slow(results, tool, "write", tool.write_at_least, (Workload::Write, SECONDS))
    }));
    findings.extend(tools().filter_map(|tool| {
        slow(results, tool, "exit", tool.exit_at_least, (Workload::Parse, TEARDOWN))
    }));
    findings.extend(tools().filter_map(|tool| layout(results, tool)));
    let rows = findings.into_iter().map(|Finding { claim, published, here }| {
        let (verdict, tone, figures) = match here {
            Some((true, figures)) => ("holds", Tone::Good, figures),
            Some((false, figures)) => ("does not hold", Tone::Bad, figures),
            None => ("not measured", Tone::Muted, String::new()),
        };
        let published = Cell::text(published).toned(Tone::Muted);
        vec![Cell::text(claim), Cell::text(verdict).toned(tone), Cell::text(figures), published]
    });
    let rules = [
        format!(
            "A ratio holds within a factor of {TOLERANCE} of the published one; a published lower \
             bound holds if ours is at most that factor below it."
        ),
        format!("The hottest functions hold if all are among our {HOTTEST} hottest."),
        format!(
            "A layout costs more if reading it takes at least {COSTLIER} times as long. Only the \
             direction is judged, since the published figures are of whole runs."
        ),
        "A slow tool has one sample, so a ratio close to a rule's limit may fall on either side."
            .to_owned(),
    ];
    let titles = ["Finding", "Verdict", "Here", "Published"];
    vec![Block::Table(Table::new(&titles, rows.collect())), Block::Notes(rules.into())]
}

fn read(results: &Results, tool: &str) -> Option<f64> {
    at_common(results, tool, Workload::Parse, SECONDS)
}

fn order(results: &Results) -> Finding {
    let list = |reads: &[(&String, f64)]| {
        let each = reads.iter().map(|(name, time)| format!("{name} {}", seconds(*time)));
        each.collect::<Vec<_>>().join(", ")
    };
    let tools = PUBLISHED.tools.iter();
    let there: Vec<_> = tools.clone().map(|tool| (&tool.name, tool.read)).collect();
    let here =
        tools.filter_map(|tool| Some((&tool.counterpart, read(results, &tool.counterpart)?)));
    let here: Vec<_> = here.collect();
    Finding {
        claim: "The tools read in this order of speed".into(),
        published: list(&there),
        here: (here.len() > 1).then(|| (here.is_sorted_by_key(|read| read.1), list(&here))),
    }
}

fn gap(results: &Results) -> Option<Finding> {
    let there = PUBLISHED.read("pyverilog")? / PUBLISHED.read("yosys")?;
    let here = read(results, "pyverilog").zip(read(results, "yosys")).map(|(a, b)| a / b);
    let close = there / TOLERANCE..=there * TOLERANCE;
    Some(Finding {
        claim: "pyverilog takes four times as long as yosys".into(),
        published: times(there),
        here: here.map(|here| (close.contains(&here), times(here))),
    })
}

fn hottest(results: &Results) -> Finding {
    let profile = results.profiles.iter().find(|profile| {
        let is_wanted =
            profile.tool == "pyverilog" && profile.profiler.eq_ignore_ascii_case("cProfile");
        is_wanted && profile.missing.is_none()
    });
    let here = profile.map(|profile| {
        let ours = profile.hottest.iter().take(HOTTEST).map(|function| {
            (as_published(&function.name), function.self_samples as f64 / profile.samples as f64)
        });
        let holds = PUBLISHED.hottest.iter().all(|name| ours.clone().any(|(own, _)| own == name));
        let shares: Vec<_> = ours.map(|(name, own)| format!("{name} {}", percent(own))).collect();
        (holds, shares.join(", "))
    });
    let claim = "pyverilog's hottest functions, by cProfile".into();
    Finding { claim, published: PUBLISHED.hottest.join(", "), here }
}

/// `token (lex.py)` as `token`.
fn as_published(function: &str) -> &str {
    match function {
        "<method 'match' of 're.Pattern' objects>" => "re.match",
        _ => function.split(" (").next().unwrap_or(function),
    }
}

/// Judges a phase whose time was published as a lower bound, by its ratio to the read. That needs no
/// other tool, so it is taken at full size if this one got there.
fn slow(
    results: &Results,
    tool: &PublishedTool,
    verb: &str,
    at_least: Option<f64>,
    (workload, figure): (Workload, Figure),
) -> Option<Finding> {
    let there = at_least? / tool.read;
    let parts = results.study.reproduction.as_ref()?;
    let here = [&parts.full].into_iter().chain(&parts.common).find_map(|corpus| {
        let time = results.median(&tool.counterpart, corpus, workload, figure)?;
        let ratio = time / results.median(&tool.counterpart, corpus, Workload::Parse, SECONDS)?;
        let size = bytes(results.corpus(corpus)?.bytes as f64);
        let figures = format!("{} its read ({}), at {size}", times(ratio), seconds(time));
        Some((ratio >= there / TOLERANCE, figures))
    });
    let published = format!("over {} its read", times(there));
    Some(Finding { claim: format!("{} is slow to {verb}", tool.name), published, here })
}

fn layout(results: &Results, tool: &PublishedTool) -> Option<Finding> {
    let phases = [Some(tool.read), tool.write, tool.write_at_least, tool.exit_at_least];
    let there = tool.relaid_run? / phases.into_iter().flatten().sum::<f64>();
    let cost = results.layout_cost(&tool.counterpart, Workload::Parse, SECONDS);
    let here = cost.map(|cost| {
        let (ratio, size) = (times(cost.ratio), bytes(cost.bytes as f64));
        (cost.ratio >= COSTLIER, format!("{}: {ratio} to read, at {size}", tool.counterpart))
    });
    let bound = if tool.write.is_some() { "about" } else { "at most" };
    let published = format!("{bound} {} for a whole run", times(there));
    Some(Finding { claim: format!("yosys's layout costs {} more", tool.name), published, here })
}
