//! Reports, as pure functions of stored results.
//!
//! `content` decides what to say, as a [`document::Document`]; each format then only spells it.

pub mod chart;
mod content;
mod csv;
pub mod document;
pub mod html;
pub mod markdown;
mod merge;
mod ranking;
pub mod table;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::slice;

use anyhow::Result;

pub use self::content::hottest;
use self::document::Link;
pub use self::merge::by_machine;
use crate::output;
use crate::store::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Markdown,
    Csv,
    Html,
}

/// Renders the results of each machine, one after another.
pub fn render(machines: &[Results], format: Format) -> Result<String> {
    match format {
        Format::Table => Ok(table::render(&content::document(machines))),
        Format::Markdown => Ok(markdown::render(&content::document(machines))),
        Format::Csv => csv::render(machines),
        Format::Html => html::render(&content::document(machines)),
    }
}

/// What a command prints when it has measured.
pub fn terminal(results: &Results) -> String {
    table::render(&content::document(slice::from_ref(results)))
}

/// Writes `report.md` and `index.html` into `folder`, to which profiles' paths are relative.
pub fn write(machines: &[Results], folder: &Path) -> Result<()> {
    let mut document = content::document(machines);
    let neighbours = [("History", "history.html"), ("Raw samples", crate::store::FILE_NAME)];
    for (text, path) in neighbours.into_iter().filter(|(_, path)| folder.join(path).exists()) {
        document.links.push(Link { text: text.to_owned(), path: path.to_owned() });
    }
    output::write(&folder.join("report.md"), markdown::render(&document))?;
    output::write(&folder.join("index.html"), html::render(&document)?)
}
