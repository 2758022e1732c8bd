//! Records arranged in series: one measure of one case, in the order of the commits.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::records::{CaseResult, InstructionCount, Measured, Record};
use super::steps::{self, Noise};
use crate::regress::build::Commit;
use crate::regress::judge::{Case, Counter, Metric};
use crate::statistics::Ratio;
use crate::store::Machine;

/// The results of one case on one machine beside one reference, and the gaps among them.
pub struct Track<'a> {
    pub machine: &'a Machine,
    pub case: &'a Case,
    /// `None` if there are only gaps.
    pub reference: Option<&'a str>,
    pub rows: Vec<CommitRow<'a>>,
    pub series: Vec<Series<'a>>,
}

/// A commit's latest result.
#[derive(Clone, Copy)]
pub struct CommitRow<'a> {
    pub record: &'a Record,
    pub entry: &'a CaseResult,
}

pub struct Series<'a> {
    pub metric: Metric,
    /// Of a series of instructions, any one count: all were taken alike.
    pub counted: Option<&'a InstructionCount>,
    pub points: Vec<SeriesPoint<'a>>,
}

#[derive(Clone, Copy)]
pub struct SeriesPoint<'a> {
    /// Its index among the track's rows.
    pub at: usize,
    pub record: &'a Record,
    pub pairs: usize,
    /// As it was measured on the day.
    pub value: f64,
    /// Against the reference.
    pub ratio: Ratio,
}

pub struct Step<'a> {
    pub metric: Metric,
    /// The index of `after` among the track's rows.
    pub at: usize,
    /// The last commit measured on the old level.
    pub before: &'a Record,
    pub after: &'a Record,
    /// The new level over the old.
    pub ratio: f64,
    /// Where its causes belong, within the reports folder.
    pub profiles: String,
}

impl<'a> CommitRow<'a> {
    pub fn commit(&self) -> &'a Commit {
        &self.record.commit
    }

    pub fn measured(&self) -> Option<&'a Measured> {
        self.entry.outcome.measured()
    }

    fn place(&self) -> (u64, &'a str) {
        (self.record.depth, &self.record.commit.hash)
    }

    fn reference(&self) -> Option<&'a str> {
        Some(&self.measured()?.reference)
    }

    /// Equal for counts that form one series. valgrind shows every machine the same few CPUs, so
    /// its counts carry over; on real CPUs, libraries choose different code.
    fn count_key(&self) -> Option<impl Ord + use<'a>> {
        let InstructionCount { method, compilers, .. } = self.measured()?.instructions.as_ref()?;
        let machine = (method.counter != Counter::Valgrind).then_some(&self.record.machine.key);
        Some((&self.entry.case, self.reference(), method, compilers, machine))
    }
}

/// `records` come oldest first. Within a case, so do the references.
pub fn arrange(records: &[Record]) -> Vec<Track<'_>> {
    let (mut cases, mut counts) =
        (BTreeMap::<_, Vec<CommitRow>>::new(), BTreeMap::<_, Vec<CommitRow>>::new());
    for record in records {
        for row in record.results.iter().map(|entry| CommitRow { record, entry }) {
            cases.entry((&record.machine.key, &row.entry.case)).or_default().push(row);
            if let Some(key) = row.count_key() {
                counts.entry(key).or_default().push(row);
            }
        }
    }
    let mut tracks = Vec::new();
    for results in cases.values() {
        let current = latest(results.iter().copied());
        let mut references = Vec::new();
        for reference in results.iter().filter_map(CommitRow::reference).map(Some) {
            if !references.contains(&reference)
                && current.iter().any(|r| r.reference() == reference)
            {
                references.push(reference);
            }
        }
        references.extend(references.is_empty().then_some(None));
        for reference in references {
            let belongs =
                |row: &&CommitRow| row.reference().is_none() || row.reference() == reference;
            // A series of counts is shown once: with the machine that added to it last.
            let is_here = |counts: &&Vec<CommitRow>| {
                let Some(last) = counts.last() else { return false };
                results.iter().any(|row| std::ptr::eq(row.entry, last.entry)) && belongs(&last)
            };
            let own: Vec<CommitRow> = results.iter().filter(belongs).copied().collect();
            let shown = current.iter().filter(belongs).copied().collect();
            let counts = counts.values().filter(is_here).collect();
            tracks.push(Track::new(reference, &own, shown, counts));
        }
    }
    tracks
}

