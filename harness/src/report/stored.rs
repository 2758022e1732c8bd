//! A table as `tables.json` holds it, and back.

use super::document::{Cell, Table};
use crate::store::{StoredCell, StoredTable, without_folders};

pub fn store(title: &str, table: &Table) -> StoredTable {
    let cell = |cell: &Cell| StoredCell { text: without_folders(&cell.text), value: cell.value };
    StoredTable {
        title: title.to_owned(),
        columns: table.columns.iter().map(|column| column.title.clone()).collect(),
        rows: table.rows.iter().map(|row| row.iter().map(cell).collect()).collect(),
    }
}

pub fn restore(stored: StoredTable) -> (String, Table) {
    let cell = |StoredCell { text, value }| Cell { text, value, ..Cell::default() };
    let rows = stored.rows.into_iter().map(|row| row.into_iter().map(cell).collect());
    (stored.title, Table::new(&stored.columns, rows.collect()))
}
