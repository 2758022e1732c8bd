//! What ties rows together in a sweep or a reproduction.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Workload;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Study {
    /// The corpora that serve only as points of a curve.
    pub sweep: Vec<String>,
    pub skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduction: Option<Reproduction>,
    /// The run only asked what each tool accepts, so its times are not shown.
    #[serde(skip_serializing_if = "Not::not")]
    pub untimed: bool,
}

/// A measurement that was not started, and so has no row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub tool: String,
    pub corpus: String,
    pub workload: Workload,
    /// A clause, such as "it would pass the limit of 19 GB".
    pub cause: String,
}

impl Skipped {
    /// The key of the row that it stands for.
    pub fn key(&self) -> (&str, &str, Workload) {
        (&self.tool, &self.corpus, self.workload)
    }
}

/// The corpora of a reproduction, by their part in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reproduction {
    /// In Design Compiler's layout, at the size asked for.
    pub full: String,
    /// The same design in yosys's layout.
    pub relaid: String,
    /// A small one, at which every tool reads, writes and is checked by pins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub common: Option<String>,
    /// For each tool that the full one is too large for, the largest that is not.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reduced: BTreeMap<String, String>,
}

impl Study {
    pub fn skipped(&self, tool: &str, corpus: &str, workload: Workload) -> Option<&Skipped> {
        self.skipped.iter().find(|skipped| skipped.key() == (tool, corpus, workload))
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn mentions(&self, corpus: &str) -> bool {
        self.clone().corpus_names().any(|name| name == corpus)
    }

    /// Every mention of a corpus.
    pub fn corpus_names(&mut self) -> impl Iterator<Item = &mut String> {
        let parts = self.reproduction.iter_mut().flat_map(|parts| {
            let smaller = parts.common.iter_mut().chain(parts.reduced.values_mut());
            [&mut parts.full, &mut parts.relaid].into_iter().chain(smaller)
        });
        let skipped = self.skipped.iter_mut().map(|skipped| &mut skipped.corpus);
        self.sweep.iter_mut().chain(skipped).chain(parts)
    }
}
