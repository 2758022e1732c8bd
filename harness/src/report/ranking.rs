//! The tools of one corpus and workload, in order of speed.

use crate::statistics::{Ratio, Summary};
use crate::store::{CorpusInfo, Results, Row, Status, Workload};

pub struct Ranking<'a> {
    pub corpus: &'a str,
    pub info: Option<&'a CorpusInfo>,
    pub workload: Workload,
    /// Fastest first.
    pub ranked: Vec<Ranked<'a>>,
    /// Rows that failed, gave a wrong answer or have no sample. Their times are never shown.
    pub unranked: Vec<&'a Row>,
}

pub struct Ranked<'a> {
    pub row: &'a Row,
    pub time: Summary,
    /// `None` if the fastest tool reported no time at all.
    pub to_fastest: Option<Ratio>,
    pub megabytes_per_second: Option<f64>,
}

impl<'a> Ranking<'a> {
    /// One for each corpus and workload, with the corpora in the order measured.
    pub fn all(results: &'a Results) -> Vec<Self> {
        let corpora = distinct(results.rows.iter().map(|row| row.corpus.as_str()));
        let mut keys = distinct(results.rows.iter().map(|row| (row.corpus.as_str(), row.workload)));
        keys.sort_by_key(|key| (corpora.iter().position(|&name| name == key.0), key.1));
        keys.into_iter().map(|(corpus, workload)| Self::of(results, corpus, workload)).collect()
    }

    fn of(results: &'a Results, corpus: &'a str, workload: Workload) -> Self {
        let info = results.corpus(corpus);
        let (mut ranked, mut unranked) = (Vec::new(), Vec::new());
        for row in results.rows.iter().filter(|r| r.corpus == corpus && r.workload == workload) {
            match Summary::of(&row.seconds()).filter(|_| row.status == Status::Ok) {
                Some(time) => {
                    let speed = info.map(|info| info.bytes as f64 / 1e6 / time.median);
                    let megabytes_per_second = speed.filter(|speed| speed.is_finite());
                    ranked.push(Ranked { row, time, to_fastest: None, megabytes_per_second });
                }
                None => unranked.push(row),
            }
        }
        ranked.sort_by(|a, b| a.time.median.total_cmp(&b.time.median));
        if let Some((first, others)) = ranked.split_first_mut() {
            first.to_fastest = Some(Ratio::unbounded(1.0));
            for entry in others {
                entry.to_fastest = entry.ratio_to(first);
            }
        }
        Self { corpus, info, workload, ranked, unranked }
    }

    pub fn entry(&self, tool: &str) -> Option<&Ranked<'a>> {
        self.ranked.iter().find(|entry| entry.row.tool == tool)
    }
}

impl Ranked<'_> {
    pub fn ratio_to(&self, other: &Self) -> Option<Ratio> {
        Ratio::of_medians(&self.row.seconds(), &other.row.seconds())
    }
}

/// Each item once, in the order first seen.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
