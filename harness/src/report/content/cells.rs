//! What the tables of all sections share.

use crate::report::chart::Bar;
use crate::report::document::{Cell, Tone};
use crate::report::palette::look;
use crate::report::ranking::distinct;
use crate::store::{Depth, Results, Row, Status};
use crate::support::units::bytes;
use crate::tools::own_package;

/// In the order asked for.
pub fn tools(results: &Results) -> Vec<&str> {
    let described = results.tools.iter().map(|tool| tool.name.as_str());
    distinct(described.chain(results.rows.iter().map(|row| row.tool.as_str())))
}

/// One of our backends, or our Python package over one.
pub fn is_ours(results: &Results, tool: &str) -> bool {
    // Merging runs may have numbered the name.
    let is_package = tool.split(" (").next() == Some(own_package::TOOL);
    is_package || results.tool(tool).is_some_and(|tool| tool.ours)
}

/// A bar in the tool's colour, with `figures` at its end.
pub fn bar(results: &Results, tool: &str, value: f64, figures: Vec<String>) -> Bar {
    let remark = match results.tool(tool).and_then(|tool| tool.threads) {
        Some(2..) => "ours, threaded",
        _ if is_ours(results, tool) => "ours",
        _ => "",
    };
    let look = Some(look(tool, &tools(results)));
    Bar { label: tool.to_owned(), remark, look, figures, parts: vec![("tool", value, tool.into())] }
}

pub fn builds(results: &Results, tool: &str) -> Cell {
    let builds = results.tool(tool).and_then(|tool| tool.builds.as_deref());
    Cell::text(builds.unwrap_or_default()).toned(Tone::Muted)
}

/// A figure that was not measured.
pub fn projected(value: Option<f64>, show: fn(f64) -> String) -> Cell {
    Cell::number(value, |value| format!("≈ {}", show(value))).toned(Tone::Doubt)
}

pub fn status(row: &Row) -> Cell {
    match row.status {
        Status::Ok if row.samples.is_empty() => Cell::text("not measured").toned(Tone::Muted),
        Status::Ok if row.unverified => Cell::text("ok, unverified").toned(Tone::Doubt),
        Status::Ok => Cell::text(row.status).toned(Tone::Good),
        Status::Unavailable => Cell::text(row.status).toned(Tone::Muted),
        _ => Cell::text(row.status).toned(Tone::Bad),
    }
}

/// The status, of a tool that may not have been started.
pub fn outcome(row: Option<&Row>) -> Cell {
    row.map_or(Cell::text("not run").toned(Tone::Muted), status)
}

/// How a row that is `ok` was checked.
pub fn checked(row: &Row) -> Cell {
    match (row.checked, &row.check_note) {
        _ if row.status != Status::Ok || row.samples.is_empty() => Cell::default(),
        (Depth::Pins, None) => Cell::text(Depth::Pins),
        (Depth::Pins, Some(_)) => Cell::text("pins, in part").toned(Tone::Doubt),
        (depth, _) => {
            let pins = row.pins_checked_at.map(|size| format!(", pins at {}", bytes(size as f64)));
            Cell::text(format!("{depth}{}", pins.unwrap_or_default())).toned(Tone::Doubt)
        }
    }
}
