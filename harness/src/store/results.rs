//! One run, and its file.

use std::ops::Not;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    BuildInfo, CorpusInfo, Limits, Machine, ProfileRecord, Row, Study, ToolInfo, migrate, portable,
    versioned,
};
use crate::support::output;

/// The newest format that this version reads, and the one that it writes.
pub const FORMAT: u32 = 1;
pub const FILE_NAME: &str = "results.json";

/// One run on one machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    /// When the run began, in RFC 3339 form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<String>,
    /// The shell line that repeats the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The run was stopped before it had all its samples and profiles.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unfinished: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<Machine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildInfo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<Limits>,
    #[serde(default)]
    pub tools: Vec<ToolInfo>,
    #[serde(default)]
    pub corpora: Vec<CorpusInfo>,
    #[serde(rename = "results")]
    pub rows: Vec<Row>,
    #[serde(default)]
    pub profiles: Vec<ProfileRecord>,
    #[serde(default, skip_serializing_if = "Study::is_empty")]
    pub study: Study,
}

impl Default for Results {
    fn default() -> Self {
        Self {
            format: FORMAT,
            started: None,
            command: None,
            unfinished: false,
            machine: None,
            build: None,
            limits: None,
            tools: Vec::new(),
            corpora: Vec::new(),
            rows: Vec::new(),
            profiles: Vec::new(),
            study: Study::default(),
        }
    }
}

impl Results {
    /// No rows yet, but the time, this machine, this build and this process's command line.
    pub fn begin() -> Self {
        Self {
            started: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            command: Some(portable::command_line()),
            machine: Some(Machine::current()),
            build: Some(BuildInfo::current()),
            ..Self::default()
        }
    }

    /// Reads a results file, or the one in a folder.
    pub fn load(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { PathBuf::from(path) };
        versioned::load(&file, Self::parse)
    }

    pub fn parse(json: &str) -> Result<Self> {
        versioned::parse(json, FORMAT, migrate::results)
    }

    /// Writes `results.json` into `folder`, which is made if it is missing.
    pub fn save(&self, folder: &Path) -> Result<()> {
        output::create_folder(folder)?;
        output::write(&folder.join(FILE_NAME), serde_json::to_string_pretty(self)? + "\n")
    }

    pub fn tool(&self, name: &str) -> Option<&ToolInfo> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    pub fn corpus(&self, name: &str) -> Option<&CorpusInfo> {
        self.corpora.iter().find(|corpus| corpus.name == name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn only_the_core_of_a_row_is_required() {
        let results = Results::parse(
            r#"{"format": 1, "added_later": 0, "results": [
              {"tool": "hand", "corpus": "dc-small", "workload": "parse", "status": "ok",
               "samples": [{"seconds": 0.0051, "wall_seconds": 0.0063, "peak_rss_bytes": 5242880}]}
            ]}"#,
        )
        .unwrap();
        assert_eq!(results.rows[0].seconds(), [0.0051]);
    }

    #[test]
    fn every_field_that_a_release_stored_is_read() {
        fn assert_kept(stored: &Value, read: &Value, path: &str) {
            match stored {
                Value::Object(fields) => fields.iter().for_each(|(name, field)| {
                    assert_kept(field, &read[name], &format!("{path}.{name}"));
                }),
                Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
                    assert_kept(item, &read[index], &format!("{path}[{index}]"));
                }),
                _ => assert_eq!(read, stored, "{path}"),
            }
        }
        for json in [
            include_str!("../../tests/samples/0f3cf89/reproduce.json"),
            include_str!("../../tests/samples/eaae8c1/reproduce.json"),
            include_str!("../../tests/samples/eaae8c1/accepts.json"),
        ] {
            let read = serde_json::to_value(Results::parse(json).unwrap()).unwrap();
            assert_kept(&serde_json::from_str(json).unwrap(), &read, "");
        }
    }
}
