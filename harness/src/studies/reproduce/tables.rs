//! The tables of a reproduction: one for each of its corpora, and the cost of yosys's layout.

use crate::report::content::cells::{checked, projected, status, tools};
use crate::report::document::{Block, Cell, Table, Tone};
use crate::store::figures::{Figure, MEMORY, SECONDS, TEARDOWN};
use crate::store::{CorpusInfo, Reproduction, Results, Row, Workload};
use crate::support::units::{bytes, count, seconds, times};

const KEY: &str = "A figure marked ≈ is a projection from smaller sizes, and was not measured. In \
    yosys's layout it includes what that layout cost the tool on a smaller design, where that was measured.";

pub fn blocks(results: &Results, parts: &Reproduction) -> Vec<Block> {
    let common = parts.common.as_ref().filter(|&common| *common != parts.full);
    let roles = [
        ("In Design Compiler's layout", Some(&parts.full)),
        ("The same design in yosys's layout", Some(&parts.relaid)),
        ("The common size, at which the tools are compared", common),
    ];
    let groups = roles.into_iter().filter_map(|(role, name)| {
        let corpus = results.corpus(name?)?;
        let title =
            format!("{role}: {}, {} lines", bytes(corpus.bytes as f64), count(corpus.lines));
        Some(Block::Group { title, open: true, blocks: table(results, corpus) })
    });
    let key = [Block::text(KEY)].into_iter().chain(proportional_reads(results, parts));
    key.chain(groups).chain(layout_costs(results)).collect()
}

/// A second estimate beside the projections, whose exponents magnify the noise of small sizes.
fn proportional_reads(results: &Results, parts: &Reproduction) -> Option<Block> {
    let (common, full) = (results.corpus(parts.common.as_ref()?)?, results.corpus(&parts.full)?);
    let scale = full.bytes as f64 / common.bytes as f64;
    let read =
        |tool, corpus: &CorpusInfo| results.median(tool, &corpus.name, Workload::Parse, SECONDS);
    let reads: Vec<_> = tools(results)
        .into_iter()
        .filter(|tool| results.study.skipped(tool, &full.name, Workload::Parse).is_some())
        .filter_map(|tool| Some(format!("{tool} {}", seconds(read(tool, common)? * scale))))
        .collect();
    (!reads.is_empty()).then(|| {
        Block::text(format!(
            "Projections are rough, since they reach from {} to {}. At an unchanged time per byte, \
            reading in Design Compiler's layout would take: {}.",
            bytes(common.bytes as f64),
            bytes(full.bytes as f64),
            reads.join(", ")
        ))
    })
}

fn layout_costs(results: &Results) -> Option<Block> {
    let rows = tools(results).into_iter().filter_map(|tool| {
        let cost = results.layout_cost(tool, Workload::Parse, SECONDS)?;
        let size = Cell::number(cost.bytes as f64, bytes).toned(Tone::Muted);
        Some(vec![Cell::text(tool), Cell::number(cost.ratio, times), size])
    });
    let table = Table::new(&["Tool", "Read ÷ that in Design Compiler's", "At"], rows.collect());
    let note = "Each on the largest design that the tool read in both layouts.".to_owned();
    (!table.rows.is_empty()).then(|| Block::Group {
        title: "What yosys's layout costs".into(),
        open: true,
        blocks: vec![Block::Table(table), Block::Notes(vec![note])],
    })
}

fn table(results: &Results, corpus: &CorpusInfo) -> Vec<Block> {
    let read = |tool| results.median(tool, &corpus.name, Workload::Parse, SECONDS);
    let fastest = tools(results).into_iter().filter_map(read).reduce(f64::min);
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for tool in tools(results) {
        let row = |workload| results.row(tool, &corpus.name, workload);
        let skipped = |workload| results.study.skipped(tool, &corpus.name, workload);
        let cell = |workload, figure: Figure, show: fn(f64) -> String| {
            if row(workload).map_or(skipped(workload).is_some(), Row::hit_a_limit) {
                projected(results.projection(tool, corpus, workload, figure), show)
            } else {
                Cell::number(row(workload).and_then(|row| row.median(figure)), show)
            }
        };
        let read = row(Workload::Parse);
        let ratio = read.and_then(|row| Some(row.median(SECONDS)? / fastest?));
        rows.push(vec![
            Cell::text(tool),
            read.map_or(Cell::text("not run").toned(Tone::Muted), status),
            read.map(checked).unwrap_or_default(),
            cell(Workload::Parse, SECONDS, seconds),
            Cell::number(ratio, times),
            cell(Workload::Write, SECONDS, seconds),
            cell(Workload::Parse, TEARDOWN, seconds),
            cell(Workload::Parse, MEMORY, bytes),
            Cell::number(
                read.and_then(|row| Some(row.samples.len() as f64).filter(|&n| n > 0.0)),
                |n| n.to_string(),
            ),
        ]);
        // What stops a tool from reading also stops it from writing.
        let mut workloads = [Workload::Parse, Workload::Write].into_iter();
        notes.extend(workloads.find_map(|workload| shortfall(results, tool, corpus, workload)));
    }
    let shared = results.rows.iter().filter(|row| row.corpus == corpus.name && row.from_write);
    let shared: Vec<_> = shared.map(|row| row.tool.as_str()).collect();
    if !shared.is_empty() {
        notes.push(format!(
            "One process read and wrote, so memory covers both: {}.",
            shared.join(", ")
        ));
    }
    let read = |row: &[Cell]| row[3].value.unwrap_or(f64::MAX);
    rows.sort_by(|a, b| read(a).total_cmp(&read(b)));
    let titles =
        ["Tool", "Status", "Checked", "Read", "To fastest", "Write", "Teardown", "Memory", "Runs"];
    vec![Block::Table(Table::new(&titles, rows)), Block::Notes(notes)]
}

/// Why a tool has no figure, if it failed or was left out.
fn shortfall(
    results: &Results,
    tool: &str,
    corpus: &CorpusInfo,
    workload: Workload,
) -> Option<String> {
    if let Some(row) = results.row(tool, &corpus.name, workload) {
        return Some(format!("{tool}, {workload}: {}", row.cause.as_ref()?));
    }
    let cause = &results.study.skipped(tool, &corpus.name, workload)?.cause;
    Some(format!("{tool}, {workload}: not run, as {cause}."))
}
