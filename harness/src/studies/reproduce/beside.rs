//! The published times beside ours, at full size.

use super::published::{PUBLISHED, PublishedTool};
use crate::report::chart::{Bar, Bars};
use crate::report::content::answer::Standings;
use crate::report::content::cells::{self, bar, builds, checked, outcome, projected};
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::ranking::{Ranking, distinct};
use crate::store::figures::{Curve, Figure, MEMORY, SECONDS};
use crate::store::{CorpusInfo, Reproduction, Results, Row, Workload};
use crate::support::units::{bytes, count, seconds};

/// One tool at full size.
#[derive(Clone, Copy)]
struct AtFullSize<'a> {
    results: &'a Results,
    corpus: &'a CorpusInfo,
    tool: &'a str,
}

pub fn blocks(results: &Results, parts: &Reproduction, rankings: &[Ranking]) -> Vec<Block> {
    let Some(corpus) = results.corpus(&parts.full) else { return Vec::new() };
    let is_tried =
        |it: &AtFullSize| it.row(Workload::Parse).is_some() || it.is_limited(Workload::Parse);
    let first_counterparts = PUBLISHED.tools.iter().map(|tool| tool.counterparts[0].as_str());
    let names = distinct(cells::tools(results).into_iter().chain(first_counterparts));
    let mut tools: Vec<_> =
        names.into_iter().map(|tool| AtFullSize { results, corpus, tool }).collect();
    // A second version of a published tool has its place in the findings.
    tools.retain(|it| {
        is_tried(it) || it.published().is_none_or(|tool| tool.counterparts[0] == it.tool)
    });
    let time = |it: &AtFullSize| it.read().value.unwrap_or(f64::MAX);
    tools.sort_by(|a, b| time(a).total_cmp(&time(b)));

    let is_full = |it: &&Ranking| it.corpus == corpus.name && it.workload == Workload::Parse;
    let standings = Standings::new(results, rankings.iter().filter(is_full).collect());
    let title =
        "Time to read, here and as published, and peak memory. Shorter is faster, on a log scale";
    let picture = Bars::log(title, tools.iter().flat_map(|it| it.bars()).collect(), seconds);
    let titles = [
        "Tool",
        "Published read",
        "Read here",
        "Published write",
        "Write here",
        "Memory",
        "Checked",
        "Builds",
    ];
    let table = Table::new(&titles, tools.iter().map(|it| it.cells()).collect());
    let source = format!(
        "The published times are of another machine and another netlist ({}, {} lines), so compare \
         the tools within a column. They are from {}.",
        bytes(PUBLISHED.bytes as f64),
        count(PUBLISHED.lines),
        PUBLISHED.source,
    );
    let stand_ins = "dc is Design Compiler. python-regex stands for the author's own parser: it was \
        written from the description of that parser, and shares no code with it.";
    let notes =
        [source, stand_ins.to_owned()].into_iter().chain(tools.iter().flat_map(|it| it.notes()));
    let size = format!("{}, {} lines", bytes(corpus.bytes as f64), count(corpus.lines));
    let group = Block::Group {
        title: format!("The published times beside ours ({size})"),
        open: true,
        blocks: vec![Block::Table(table), Block::Notes(notes.collect())],
    };
    standings.iter().map(Standings::answer).chain([Block::Bars(vec![picture]), group]).collect()
}

