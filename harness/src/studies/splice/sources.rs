//! The tables that stored results hold, whichever command stored them.

use std::path::Path;

use anyhow::{Context, Result};

use crate::regress::judge::Comparison;
use crate::report::commits::by_corpus::StoredComparison;
use crate::report::content::setting;
use crate::report::document::{Block, Table};
use crate::report::stored;
use crate::store::{FILE_NAME, Results, Tables, versioned};
use crate::studies::rendering;

/// Each table with its heading. `path` is a folder, or the results file of a run.
pub fn tables(path: &Path) -> Result<Vec<(String, Table)>> {
    let machine = |run: Results| (setting::TITLE.to_owned(), setting::facts(&run));
    let held = |name| Some(path.join(name)).filter(|file| file.exists());
    let mut tables = Vec::new();
    let (comparison, printed) = (held(Comparison::FILE_NAME), held(Tables::FILE_NAME));
    if held(FILE_NAME).is_some() || comparison.is_none() && printed.is_none() {
        for section in rendering::document(&[Results::load(path)?]).sections {
            gather(&section.title, section.blocks, &mut tables);
        }
    }
    if let Some(file) = comparison {
        let comparison = versioned::load(&file, StoredComparison::parse)?;
        tables.extend(comparison.tables());
        tables.push(machine(Results { machine: Some(comparison.machine), ..Results::default() }));
    }
    if let Some(file) = printed {
        let it = versioned::load(&file, Tables::parse)?;
        tables.extend(it.tables.into_iter().map(stored::restore));
        let (started, build) = (it.started, it.build);
        tables.push(machine(Results { machine: it.machine, started, build, ..Results::default() }));
    }
    Ok(tables)
}

/// The sentences that the report of a run opens with.
pub fn answer(path: &Path) -> Result<String> {
    let sections = rendering::document(&[Results::load(path)?]).sections;
    let answer = sections.into_iter().flat_map(|it| it.blocks).find_map(|block| match block {
        Block::Answer(text) => Some(text),
        _ => None,
    });
    answer.context("the report has no answer")
}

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
