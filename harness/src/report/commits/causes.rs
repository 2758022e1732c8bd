//! What caused a change: functions, sleep and flamegraphs.

use crate::regress::judge::{Causes, FunctionChange, Graphs, Projection};
use crate::report::content::profiles::growth;
use crate::report::document::{Block, Cell, Link, Table, Tone};
use crate::support::units;

const FUNCTIONS_SHOWN: usize = 10;
/// A function is not shown if it changed by less than this share of all instructions that changed.
const LEAST_SHARE_SHOWN: f64 = 0.002;

pub fn blocks(causes: &Causes) -> Vec<Block> {
    let mut blocks = Vec::new();
    blocks.extend(causes.functions.as_deref().and_then(function_table));
    blocks
        .extend(causes.no_functions.iter().map(|why| Block::Text(format!("No functions: {why}."))));
    if let Some([base, head]) = causes.idle_seconds.map(|idle| idle.map(units::seconds)) {
        blocks.push(Block::Text(format!(
            "It sleeps, or waits for input or a lock, for {head} where it did for {base}. \
             That explains most of the change, and no profile of CPU time shows it."
        )));
    }
    if let Some([base, head]) = causes.outside_seconds.map(|outside| outside.map(units::seconds)) {
        blocks.push(Block::Text(format!(
            "Outside its own clock, as in start-up and exit, it takes {head} where it took {base}."
        )));
    }
    for (graphs, is_to_blame) in
        [(&causes.time, causes.idle_seconds.is_none()), (&causes.heap, true)]
    {
        match graphs {
            Some(Graphs::Drawn(difference)) => {
                blocks.extend(is_to_blame.then(|| growth(difference)));
                blocks.push(links(&difference.after_svg, &difference.before_svg));
            }
            Some(Graphs::Missing(why)) => {
                blocks.push(Block::Text(format!("No flamegraphs: {why}")))
            }
            None => {}
        }
    }
    blocks
}

pub fn growing(projection: &Projection) -> Vec<Block> {
    let sentences = projection.growing.iter().map(|it| {
        let how = match it.power {
            2.0 => "the square of the size".into(),
            power => format!("the size to the power {power}"),
        };
        Block::Text(format!("The head adds a cost that grows with {how}, in {}.", it.function))
    });
    sentences.collect()
}

fn function_table(functions: &[FunctionChange]) -> Option<Block> {
    let size = |function: &FunctionChange| function.head.abs_diff(function.base) as f64;
    let least = LEAST_SHARE_SHOWN * functions.iter().map(size).sum::<f64>();
    let shown = functions.iter().take(FUNCTIONS_SHOWN).filter(|function| size(function) >= least);
    let rows = shown.map(|function| {
        let signed = |change: f64| {
            format!("{}{}", if change < 0.0 { '-' } else { '+' }, units::whole(change.abs()))
        };
        vec![
            Cell::text(&function.name).toned(Tone::Code),
            Cell::number(function.base as f64, units::whole),
            Cell::number(function.head as f64, units::whole),
            Cell::number(function.head as f64 - function.base as f64, signed),
        ]
    });
    let titles = ["Function", "Own instructions before", "After", "Change"];
    (!functions.is_empty()).then(|| Block::Table(Table::new(&titles, rows.collect())))
}

fn links(after: &str, before: &str) -> Block {
    let link = |text: &str, path: &str| Link { text: text.into(), path: path.into() };
    Block::Links(vec![
        link("Differential flamegraph", after),
        link("The same in the old shape, with removed code", before),
    ])
}
