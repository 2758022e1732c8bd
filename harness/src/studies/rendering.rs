//! The report of a run: the sections that every run has, and those of its studies.

use std::path::Path;
use std::slice;

use anyhow::Result;

use super::{forecast, reproduce, sweep};
use crate::report::content::answer::Standings;
use crate::report::content::{coverage, glossary, profiles, setting, speed};
use crate::report::document::{Block, Document, Link, Section};
use crate::report::ranking::{Ranking, distinct};
use crate::report::{csv, html, markdown, table};
use crate::store::{FILE_NAME, Results, Workload};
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
    if let [results] = machines {
        let (title, sections) = contents(results);
        return Document { title, lead: setting::lead(results), sections, ..Document::default() };
    }
    let title = format!("Netlist readers on {} machines", machines.len());
    let mut document =
        Document { title, lead: "Their times are kept apart.".into(), ..Document::default() };
    for (index, results) in machines.iter().enumerate() {
        let (_, mut sections) = contents(results);
        sections[0].title = setting::lead(results);
        for section in &mut sections {
            section.title = format!("Machine {}: {}", index + 1, section.title);
        }
        document.sections.extend(sections);
    }
    document
}

/// The title and the sections: the answer first, and the glossary last.
fn contents(results: &Results) -> (String, Vec<Section>) {
    let results = &forecast::with_current_causes(results);
    let mut rankings = Ranking::all(results);
    rankings.retain(|ranking| !results.study.sweep.iter().any(|name| name == ranking.corpus));
    let of = |workload| rankings.iter().filter(|it| it.workload == workload).collect::<Vec<_>>();
    let corpora = match distinct(rankings.iter().map(|ranking| ranking.corpus))[..] {
        ref few @ ([_] | [_, _]) => few.join(" and "),
        ref many => format!("{} corpora", many.len()),
    };
    let accepts = || {
        Section::new("What each reader accepts", coverage::blocks(results, &of(Workload::Parse)))
    };
    let speeds = || speed::blocks(results, &rankings);
    let (title, mut sections) = if let Some(parts) = &results.study.reproduction {
        let mut sections = Vec::from(reproduce::sections(results, parts, &rankings));
        sections.push(Section::new("Results", vec![Block::Detail(speeds())]));
        (format!("The published comparison, repeated on {}", parts.full), sections)
    } else if results.study.untimed {
        let opening = Section::new("", coverage::opening(results, &of(Workload::Parse)));
        (format!("What each netlist reader accepts of {corpora}"), vec![opening, accepts()])
    } else {
        let workloads = distinct(rankings.iter().map(|ranking| ranking.workload));
        let all: Vec<_> =
            workloads.into_iter().filter_map(|it| Standings::new(results, of(it))).collect();
        let mut opening =
            all.first().map_or(Vec::new(), |first| vec![first.answer(), first.picture()]);
        opening.extend(all.iter().filter_map(Standings::summary));
        let sections =
            vec![Section::new("", opening), Section::new("Results", speeds()), accepts()];
        (format!("Netlist readers compared on {corpora}"), sections)
    };
    let opening = &mut sections[0].blocks;
    if !matches!(opening.first(), Some(Block::Answer(_))) {
        opening.insert(0, Block::Answer("No tool has finished, so there is no ranking.".into()));
    }
    opening.splice(1..1, setting::warnings(results));
    sections.extend([
        Section::new("Scaling", sweep::blocks(results)),
        Section::new("Profiles", profiles::blocks(results)),
        Section::new(setting::TITLE, setting::blocks(results)),
        Section::new("Glossary", glossary::blocks(results)),
    ]);
    sections.retain(|section| !section.blocks.is_empty());
    (title, sections)
}
