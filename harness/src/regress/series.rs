//! Records arranged by machine and case, in the order of their commits.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::git::Commit;
use super::records::{Case, Measured, Outcome, Record};
use super::steps::plateaus;
use crate::store::Machine;

/// The results of one case on one machine beside one reference, and the gaps among them.
pub struct Series<'a> {
    pub machine: &'a Machine,
    pub case: &'a Case,
    /// `None` if there are only gaps.
    pub reference: Option<&'a str>,
    pub points: Vec<Point<'a>>,
}

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub commit: &'a Commit,
    pub outcome: &'a Outcome,
}

impl<'a> Point<'a> {
    pub fn measured(&self) -> Option<&'a Measured> {
        match self.outcome {
            Outcome::Measured(measured) => Some(measured),
            Outcome::Gap(_) => None,
        }
    }
}

pub struct Step<'a> {
    /// The index of `after` among the series' points.
    pub at: usize,
    /// The last commit measured on the old level.
    pub before: &'a Commit,
    pub after: &'a Commit,
    /// How many gaps lie between the two. Any of those commits may be the cause.
    pub gaps: usize,
    /// The new level over the old.
    pub ratio: f64,
    /// Where its flamegraphs belong, within the reports folder.
    pub profiles: String,
}

/// `records` come oldest first. Within a case, so do the references.
pub fn arrange(records: &[Record]) -> Vec<Series<'_>> {
    let mut cases = BTreeMap::<_, Vec<(&Record, Point)>>::new();
    for record in records {
        for entry in &record.results {
            let point = Point { commit: &record.commit, outcome: &entry.outcome };
            cases.entry((&record.machine.key, &entry.case)).or_default().push((record, point));
        }
    }
    let mut all = Vec::new();
    for ((_, case), results) in cases {
        let mut references = Vec::new();
        let mut latest = BTreeMap::new();
        for (record, point) in &results {
            let reference = point.measured().map(|measured| measured.reference.as_str());
            if reference.is_some() && !references.contains(&reference) {
                references.push(reference);
            }
            latest.insert((record.depth, &record.commit.hash), (reference, *point));
        }
        references.retain(|&reference| latest.values().any(|(of, _)| *of == reference));
        if references.is_empty() {
            references.push(None);
        }
        for reference in references {
            let points = latest.values().filter(|(of, _)| of.is_none() || *of == reference);
            let points = points.map(|&(_, point)| point).collect();
            all.push(Series { machine: &results[0].0.machine, case, reference, points });
        }
    }
    all
}

impl<'a> Series<'a> {
    /// Each result with its index among the points.
    pub fn measured(&self) -> Vec<(usize, &'a Measured)> {
        let points = self.points.iter().enumerate();
        points.filter_map(|(at, point)| Some((at, point.measured()?))).collect()
    }

    pub fn steps(&self, threshold: f64) -> Vec<Step<'a>> {
        let (places, ratios): (Vec<_>, Vec<_>) =
            self.measured().into_iter().map(|(at, measured)| (at, measured.ratio)).unzip();
        let name = xxh3_64(format!("{} {}", self.machine.key, self.case).as_bytes());
        let plateaus = plateaus(&ratios, threshold);
        let steps = plateaus.iter().zip(plateaus.iter().skip(1)).map(|(old, new)| {
            let (last, at) = (places[old.points.end - 1], places[new.points.start]);
            let (before, after) = (self.points[last].commit, self.points[at].commit);
            let profiles =
                format!("history-profiles/{}-{}-{name:016x}", before.short(), after.short());
            Step { at, before, after, gaps: at - last - 1, ratio: new.level / old.level, profiles }
        });
        steps.collect()
    }
}
