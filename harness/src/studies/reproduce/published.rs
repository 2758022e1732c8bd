//! The published figures.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::store::Results;

pub static PUBLISHED: LazyLock<Published> = LazyLock::new(|| {
    toml::from_str(include_str!("published.toml")).expect("the embedded file is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Published {
    pub source: String,
    pub bytes: u64,
    pub lines: u64,
    pub hottest: Vec<String>,
    pub gaps: Vec<[String; 2]>,
    /// Fastest reader first.
    #[serde(rename = "tool")]
    pub tools: Vec<PublishedTool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedTool {
    pub name: String,
    pub counterparts: Vec<String>,
    pub read: f64,
    pub write: Option<f64>,
    pub write_at_least: Option<f64>,
    pub exit_at_least: Option<f64>,
    pub relaid_run: Option<f64>,
}

impl Published {
    pub fn tool(&self, counterpart: &str) -> Option<&PublishedTool> {
        self.tools.iter().find(|tool| tool.counterparts.iter().any(|name| name == counterpart))
    }
}

impl PublishedTool {
    /// Its first counterpart, whether that ran or not, and any other version that was in the run.
    pub fn counterparts_in(&self, results: &Results) -> Vec<&str> {
        let others = self.counterparts[1..].iter().filter(|name| results.tool(name).is_some());
        self.counterparts[..1].iter().chain(others).map(String::as_str).collect()
    }

    /// A counterpart's name, with its version if the published tool has several.
    pub fn label(&self, counterpart: &str, results: &Results) -> String {
        let version = results.tool(counterpart).and_then(|tool| tool.version.as_deref());
        match version.filter(|_| self.counterparts.len() > 1) {
            Some(version) => version.split(" (").next().unwrap_or(version).to_owned(),
            None => counterpart.to_owned(),
        }
    }
}
