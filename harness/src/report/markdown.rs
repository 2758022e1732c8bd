//! A document as GitHub's Markdown.

use super::document::{Block, Document, Link, Table, url};
use crate::support::terminal::printable;

pub fn render(document: &Document) -> String {
    let mut parts = vec![format!("# {}", escape(&document.title)), escape(&document.lead)];
    for section in &document.sections {
        parts.extend((!section.title.is_empty()).then(|| format!("## {}", escape(&section.title))));
        parts.push(blocks(&section.blocks, 3));
    }
    paragraphs(parts) + "\n"
}

fn blocks(list: &[Block], level: usize) -> String {
    paragraphs(list.iter().map(|block| match block {
        Block::Answer(text) | Block::Text(text) => escape(text),
        Block::Warning(text) => format!("> {}", escape(text)),
        Block::Notes(notes) => lines(notes.iter().map(|note| format!("- {}", escape(note)))),
        Block::Code(code) => {
            let fence = "`".repeat(3 + code.matches('`').count());
            format!("{fence}text\n{}\n{fence}", lines(code.lines().map(printable)))
        }
        Block::Table(body) => table(body),
        Block::Links(links) => links.iter().map(link).collect::<Vec<_>>().join(" · "),
        Block::Group { title, blocks: inner, .. } => {
            format!("{} {}\n\n{}", "#".repeat(level), escape(title), blocks(inner, level + 1))
        }
        Block::Detail(inner) => blocks(inner, level),
        Block::Flamegraph(picture) => format!("!{}", link(picture)),
        Block::Bars(_) | Block::Plots(_) => String::new(),
    }))
}

pub fn table(table: &Table) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let titles = table.columns.iter().map(|column| escape(&column.title)).collect();
    let rule = table.columns.iter().map(|column| if column.numeric { "--:" } else { "---" });
    let body = table.rows.iter().map(|row| row.iter().map(|cell| escape(&cell.text)).collect());
    let rows = [titles, rule.map(str::to_owned).collect()].into_iter().chain(body);
    lines(rows.map(|cells: Vec<String>| format!("| {} |", cells.join(" | "))))
}

fn link(link: &Link) -> String {
    format!("[{}]({})", escape(&link.text), url(&link.path))
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Text that no renderer takes for markup, in a paragraph or in a table's cell.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            '-' | '+' if escaped.is_empty() => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
