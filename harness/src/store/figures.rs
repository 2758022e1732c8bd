//! Figures drawn from stored samples: medians, curves over size, and projections.

use super::{CorpusInfo, Generated, Results, Row, Sample, Status, Workload};
use crate::statistics;

/// Reads one figure from a sample, if the tool reported it.
pub type Figure = fn(&Sample) -> Option<f64>;

pub const SECONDS: Figure = |sample| Some(sample.ranked_seconds());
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
        statistics::median(&values).filter(|_| self.status == Status::Ok)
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

impl<'a> Curve<'a> {
    pub fn row(&self, corpus: &CorpusInfo) -> Option<&'a Row> {
        self.results.row(self.tool, &corpus.name, self.workload)
    }

    /// Whether a limit stopped the run, or kept it from being started.
    pub fn is_limited(&self, corpus: &CorpusInfo) -> bool {
        let skipped = self.results.study.skipped(self.tool, &corpus.name, self.workload);
        self.row(corpus).map_or(skipped.is_some(), |row| row.status.is_a_limit())
    }

    /// The measured `(bytes, median)`, smallest first.
    pub fn points(&self, figure: Figure) -> Vec<(f64, f64)> {
        let alike = self.results.corpora.iter().filter(|corpus| corpus.is_shaped_like(self.shape));
        let point = |it: &CorpusInfo| Some((it.bytes as f64, self.row(it)?.median(figure)?));
        let mut points: Vec<_> = alike.filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points
    }

    /// The figure at `bytes`, projected from the smaller corpora.
    pub fn project(&self, figure: Figure, bytes: u64) -> Option<f64> {
        let mut points = self.points(figure);
        points.retain(|point| point.0 < bytes as f64);
        statistics::project(&points, bytes as f64)
    }
}

/// A figure in yosys's layout over that of the same design in Design Compiler's.
pub struct LayoutCost {
    /// The design's size in Design Compiler's layout.
    pub bytes: u64,
    pub ratio: f64,
}

impl Results {
    pub fn row(&self, tool: &str, corpus: &str, workload: Workload) -> Option<&Row> {
        self.rows.iter().find(|row| row.key() == (tool, corpus, workload))
    }

    /// `None` unless there is such a row, and it is `ok`.
    pub fn median(
        &self,
        tool: &str,
        corpus: &str,
        workload: Workload,
        figure: Figure,
    ) -> Option<f64> {
        self.row(tool, corpus, workload)?.median(figure)
    }

    /// On the largest design that `tool` finished in both layouts.
    pub fn layout_cost(
        &self,
        tool: &str,
        workload: Workload,
        figure: Figure,
    ) -> Option<LayoutCost> {
        let in_style = |style: &'static str| {
            let has_style =
                move |c: &&CorpusInfo| c.generated.as_ref().is_some_and(|g| g.style == style);
            let corpora = self.corpora.iter().filter(has_style);
            corpora.filter_map(|c| Some((c, self.median(tool, &c.name, workload, figure)?)))
        };
        let costs = in_style("dc").filter(|it| it.1 > 0.0).filter_map(|(corpus, value)| {
            let (_, relaid) = in_style("yosys").find(|(other, _)| other.counts == corpus.counts)?;
            Some(LayoutCost { bytes: corpus.bytes, ratio: relaid / value })
        });
        costs.max_by_key(|cost| cost.bytes)
    }
}
