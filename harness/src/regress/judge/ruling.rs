//! What the gate makes of one case. A pass holds the evidence for each of its three rules.

use serde::{Serialize, Serializer};

use super::answer::{RightAnswer, right_answer};
use super::metric::Metric;
use super::objection::{Evidence, Objection};
use super::pairs::Change;
use super::provenance::OwnCode;
use super::trial::{BASE, Trial};

pub enum Ruling {
    Pass(OwnCode, RightAnswer, WithinThresholds),
    /// The base is broken, so there is nothing to measure the head against.
    Fixed(OwnCode, RightAnswer),
    /// A measure grew past its threshold, or the head is broken.
    Regression,
    NotJudged,
}

/// The third rule: every measure was judged, and none grew past its threshold.
pub struct WithinThresholds(());

/// What was asked and has no answer.
#[derive(Serialize)]
pub struct Open {
    /// `None` for the whole case.
    pub metric: Option<Metric>,
    pub why: String,
}

impl Ruling {
    pub fn of(
        trial: &Trial,
        own_code: Evidence<OwnCode>,
        asked: &[Metric],
        changes: &[Change],
    ) -> (Self, Vec<Open>) {
        let answer = right_answer(trial);
        if matches!(answer, Err(Objection::Wrong(_))) {
            return (Self::Regression, Vec::new());
        }
        let mut open = Vec::new();
        let mut leave = |it: Objection| open.push(Open { metric: None, why: it.reason() });
        let (own_code, answer) = (own_code.map_err(&mut leave), answer.map_err(&mut leave));
        let measures = within_thresholds(trial, asked, changes).map_err(|it| open.extend(it));
        let ruling = match (own_code, answer, measures) {
            (Ok(code), Ok(answer), Ok(measures)) => Self::Pass(code, answer, measures),
            (Ok(code), Ok(answer), _) if trial.failures[BASE].is_some() => {
                Self::Fixed(code, answer)
            }
            _ if changes.iter().any(Change::is_regression) => Self::Regression,
            _ => Self::NotJudged,
        };
        (ruling, open)
    }

    pub fn passes(&self) -> bool {
        matches!(self, Self::Pass(..) | Self::Fixed(..))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass(..) => "pass",
            Self::Fixed(..) => "fixed",
            Self::Regression => "regression",
            Self::NotJudged => "not judged",
        }
    }
}

impl Serialize for Ruling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

/// Fails with the measures that are open, which may be none.
fn within_thresholds(
    trial: &Trial,
    asked: &[Metric],
    changes: &[Change],
) -> Result<WithinThresholds, Vec<Open>> {
    if trial.has_failed() {
        return Err(Vec::new());
    }
    let base_allocates = trial.pairs.samples.iter().any(|[base, _]| base.allocations.is_some());
    let has_regression = changes.iter().any(Change::is_regression);
    let metrics = Metric::judged(asked).into_iter().filter(|&metric| trial.is_for(metric));
    let open = metrics.filter_map(|metric| {
        let why = match (changes.iter().find(|change| change.metric == metric), metric) {
            (Some(Change { regression: Some(_), .. }), _) => return None,
            (Some(Change { ratio: None, .. }), _) => "the --budget allowed too few pairs",
            (Some(_), _) if has_regression && !asked.contains(&metric) => {
                "a regression ended the sampling"
            }
            (Some(_), _) => "the interval still holds the threshold; a larger --budget may decide",
            // Without two clocks of the tool's own, time is that of the whole process already.
            (None, Metric::Process) => return None,
            (None, Metric::Allocations) if !base_allocates => return None,
            (None, _) => trial.uncounted.as_deref().unwrap_or("the head does not report it"),
        };
        Some(Open { metric: Some(metric), why: why.into() })
    });
    let open: Vec<Open> = open.collect();
    if open.is_empty() && !has_regression { Ok(WithinThresholds(())) } else { Err(open) }
}
