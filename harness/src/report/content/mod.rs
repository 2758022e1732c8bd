//! What a report says: one file for each section.

mod beside;
mod coverage;
mod findings;
mod profiles;
mod published;
mod reproduction;
mod scaling;
mod setting;
mod speed;

pub use self::profiles::hottest;
use super::document::{Block, Cell, Document, Section, Tone};
use super::ranking::{Ranking, distinct};
use crate::store::{Results, Row, Status};

pub fn document(machines: &[Results]) -> Document {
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
    let mut rankings = Ranking::all(results);
    rankings.retain(|ranking| !results.study.sweep.iter().any(|name| name == ranking.corpus));
    let (mut sections, mut speeds) = (Vec::new(), speed::blocks(results, &rankings));
    if let Some(parts) = &results.study.reproduction {
        sections.extend([
            Section::new("At full size", reproduction::blocks(results, parts)),
            Section::new("Published figures", beside::blocks(results, parts)),
            Section::new("Which findings hold", findings::blocks(results)),
        ]);
        speeds = vec![Block::Detail(speeds)];
    }
    sections.extend([
        Section::new("Results", speeds),
        Section::new("Scaling", scaling::blocks(results)),
        Section::new("Which tool read which file", coverage::blocks(&rankings)),
        Section::new("Profiles", profiles::blocks(results)),
        Section::new("Machine and versions", setting::blocks(results)),
    ]);
    sections.retain(|section| !section.blocks.is_empty());
    sections[0].blocks.splice(..0, setting::warnings(results));
    sections
}

/// In the order asked for.
fn tools(results: &Results) -> Vec<&str> {
    let described = results.tools.iter().map(|tool| tool.name.as_str());
    distinct(described.chain(results.rows.iter().map(|row| row.tool.as_str())))
}

/// A figure that was not measured.
fn projected(value: Option<f64>, show: fn(f64) -> String) -> Cell {
    Cell::number(value, |value| format!("≈ {}", show(value))).toned(Tone::Doubt)
}

fn status(row: &Row) -> Cell {
    match row.status {
        Status::Ok if row.samples.is_empty() => Cell::text("not measured").toned(Tone::Muted),
        Status::Ok if row.unverified => Cell::text("ok, unverified").toned(Tone::Doubt),
        Status::Ok => Cell::text(row.status).toned(Tone::Good),
        Status::Unavailable => Cell::text(row.status).toned(Tone::Muted),
        _ => Cell::text(row.status).toned(Tone::Bad),
    }
}
