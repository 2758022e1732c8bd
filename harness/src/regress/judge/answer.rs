//! The gate's second rule: the head is checked at least as far as the base, and its answer is right.

use super::objection::{Evidence, Objection};
use super::trial::{BASE, HEAD, Trial};

/// The head passed every check that the base did. For some tools those are none.
pub struct RightAnswer(());

pub fn right_answer(trial: &Trial) -> Evidence<RightAnswer> {
    let not_shown = |why: &str| Err(Objection::NotShown(why.into()));
    let (base, head) = (&trial.checks[BASE], &trial.checks[HEAD]);
    match &trial.failures {
        // An outside tool that never worked is no regression.
        [Some(_), Some(_)] if !trial.subject.tool.is_ours() => not_shown("both sides fail"),
        [_, Some(failure)] => Err(Objection::Wrong(failure.cause.clone())),
        _ if head.failure.is_some() => not_shown("the head's check fails"),
        [Some(_), None] if !trial.pairs.samples.is_empty() => {
            not_shown("the base fails in some runs only")
        }
        [Some(_), None] if trial.uncounted.is_some() => {
            not_shown("the base fails, and the head could not be counted")
        }
        [Some(_), None] => Ok(RightAnswer(())),
        _ if !head.covers(base) => not_shown("the head is not checked as far as the base"),
        _ if !trial.changed_counts().is_empty() => not_shown("the sides report different counts"),
        [None, None] => Ok(RightAnswer(())),
    }
}
