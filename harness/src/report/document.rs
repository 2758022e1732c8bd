//! What a report says, apart from its format. Every string here is plain text, which each format
//! escapes in its own way.

use serde::Serialize;

use super::chart::{Bars, Plot};

#[derive(Debug, Default, Serialize)]
pub struct Document {
    pub title: String,
    /// One line under the title.
    pub lead: String,
    /// Other pages in the same folder.
    pub links: Vec<Link>,
    pub sections: Vec<Section>,
}

#[derive(Debug, Serialize)]
pub struct Link {
    pub text: String,
    /// A file, relative to the page.
    pub path: String,
}

#[derive(Debug, Serialize)]
pub struct Section {
    /// Empty for what a report opens with.
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), blocks }
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "body", rename_all = "lowercase")]
pub enum Block {
    /// What the report found, in a sentence or two.
    Answer(String),
    Text(String),
    /// Something that the reader must not miss.
    Warning(String),
    /// Remarks on the block above.
    Notes(Vec<String>),
    Code(String),
    Table(Table),
    Links(Vec<Link>),
    /// A titled part, which a page can fold.
    Group {
        title: String,
        open: bool,
        blocks: Vec<Block>,
    },
    /// What the terminal has no room for.
    Detail(Vec<Block>),
    /// Side by side, on a page only.
    Bars(Vec<Bars>),
    /// Side by side, on a page only.
    Plots(Vec<Plot>),
    Flamegraph(Link),
}

impl Block {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn folded(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self::Group { title: title.into(), open: false, blocks }
    }
}

#[derive(Debug, Serialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Debug, Serialize)]
pub struct Column {
    pub title: String,
    /// Aligned to the right, and sorted by value.
    pub numeric: bool,
}

impl Table {
    /// A column that holds any number is numeric. One that holds nothing at all is left out.
    pub fn new(titles: &[impl AsRef<str>], mut rows: Vec<Vec<Cell>>) -> Self {
        let mut columns = Vec::new();
        for title in titles {
            let index = columns.len();
            if rows.iter().all(|row| row[index].text.is_empty()) {
                rows.iter_mut().for_each(|row| drop(row.remove(index)));
            } else {
                let numeric = rows.iter().any(|row| row[index].value.is_some());
                columns.push(Column { title: title.as_ref().to_owned(), numeric });
            }
        }
        Self { columns, rows }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// What the cell sorts by. Cells without one stay last in a numeric column.
    pub value: Option<f64>,
    pub tone: Tone,
}

/// A colour that repeats what the text says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Doubt,
    Bad,
    Muted,
    /// A name from a program.
    Code,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    /// Empty if there is no value.
    pub fn number(value: impl Into<Option<f64>>, show: impl Fn(f64) -> String) -> Self {
        let value = value.into();
        Self { text: value.map(show).unwrap_or_default(), value, ..Self::default() }
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

/// A path as a relative URL, in which no name can act as a scheme, query or markup.
pub fn url(path: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}
