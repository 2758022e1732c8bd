//! Figures drawn from stored samples: medians, curves over size, and projections.

use super::{CorpusInfo, Generated, Results, Row, Sample, Status, Workload};
use crate::stats;

/// Reads one figure from a sample, if the tool reported it.
pub type Figure = fn(&Sample) -> Option<f64>;

pub const SECONDS: Figure = |sample| Some(sample.seconds);
pub const WALL: Figure = |sample| Some(sample.wall_seconds);
pub const MEMORY: Figure = |sample| Some(sample.peak_rss_bytes as f64);
pub const STARTUP: Figure = |sample| sample.startup_seconds;
pub const TEARDOWN: Figure = |sample| sample.teardown_seconds;
pub const CPU: Figure = |sample| sample.cpu_seconds;
pub const PAGE_FAULTS: Figure = |sample| Some(sample.page_faults? as f64);
pub const ALLOCATIONS: Figure = |sample| Some(sample.allocations? as f64);

impl Row {
    /// A row that is not `ok` has none.
    pub fn median(&self, figure: impl Fn(&Sample) -> Option<f64>) -> Option<f64> {
        let values: Vec<f64> = self.samples.iter().filter_map(figure).collect();
        stats::median(&values).filter(|_| self.status == Status::Ok)
    }

    pub fn hit_a_limit(&self) -> bool {
        matches!(self.status, Status::Timeout | Status::MemoryLimit)
    }
}

impl CorpusInfo {
    /// Whether both were generated alike, apart from their size.
    pub fn is_shaped_like(&self, other: &Self) -> bool {
        let shape = |corpus: &Self| Some(Generated { size: None, ..corpus.generated.clone()? });
        self.generated.is_some() && shape(self) == shape(other)
    }
}

/// One tool and workload, over the corpora of one shape.
#[derive(Clone, Copy)]
pub struct Curve<'a> {
    pub results: &'a Results,
    pub tool: &'a str,
    pub workload: Workload,
    pub shape: &'a CorpusInfo,
}

impl Curve<'_> {
    /// The measured `(bytes, median)`, smallest first.
    pub fn points(&self, figure: Figure) -> Vec<(f64, f64)> {
        let alike = self.results.corpora.iter().filter(|corpus| corpus.is_shaped_like(self.shape));
        let point = |corpus: &CorpusInfo| {
            let row = self.results.row(self.tool, &corpus.name, self.workload)?;
            Some((corpus.bytes as f64, row.median(figure)?))
        };
        let mut points: Vec<_> = alike.filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points
    }

    /// The figure at `bytes`, projected from the smaller corpora.
    pub fn project(&self, figure: Figure, bytes: u64) -> Option<f64> {
        let mut points = self.points(figure);
        points.retain(|point| point.0 < bytes as f64);
        stats::project(&points, bytes as f64)
    }
}

impl Results {
    pub fn row(&self, tool: &str, corpus: &str, workload: Workload) -> Option<&Row> {
        self.rows.iter().find(|row| row.key() == (tool, corpus, workload))
    }

    /// What `tool` would need for a generated corpus.
    pub fn projection(
        &self,
        tool: &str,
        corpus: &CorpusInfo,
        workload: Workload,
        figure: Figure,
    ) -> Option<f64> {
        let original = self.original_of(corpus);
        let measured = original.and_then(|it| self.row(tool, &it.name, workload)?.median(figure));
        let shape = original.unwrap_or(corpus);
        measured
            .or_else(|| Curve { results: self, tool, workload, shape }.project(figure, shape.bytes))
    }

    /// The design of which `corpus` is a second layout. Having no curve of its own, it is expected
    /// to cost what that does.
    pub fn original_of(&self, corpus: &CorpusInfo) -> Option<&CorpusInfo> {
        let parts = self.study.reproduction.as_ref().filter(|parts| parts.relaid == corpus.name)?;
        self.corpus(&parts.full)
    }
}
