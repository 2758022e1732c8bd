//! What the keys of a marker choose: a report's answer, a part of a table, or one figure of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::sources;
use crate::report::document::{Cell, Table};
use crate::report::markdown;
use crate::support::suggest;
use crate::support::units::times;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TableKeys {
    /// Relative to the page.
    results: PathBuf,
    /// How the table's heading starts. Without it, the marker holds the report's answer.
    table: Option<String>,
    /// The ones to keep, if not all. A row is named by its first cell.
    rows: Option<Vec<String>>,
    columns: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FigureKeys {
    results: PathBuf,
    table: String,
    row: String,
    column: String,
    /// Another row, whose figure in the same column divides this one.
    over: Option<String>,
}

pub fn table(keys: &str, folder: &Path) -> Result<String> {
    let keys: TableKeys = parse(keys)?;
    let results = folder.join(&keys.results);
    let Some(heading) = keys.table else {
        ensure!(keys.rows.is_none() && keys.columns.is_none(), "missing field `table`");
        return Ok(markdown::escape(&sources::answer(&results)?));
    };
    let mut table = find(&results, &heading)?;
    if let Some(names) = keys.rows {
        ensure!(!names.is_empty(), "`rows` is empty");
        let rows = names.iter().map(|name| Ok(row(&table, name)?.to_vec()));
        table.rows = rows.collect::<Result<_>>()?;
    }
    if let Some(titles) = keys.columns {
        ensure!(!titles.is_empty(), "`columns` is empty");
        let places = titles.iter().map(|it| column(&table, it)).collect::<Result<Vec<_>>>()?;
        let rows = table.rows.iter().map(|row| places.iter().map(|&at| row[at].clone()).collect());
        table = Table::new(&titles, rows.collect());
    }
    Ok(markdown::table(&table))
}

pub fn figure(keys: &str, folder: &Path) -> Result<String> {
    let keys: FigureKeys = parse(keys)?;
    let table = find(&folder.join(&keys.results), &keys.table)?;
    let at = column(&table, &keys.column)?;
    let lacking = |name: &str| format!("`{name}` has no figure under `{}`", keys.column);
    let Some(other) = &keys.over else {
        let text = &row(&table, &keys.row)?[at].text;
        ensure!(!text.is_empty(), lacking(&keys.row));
        return Ok(markdown::escape(text));
    };
    let value = |name: &str| {
        row(&table, name)?[at].value.filter(|&value| value > 0.0).with_context(|| lacking(name))
    };
    Ok(times(value(&keys.row)? / value(other)?))
}

fn parse<Keys: DeserializeOwned>(keys: &str) -> Result<Keys> {
    Ok(Keys::deserialize(toml::de::ValueDeserializer::parse(&format!("{{ {keys} }}"))?)?)
}

fn find(results: &Path, start: &str) -> Result<Table> {
    let mut tables = sources::tables(results)?;
    let Some(found) = tables.iter().position(|(heading, _)| heading.starts_with(start)) else {
        let headings: Vec<&str> = tables.iter().map(|(heading, _)| heading.as_str()).collect();
        bail!(suggest::unknown("table", start, &headings));
    };
    Ok(tables.swap_remove(found).1)
}

fn row<'a>(table: &'a Table, name: &str) -> Result<&'a [Cell]> {
    let names = table.rows.iter().map(|row| row.first().map_or("", |cell| &cell.text));
    Ok(&table.rows[place("row", name, names.collect())?])
}

fn column(table: &Table, title: &str) -> Result<usize> {
    place("column", title, table.columns.iter().map(|column| column.title.as_str()).collect())
}

fn place(kind: &str, wanted: &str, names: Vec<&str>) -> Result<usize> {
    let place = names.iter().position(|&name| name == wanted);
    place.with_context(|| suggest::unknown(kind, wanted, &names))
}
