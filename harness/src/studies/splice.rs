//! Keeping the tables of a Markdown page equal to those of stored results.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::rendering;
use crate::report::document::{Block, Table};
use crate::report::markdown;
use crate::store::Results;
use crate::support::suggest;

const OPENING: &str = "<!-- gatebench ";
const CLOSING: &str = "<!-- /gatebench -->";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Marker {
    /// Relative to the page.
    results: PathBuf,
    /// How the heading above the table starts.
    table: String,
    /// The ones to keep, if not all.
    columns: Option<Vec<String>>,
}

/// The text of `page`, with the table that each marker names between it and its closing marker.
pub fn spliced(text: &str, page: &Path) -> Result<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut out, mut lines) = (String::new(), text.split_inclusive('\n').zip(1..));
    let mut in_code = false;
    while let Some((line, number)) = lines.next() {
        out += line;
        in_code ^= line.starts_with("```");
        let Some(keys) =
            line.trim_start_matches('\u{feff}').strip_prefix(OPENING).filter(|_| !in_code)
        else {
            continue;
        };
        let place = || format!("{}:{number}", page.display());
        let table = table_for(keys, page.parent().unwrap_or(page)).with_context(place)?;
        out += &(table + "\n").replace('\n', line_end);
        match lines.find(|(line, _)| line.starts_with(CLOSING) || line.starts_with(OPENING)) {
            Some((closing, _)) if closing.starts_with(CLOSING) => out += closing,
            _ => bail!("{}: this marker has no `{CLOSING}`", place()),
        }
    }
    Ok(out)
}

fn table_for(keys: &str, folder: &Path) -> Result<String> {
    let keys = keys.trim_end().strip_suffix("-->").context("a marker must end on its line")?;
    let keys = format!("{{ {keys} }}");
    let marker = Marker::deserialize(toml::de::ValueDeserializer::parse(&keys)?)?;
    let document = rendering::document(&[Results::load(&folder.join(&marker.results))?]);
    let mut tables = Vec::new();
    for section in document.sections {
        gather(&section.title, section.blocks, &mut tables);
    }
    let Some(found) = tables.iter().position(|(heading, _)| heading.starts_with(&marker.table))
    else {
        let headings: Vec<&str> = tables.iter().map(|(heading, _)| heading.as_str()).collect();
        bail!(suggest::unknown("table", &marker.table, &headings));
    };
    let (_, mut table) = tables.swap_remove(found);
    if let Some(columns) = marker.columns {
        let titles: Vec<&str> = table.columns.iter().map(|column| column.title.as_str()).collect();
        let place = |wanted: &String| {
            let place = titles.iter().position(|title| title == wanted);
            place.with_context(|| suggest::unknown("column", wanted, &titles))
        };
        let places = columns.iter().map(place).collect::<Result<Vec<_>>>()?;
        ensure!(!places.is_empty(), "`columns` is empty");
        let rows = table.rows.iter().map(|row| places.iter().map(|&at| row[at].clone()).collect());
        table = Table::new(&columns, rows.collect());
    }
    Ok(markdown::table(&table))
}

/// Each table with the heading above it.
fn gather(heading: &str, blocks: Vec<Block>, tables: &mut Vec<(String, Table)>) {
    for block in blocks {
        match block {
            Block::Table(table) => tables.push((heading.to_owned(), table)),
            Block::Group { title, blocks, .. } => gather(&title, blocks, tables),
            Block::Detail(blocks) => gather(heading, blocks, tables),
            _ => {}
        }
    }
}
