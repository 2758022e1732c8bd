//! What one sample is of.

use crate::corpus::Corpus;
use crate::store::Workload;
use crate::tools::{Site, Tool};

/// One tool doing one workload on one corpus.
pub struct Task<'a> {
    pub tool: &'a Tool,
    pub corpus: &'a Corpus,
    pub workload: Workload,
    pub site: Site,
}
