//! One subject on two commits, with all that has been seen of it.

use std::collections::BTreeSet;

use super::counting::{Counter, FunctionChange, Method};
use super::git::Commit;
use super::metric::Metric;
use super::pairs::Pairs;
use super::records::Case;
use crate::corpus::Corpus;
use crate::process::Failure;
use crate::store::{Counts, Workload};
use crate::tools::{Site, Tool};

/// One tool, corpus and workload.
pub struct Subject {
    pub tool: Tool,
    pub corpus: Corpus,
    pub workload: Workload,
}

impl Subject {
    pub fn case(&self) -> Case {
        Case {
            tool: self.tool.name.clone(),
            corpus: self.corpus.info.name.clone(),
            workload: self.workload,
            corpus_hash: self.corpus.info.hash.clone(),
        }
    }
}

/// Each array holds the base, then the head.
pub struct Trial<'a> {
    pub subject: &'a Subject,
    pub commits: [Commit; 2],
    pub sites: [Site; 2],
    pub pairs: Pairs,
    pub counts: [Counts; 2],
    /// One failure ends the trial and voids its samples.
    pub failures: [Option<Failure>; 2],
    /// How instructions are counted, if they were asked for.
    pub method: Option<Method>,
    /// From the latest pair of runs under valgrind.
    pub functions: Option<Vec<FunctionChange>>,
    /// Why valgrind gave no count. That is never held against the tool.
    pub uncounted: Option<String>,
}

impl Trial<'_> {
    pub fn has_failed(&self) -> bool {
        self.failures.iter().any(Option::is_some)
    }

    /// Whether the measure comes from runs of its own.
    pub fn needs_valgrind_for(&self, metric: Metric) -> bool {
        let counter = self.method.as_ref().map(|method| method.counter);
        metric == Metric::Instructions && counter == Some(Counter::Valgrind)
    }

    /// Whether more pairs would tell more about the measure.
    pub fn can_measure(&self, metric: Metric) -> bool {
        let uncounted =
            metric == Metric::Instructions && (self.method.is_none() || self.uncounted.is_some());
        !self.has_failed() && !uncounted && !self.pairs.lack(metric)
    }

    /// Failures, and counts that differ.
    pub fn behaviour(&self) -> Vec<String> {
        const CHANGED: &str = "change of behaviour";
        match &self.failures {
            [Some(base), Some(head)] if base.cause == head.cause => {
                vec![format!("both sides fail ({head})")]
            }
            [Some(base), Some(head)] => {
                vec![format!("{CHANGED}: the base fails ({base}), the head otherwise ({head})")]
            }
            [Some(base), None] => vec![format!("{CHANGED}: only the base fails ({base})")],
            [None, Some(head)] => vec![format!("{CHANGED}: only the head fails ({head})")],
            [None, None] => {
                let names: BTreeSet<_> = self.counts.iter().flat_map(Counts::keys).collect();
                let changed = names.into_iter().filter_map(|name| {
                    let [base, head] = (self.counts.each_ref())
                        .map(|counts| counts.get(name).map_or("none".to_owned(), u64::to_string));
                    (base != head).then(|| format!("{CHANGED}: {name} went from {base} to {head}"))
                });
                changed.collect()
            }
        }
    }
}
