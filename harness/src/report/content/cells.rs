//! What the tables of all sections share.

use crate::report::document::{Cell, Tone};
use crate::report::ranking::distinct;
use crate::store::{Depth, Results, Row, Status};

/// In the order asked for.
pub fn tools(results: &Results) -> Vec<&str> {
    let described = results.tools.iter().map(|tool| tool.name.as_str());
    distinct(described.chain(results.rows.iter().map(|row| row.tool.as_str())))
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

/// How a row that is `ok` was checked.
pub fn checked(row: &Row) -> Cell {
    match (row.depth(), &row.check_note) {
        _ if row.status != Status::Ok || row.samples.is_empty() => Cell::default(),
        (Depth::Pins, None) => Cell::text(Depth::Pins),
        (Depth::Pins, Some(_)) => Cell::text("pins, in part").toned(Tone::Doubt),
        (depth, _) => Cell::text(depth).toned(Tone::Doubt),
    }
}
