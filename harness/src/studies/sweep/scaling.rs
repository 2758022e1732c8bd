//! Time and memory over growing sizes.

use std::collections::BTreeSet;

use crate::report::chart::{Axis, Plot, Point};
use crate::report::content::cells::{outcome, projected, status, tools};
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::palette::look;
use crate::statistics;
use crate::store::figures::{Curve, Figure, MEMORY, SECONDS};
use crate::store::{CorpusInfo, Results, Workload};
use crate::support::units::{bytes, seconds};

/// Caches alone take a linear reader to about 1.15.
const SUPERLINEAR: f64 = 1.3;
const KEY: &str = "Cost grows as size to the power of the exponent, fitted to the three largest \
    sizes: 1 is linear, 2 is quadratic, and under 1 a fixed cost still shows. A figure marked ≈, or \
    a hollow point on a dashed line, is a projection and was not measured. A ? marks an unverified \
    answer.";

pub fn blocks(results: &Results) -> Vec<Block> {
    let swept: Vec<_> =
        results.study.sweep.iter().filter_map(|name| results.corpus(name)).collect();
    let mut blocks = Vec::new();
    for (index, shape) in swept.iter().enumerate() {
        let mut sizes: Vec<_> =
            results.corpora.iter().filter(|c| c.is_shaped_like(shape)).collect();
        sizes.sort_by_key(|corpus| corpus.bytes);
        let is_first = !swept[..index].iter().any(|earlier| earlier.is_shaped_like(shape));
        if is_first && swept[index + 1..].iter().any(|later| later.is_shaped_like(shape)) {
            let rows = results.rows.iter().filter(|row| row.corpus == shape.name);
            let workloads: BTreeSet<_> = rows.map(|row| row.workload).collect();
            blocks.extend(workloads.into_iter().map(|workload| group(results, &sizes, workload)));
        }
    }
    if !blocks.is_empty() {
        blocks.push(Block::Notes(vec![KEY.into()]));
    }
    blocks
}

fn group(results: &Results, sizes: &[&CorpusInfo], workload: Workload) -> Block {
    let shape = sizes[0];
    let curves = tools(results).into_iter().map(|tool| Curve { results, tool, workload, shape });
    let curves: Vec<Curve> = curves.collect();
    let plots = vec![
        plot("Time by file size", &curves, sizes, SECONDS, seconds),
        plot("Peak memory by file size", &curves, sizes, MEMORY, bytes),
    ];
    let memory = Block::folded("Peak memory", vec![table(&curves, sizes, MEMORY, bytes)]);
    let generated = shape.generated.clone().unwrap_or_default();
    let modules = if generated.flat { "One flat module" } else { "Hierarchical" };
    Block::Group {
        title: format!("{modules}, {} style: {workload}", generated.style),
        open: workload == Workload::Parse,
        blocks: vec![
            Block::Plots(plots),
            table(&curves, sizes, SECONDS, seconds),
            Block::Detail(vec![memory]),
        ],
    }
}

/// A projection stands in only for a run that a limit stopped or forestalled. Those of a
/// reproduction are in its first table.
fn projection(curve: &Curve, corpus: &CorpusInfo, figure: Figure) -> Option<f64> {
    let stands_in = curve.is_limited(corpus) && curve.results.study.reproduction.is_none();
    curve.project(figure, corpus.bytes).filter(|_| stands_in)
}

fn table(
    curves: &[Curve],
    sizes: &[&CorpusInfo],
    figure: Figure,
    show: fn(f64) -> String,
) -> Block {
    let cell = |curve: &Curve, corpus: &CorpusInfo| {
        let projection = projected(projection(curve, corpus, figure), show);
        match curve.row(corpus).map(|row| (row, row.median(figure))) {
            Some((row, Some(median))) if row.unverified => {
                Cell::number(median, |median| show(median) + " ?")
            }
            Some((_, Some(median))) => Cell::number(median, show),
            Some((row, None)) => {
                let text = format!("{} {}", row.status, projection.text);
                Cell::text(text.trim_end()).toned(status(row).tone)
            }
            None if projection.value.is_none() => outcome(None),
            None => projection,
        }
    };
    let tried = curves.iter().filter(|curve| sizes.iter().any(|size| curve.row(size).is_some()));
    let rows = tried.map(|curve| {
        let exponent = statistics::exponent(&curve.points(figure));
        let tone = if exponent > Some(SUPERLINEAR) { Tone::Bad } else { Tone::Plain };
        let exponent = Cell::number(exponent, |exponent| format!("{exponent:.2}")).toned(tone);
        let figures = sizes.iter().map(|corpus| cell(curve, corpus));
        [Cell::text(curve.tool), exponent].into_iter().chain(figures).collect()
    });
    let mut titles = vec!["Tool".to_owned(), "Exponent".to_owned()];
    titles.extend(sizes.iter().map(|corpus| bytes(corpus.bytes as f64)));
    Block::Table(Table::new(&titles, rows.collect()))
}

fn plot(
    title: &str,
    curves: &[Curve],
    sizes: &[&CorpusInfo],
    figure: Figure,
    show: fn(f64) -> String,
) -> Plot {
    let point = |curve: &Curve, corpus: &CorpusInfo| {
        let measured = curve.row(corpus).and_then(|row| row.median(figure));
        let (x, y) = (corpus.bytes as f64, measured.or_else(|| projection(curve, corpus, figure))?);
        let mark = if measured.is_some() { "" } else { ", projected" };
        let note = format!("{} at {}: {}{mark}", curve.tool, bytes(x), show(y));
        Some(Point { x, y, projected: measured.is_none(), note, ..Point::default() })
    };
    let line = |curve| sizes.iter().filter_map(|corpus| point(curve, corpus)).collect();
    let lines: Vec<Vec<Point>> = curves.iter().map(line).collect();
    let x = Axis::log_close(lines.iter().flatten().map(|point| point.x), bytes);
    let y = Axis::log_close(lines.iter().flatten().map(|point| point.y), show);
    let mut plot = Plot::new(title, x, y);
    for (curve, line) in curves.iter().zip(lines).filter(|(_, line)| !line.is_empty()) {
        plot.line(curve.tool, look(curve.tool, &tools(curve.results)), line);
    }
    plot
}