impl<'a> AtFullSize<'a> {
    fn row(self, workload: Workload) -> Option<&'a Row> {
        self.curve(workload).row(self.corpus)
    }

    fn curve(self, workload: Workload) -> Curve<'a> {
        Curve { results: self.results, tool: self.tool, workload, shape: self.corpus }
    }

    fn published(self) -> Option<&'static PublishedTool> {
        PUBLISHED.tool(self.tool)
    }

    fn is_limited(self, workload: Workload) -> bool {
        self.curve(workload).is_limited(self.corpus)
    }

    /// What was measured, or else projected. A tool that failed on a smaller netlist was not started
    /// either, but has no time to project.
    fn figure(self, workload: Workload, figure: Figure, show: fn(f64) -> String) -> Cell {
        let is_faulty =
            |row: &Row| row.tool == self.tool && row.cause.is_some() && !row.status.is_a_limit();
        match self.is_limited(workload) && !self.results.rows.iter().any(is_faulty) {
            true => projected(self.curve(workload).project(figure, self.corpus.bytes), show),
            false => Cell::number(self.row(workload).and_then(|row| row.median(figure)), show),
        }
    }

    fn time(self, workload: Workload) -> Cell {
        let time = self.figure(workload, SECONDS, seconds);
        if time.value.is_some() { time } else { outcome(self.row(workload)) }
    }

    fn read(self) -> Cell {
        self.time(Workload::Parse)
    }

    /// The largest size that it read, and how long that took, if its time is projected from there.
    fn projected_from(self) -> Option<(f64, f64)> {
        self.read().value.filter(|_| self.is_limited(Workload::Parse))?;
        self.curve(Workload::Parse).points(SECONDS).pop()
    }

    fn cells(self) -> Vec<Cell> {
        let published = self.published();
        let write = match published.and_then(|tool| tool.write_at_least) {
            Some(least) => Cell::number(least, |least| format!("over {}", seconds(least))),
            None => Cell::number(published.and_then(|tool| tool.write), seconds),
        };
        let writes = |row: &Row| row.tool == self.tool && row.workload == Workload::Write;
        let writes = self.results.rows.iter().any(writes);
        let checked = match self.projected_from() {
            Some((size, _)) => {
                Cell::text(format!("projected from {}", bytes(size))).toned(Tone::Doubt)
            }
            None => self.row(Workload::Parse).map(checked).unwrap_or_default(),
        };
        vec![
            Cell::text(self.tool),
            Cell::number(published.map(|tool| tool.read), seconds),
            self.read(),
            write,
            if writes { self.time(Workload::Write) } else { Cell::default() },
            self.figure(Workload::Parse, MEMORY, bytes),
            checked,
            builds(self.results, self.tool),
        ]
    }

    fn bars(self) -> impl Iterator<Item = Bar> {
        let (read, memory) = (self.read(), self.figure(Workload::Parse, MEMORY, bytes));
        let ours = read.value.map(|time| {
            let mut bar = bar(self.results, self.tool, time, vec![read.text, memory.text]);
            if self.projected_from().is_some() {
                (bar.remark, bar.parts[0].0) = ("projected", "projected");
            }
            bar
        });
        let published = self.published().filter(|tool| tool.counterparts[0] == self.tool);
        ours.into_iter().chain(published.map(|tool| Bar {
            label: tool.name.clone(),
            remark: "published",
            look: None,
            figures: vec![seconds(tool.read)],
            parts: vec![("published", tool.read, tool.name.clone())],
        }))
    }

    fn notes(self) -> impl Iterator<Item = String> {
        let Self { results, corpus, tool } = self;
        // What stops a tool from reading also stops it from writing.
        let shortfall = [Workload::Parse, Workload::Write].into_iter().find_map(|workload| {
            let cause = match self.row(workload) {
                Some(row) => row.cause.clone()?,
                None => format!(
                    "not run, as {}.",
                    results.study.skipped(tool, &corpus.name, workload)?.cause
                ),
            };
            let measured = self.projected_from().map(|(size, time)| {
                format!(
                    " A figure marked ≈ is projected: it read {} in {}.",
                    bytes(size),
                    seconds(time)
                )
            });
            Some(format!("{tool}, {workload}: {cause}{}", measured.unwrap_or_default()))
        });
        let shared = self.row(Workload::Parse).filter(|row| row.from_write);
        let shared = shared
            .map(|_| format!("{tool}: one process read and wrote, so its memory covers both."));
        shortfall.into_iter().chain(shared)
    }
}