/// The last row of each commit, in the order of the commits.
fn latest<'a>(rows: impl Iterator<Item = CommitRow<'a>>) -> Vec<CommitRow<'a>> {
    rows.map(|row| (row.place(), row)).collect::<BTreeMap<_, _>>().into_values().collect()
}

impl<'a> Track<'a> {
    /// `own` holds all that was ever recorded, and `shown` the latest of each commit.
    fn new(
        reference: Option<&'a str>,
        own: &[CommitRow<'a>],
        shown: Vec<CommitRow<'a>>,
        counts: Vec<&Vec<CommitRow<'a>>>,
    ) -> Self {
        let rows = latest(counts.iter().flat_map(|rows| rows.iter().copied()).chain(shown));
        let series = |metric: Metric, results: &[CommitRow<'a>]| {
            let has_it =
                |row: &CommitRow| row.measured().is_some_and(|m| m.reading(metric).is_some());
            let results = latest(results.iter().copied().filter(has_it));
            // A point without a stored ratio is set against the first point's level.
            let first = results.first()?.measured()?.reading(metric)?;
            let level = first.0 / first.1.map_or(1.0, |ratio| ratio.median);
            let points = results.iter().filter_map(|row| {
                let at = rows.binary_search_by_key(&row.place(), CommitRow::place).ok()?;
                let measured = rows[at].measured().and(row.measured())?;
                let (value, ratio) = measured.reading(metric)?;
                let ratio = ratio.unwrap_or(Ratio::exactly(value / level));
                Some(SeriesPoint { at, record: row.record, pairs: measured.pairs, value, ratio })
            });
            let counted = results[0].measured()?.instructions.as_ref();
            let counted = counted.filter(|_| metric == Metric::Instructions);
            Some(Series { metric, counted, points: points.collect() })
        };
        let all = Metric::RECORDED.into_iter().flat_map(|metric| match metric {
            Metric::Instructions => counts.iter().map(|rows| series(metric, rows)).collect(),
            _ => vec![series(metric, own)],
        });
        let series = all.flatten().filter(|series| !series.points.is_empty()).collect();
        Self { machine: &own[0].record.machine, case: &own[0].entry.case, reference, rows, series }
    }

    pub fn steps(&self, series: &Series<'a>, threshold: f64) -> Vec<Step<'a>> {
        let metric = series.metric;
        let ratios: Vec<Ratio> = series.points.iter().map(|point| point.ratio).collect();
        let noise = if metric == Metric::Time { Noise::OfTime } else { Noise::OfIntervals };
        let plateaus = steps::plateaus(&ratios, threshold, metric.floor() / series.level(), noise);
        let name = xxh3_64(format!("{} {}", self.machine.key, self.case).as_bytes());
        let suffix = if metric == Metric::Time { String::new() } else { format!("-{metric}") };
        let steps = plateaus.iter().zip(plateaus.iter().skip(1)).map(|(old, new)| {
            let SeriesPoint { at, record: after, .. } = series.points[new.points.start];
            let before = series.points[old.points.end - 1].record;
            let commits = format!("{}-{}", before.commit.short(), after.commit.short());
            let profiles = format!("history-profiles/{commits}-{name:016x}{suffix}");
            Step { metric, at, before, after, ratio: new.level / old.level, profiles }
        });
        steps.collect()
    }
}

impl<'a> Series<'a> {
    /// The reference's own value.
    pub fn level(&self) -> f64 {
        self.points[0].value / self.points[0].ratio.median
    }

    /// The points whose interval could hide a step of `threshold`.
    pub fn blurred(&self, threshold: f64) -> Vec<&SeriesPoint<'a>> {
        let least = |point: &SeriesPoint| threshold.max(self.metric.floor() / point.value).ln_1p();
        self.points.iter().filter(|point| point.ratio.half_width() > least(point)).collect()
    }

    /// How far neighbouring points typically lie apart, if that could hide a step of `threshold`.
    pub fn excess_scatter(&self, threshold: f64) -> Option<f64> {
        let values: Vec<f64> = self.points.iter().map(|point| point.ratio.median.ln()).collect();
        let scatter = steps::scatter(&values);
        (self.metric == Metric::Time && 2.0 * scatter > threshold.ln_1p()).then_some(scatter)
    }
}
