//! The published figures.

use std::sync::LazyLock;

use serde::Deserialize;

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
    /// Fastest reader first.
    #[serde(rename = "tool")]
    pub tools: Vec<PublishedTool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedTool {
    pub name: String,
    pub counterpart: String,
    pub read: f64,
    pub write: Option<f64>,
    pub write_at_least: Option<f64>,
    pub exit_at_least: Option<f64>,
    pub relaid_run: Option<f64>,
}

impl Published {
    pub fn read(&self, counterpart: &str) -> Option<f64> {
        Some(self.tools.iter().find(|tool| tool.counterpart == counterpart)?.read)
    }
}
