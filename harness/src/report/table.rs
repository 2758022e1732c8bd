//! A document as text for a terminal.

use comfy_table::{CellAlignment, ContentArrangement, LineStyle, TableStyle, presets};

use super::document::{Block, Document, Table};
use crate::support::terminal::printable;

/// Long cells wrap rather than make a table wider than this.
const WIDTH: u16 = 132;

pub fn render(document: &Document) -> String {
    let sections = document.sections.iter().filter_map(|section| {
        let title = printable(&section.title);
        let underline = "═".repeat(title.chars().count());
        let body = blocks(&section.blocks);
        let heading = if title.is_empty() { title } else { format!("{title}\n{underline}\n") };
        (!body.is_empty()).then(|| heading + &body)
    });
    sections.collect::<String>().trim_end().to_owned() + "\n"
}

fn blocks(list: &[Block]) -> String {
    let parts = list.iter().map(|block| match block {
        Block::Answer(text) | Block::Text(text) => printable(text) + "\n\n",
        Block::Code(text) => {
            text.lines().map(|line| printable(line) + "\n").collect::<String>() + "\n"
        }
        Block::Warning(text) => format!("Note: {}\n\n", printable(text)),
        Block::Notes(notes) if !notes.is_empty() => {
            notes.iter().map(|note| format!(" · {}\n", printable(note))).collect::<String>() + "\n"
        }
        Block::Table(body) if !body.rows.is_empty() => table(body) + "\n\n",
        Block::Group { title, blocks: inner, .. } => {
            format!("{}\n{}", printable(title), blocks(inner))
        }
        _ => String::new(),
    });
    parts.collect()
}

/// With a rule under the titles, and wrapped to fit.
pub fn table(table: &Table) -> String {
    filled(table)
        .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')))
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(WIDTH)
        .trim_fmt()
}

/// One line for each row however long, which suits `grep`.
pub fn plain(table: &Table) -> String {
    filled(table).load_style(presets::NOTHING).trim_fmt()
}

/// Texts and [`plain`] tables, each after an empty line.
pub fn plain_blocks(blocks: &[Block]) -> String {
    let parts = blocks.iter().filter_map(|block| match block {
        Block::Text(text) => Some(printable(text)),
        Block::Table(body) => Some(plain(body)),
        _ => None,
    });
    parts.map(|part| format!("\n{part}\n")).collect()
}

fn filled(table: &Table) -> comfy_table::Table {
    let mut text = comfy_table::Table::new();
    text.set_header(table.columns.iter().map(|column| printable(&column.title)))
        .add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(&cell.text))));
    for (column, _) in text.column_iter_mut().zip(&table.columns).filter(|pair| pair.1.numeric) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    text
}
