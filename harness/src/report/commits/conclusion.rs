//! The last line of a comparison: what was judged, what was not, and why.

use crate::regress::judge::{Change, ComparedCase, Comparison, Metric, Ruling, threshold_text};
use crate::store::Status;

pub fn conclusion(comparison: &Comparison) -> String {
    let results = &comparison.results;
    let mut sentences = Vec::new();
    let regressions = grouped(results, regressions);
    if !regressions.is_empty() {
        let count = results.iter().filter(|result| result.regression).count();
        sentences.push(format!("Regression in {count} of {} cases: {regressions}.", results.len()));
    }
    let open = grouped(results, |result| {
        let open = result.open.iter();
        joined(open.map(|open| (open.metric, open.why.clone())))
            .map(|(what, why)| (what, format!(", since {why}")))
            .collect()
    });
    if sentences.is_empty() && !comparison.has_any_answer() {
        sentences.push("Nothing that was asked for could be measured.".into());
    }
    if !open.is_empty() {
        sentences.push(format!("Not judged: {open}."));
    }
    let is_clean = sentences.is_empty();
    let only =
        |text: &str, applies: bool| Vec::from_iter(applies.then(|| (String::new(), text.into())));
    let fixed = grouped(results, |result| {
        only(
            ", where the base fails and the head does not",
            matches!(result.verdict, Ruling::Fixed(..)),
        )
    });
    if !fixed.is_empty() {
        sentences.push(format!("Verdict fixed: {fixed}."));
    }
    let passed = grouped(results, passes);
    match (passed.is_empty(), is_clean) {
        (true, _) => {}
        (false, true) => sentences.push(format!("No regression was found. Judged: {passed}.")),
        (false, false) => sentences.push(format!("Judged and passed: {passed}.")),
    }
    let unverified = grouped(results, |result| {
        only("", result.unverified && result.open.iter().all(|open| open.metric.is_some()))
    });
    if !unverified.is_empty() {
        sentences.push(format!("The answer is unverified for {unverified}: it has no `check` or `counts` that could judge it."));
    }
    sentences.join(" ")
}

/// The words that stand before and after the names of the cases to which they apply.
type Phrase = (String, String);

fn regressions(result: &ComparedCase) -> Vec<Phrase> {
    let broken = match result.status[1] {
        _ if !result.regression => return Vec::new(),
        Status::Ok => None,
        Status::Wrong => Some("the head gives a wrong answer".to_owned()),
        status => Some(format!("the head fails ({status})")),
    };
    let grown = result.changes.iter().filter(|change| change.is_regression()).map(|change| {
        let growing = result.growth.iter().flat_map(|growth| growth.growing.first());
        let place: String = growing.map(|it| format!(" (in {})", it.function)).collect();
        let threshold = threshold_text(change.threshold);
        format!("{} grew by more than {threshold}{place}", change.metric.noun())
    });
    broken.into_iter().chain(grown).map(|what| (what, String::new())).collect()
}

fn passes(result: &ComparedCase) -> Vec<Phrase> {
    let is_void = result.open.iter().any(|open| open.metric.is_none());
    let passed = result.changes.iter().filter(|c| c.regression == Some(false) && !is_void);
    let limit = |change: &Change| match change.under_floor {
        true => format!("the floor of {}", change.metric.show()(change.metric.floor())),
        false => threshold_text(change.threshold),
    };
    let phrases = joined(passed.map(|change| (Some(change.metric), limit(change))));
    phrases
        .map(|(what, limit)| (format!("{what} grew by no more than {limit}"), String::new()))
        .collect()
}

/// Joins the measures of which the same is said.
fn joined(
    said: impl Iterator<Item = (Option<Metric>, String)>,
) -> impl Iterator<Item = (String, String)> {
    let name = |metric: Option<Metric>| metric.map(Metric::noun).unwrap_or_default();
    group(said.map(move |(metric, text)| (text, name(metric))))
        .map(|(text, names)| (list(&names), text))
}

/// Each phrase once, with its cases.
fn grouped(results: &[ComparedCase], phrases: impl Fn(&ComparedCase) -> Vec<Phrase>) -> String {
    const NAMED: usize = 2;
    let said = results.iter().flat_map(|result| {
        phrases(result).into_iter().map(|phrase| (phrase, result.case.to_string()))
    });
    let clauses = group(said).map(|((before, after), cases)| {
        let cases = match (cases.len(), results.len()) {
            (count, total) if count == total && total > 1 => format!("all {total} cases"),
            (..=NAMED, _) => list(&cases),
            (count, total) => format!("{count} of {total} cases"),
        };
        let before = if before.is_empty() { before } else { before + " for " };
        format!("{before}{cases}{after}")
    });
    clauses.collect::<Vec<_>>().join("; ")
}

/// In the order in which the keys first appear.
fn group<K: PartialEq>(
    items: impl Iterator<Item = (K, String)>,
) -> impl Iterator<Item = (K, Vec<String>)> {
    let mut groups: Vec<(K, Vec<String>)> = Vec::new();
    for (key, value) in items {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups.into_iter()
}

fn list(names: &[String]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}
