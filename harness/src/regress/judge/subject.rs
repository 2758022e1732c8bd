//! What two commits are compared on.

use anyhow::Result;
use gatebench_corpora::{Size, Spec, Style};
use serde::{Deserialize, Serialize};

use crate::corpus::Corpus;
use crate::measure::Task;
use crate::store::Workload;
use crate::tools::{Site, Tool};

/// What is measured.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Case {
    pub tool: String,
    pub corpus: String,
    pub workload: Workload,
    /// Of the corpus's text. Other text under the same name is another case.
    pub corpus_hash: String,
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on {} ({})", self.tool, self.corpus, self.workload)
    }
}

/// One tool, corpus and workload.
pub struct Benchmark {
    pub tool: Tool,
    pub corpus: Corpus,
    pub workload: Workload,
    /// With one, growth alone is judged, and the corpus serves only to check the answer.
    pub sizes: Option<SizeSeries>,
}

impl Benchmark {
    pub fn task(&self, site: Site) -> Task<'_> {
        Task { tool: &self.tool, corpus: &self.corpus, workload: self.workload, site }
    }

    pub fn case(&self) -> Case {
        Case {
            tool: self.tool.name.clone(),
            corpus: self.corpus.info.name.clone(),
            workload: self.workload,
            corpus_hash: self.corpus.info.hash.clone(),
        }
    }
}

/// Generated netlists of one shape, each twice as large as the one before.
#[derive(Clone, Copy)]
pub struct SizeSeries {
    flat: bool,
    /// The size whose cost they are to tell.
    pub target_bytes: u64,
}

impl SizeSeries {
    /// Below this, the smallest netlists would hold too few instances.
    pub const LEAST_TARGET_BYTES: u64 = 400_000;
    const LARGEST_BYTES: u64 = 3_200_000;
    /// Small modules, so that a cost which grows with their number shows at small sizes.
    const MODULE_INSTANCES: u64 = 200;

    pub fn of_each_shape(target_bytes: u64) -> [Self; 2] {
        [true, false].map(|flat| Self { flat, target_bytes })
    }

    /// Four doublings lead from here to the largest.
    pub fn first_bytes(self) -> u64 {
        self.target_bytes.min(Self::LARGEST_BYTES) / 16
    }

    pub fn corpus(self, bytes: u64) -> Result<Corpus> {
        let mut spec = Spec::new(Style::Dc, Size::Bytes(bytes));
        (spec.flat, spec.module_instances) = (self.flat, Self::MODULE_INSTANCES);
        Corpus::generated(if self.flat { "generated-flat" } else { "generated-tree" }, spec)
    }
}
