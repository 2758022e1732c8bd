//! The report of a run: the sections that every run has, and those of its studies.

use std::path::Path;
use std::slice;

use anyhow::Result;

use super::{forecast, reproduce, sweep};
use crate::report::content::{coverage, profiles, setting, speed};
use crate::report::document::{Block, Document, Link, Section};
use crate::report::ranking::Ranking;
use crate::report::{csv, html, markdown, table};
use crate::store::{FILE_NAME, Results};
use crate::support::output;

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
        Format::Table => Ok(table::render(&document(machines))),
        Format::Markdown => Ok(markdown::render(&document(machines))),
        Format::Csv => csv::render(machines),
        Format::Html => html::render(&document(machines)),
    }
}

/// What a command prints when it has measured.
pub fn terminal(results: &Results) -> String {
    table::render(&document(slice::from_ref(results)))
}

/// Writes `report.md` and `index.html` into `folder`, to which profiles' paths are relative.
pub fn write(machines: &[Results], folder: &Path) -> Result<()> {
    let mut document = document(machines);
    let neighbours = [("History", "history.html"), ("Raw samples", FILE_NAME)];
    for (text, path) in neighbours.into_iter().filter(|(_, path)| folder.join(path).exists()) {
        document.links.push(Link { text: text.to_owned(), path: path.to_owned() });
    }
    output::write(&folder.join("report.md"), markdown::render(&document))?;
    output::write(&folder.join("index.html"), html::render(&document)?)
}

pub(super) fn document(machines: &[Results]) -> Document {
    let mut document = Document { title: "Netlist readers compared".into(), ..Document::default() };
    if let [results] = machines {
        document.lead = setting::lead(results);
        document.sections = sections(results);
        return document;
    }
    document.lead = format!("{} machines, whose times are kept apart.", machines.len());
    for (index, results) in machines.iter().enumerate() {
        let mut sections = sections(results);
        sections[0].blocks.insert(0, Block::Text(setting::lead(results)));
        for section in &mut sections {
            section.title = format!("Machine {}: {}", index + 1, section.title);
        }
        document.sections.extend(sections);
    }
    document
}

fn sections(results: &Results) -> Vec<Section> {
    let results = &forecast::with_current_causes(results);
    let mut rankings = Ranking::all(results);
    rankings.retain(|ranking| !results.study.sweep.iter().any(|name| name == ranking.corpus));
    let (mut sections, mut speeds) = (Vec::new(), speed::blocks(results, &rankings));
    if let Some(parts) = &results.study.reproduction {
        sections.extend(reproduce::sections(results, parts));
        speeds = vec![Block::Detail(speeds)];
    }
    if results.study.untimed {
        speeds.clear();
    }
    sections.extend([
        Section::new("Results", speeds),
        Section::new("Scaling", sweep::blocks(results)),
        Section::new("What each reader accepts", coverage::blocks(results, &rankings)),
        Section::new("Profiles", profiles::blocks(results)),
        Section::new(setting::TITLE, setting::blocks(results)),
    ]);
    sections.retain(|section| !section.blocks.is_empty());
    sections[0].blocks.splice(..0, setting::warnings(results));
    sections
}
