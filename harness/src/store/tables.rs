//! `tables.json`: what a command measured that is no comparison of tools, as it printed it.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{BuildInfo, Machine, Results, migrate, versioned};
use crate::support::output;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Tables {
    format: u32,
    pub started: Option<String>,
    command: Option<String>,
    pub machine: Option<Machine>,
    pub build: Option<BuildInfo>,
    pub tables: Vec<StoredTable>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredTable {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<StoredCell>>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredCell {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

impl Tables {
    pub const FILE_NAME: &str = "tables.json";

    /// No tables yet, but the time, this machine, this build and this process's command line.
    pub fn begin() -> Self {
        let Results { started, command, machine, build, .. } = Results::begin();
        Self { format: FORMAT, started, command, machine, build, tables: Vec::new() }
    }

    pub fn parse(json: &str) -> Result<Self> {
        let stored: Self = versioned::parse(json, FORMAT, migrate::NONE)?;
        for StoredTable { title, columns, rows } in &stored.tables {
            let is_even = rows.iter().all(|row| row.len() == columns.len());
            ensure!(is_even, "a row of `{title}` does not have one cell for each column");
        }
        Ok(stored)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        output::write(&folder.join(Self::FILE_NAME), serde_json::to_string_pretty(self)? + "\n")
    }
}
