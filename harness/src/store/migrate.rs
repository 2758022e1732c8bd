//! Bringing what an earlier release stored into today's shape, as it is read.
//!
//! No other code knows of an older shape. What a release never recorded cannot be made up, so it
//! is an `Option` in today's types: a commit's date, the ratios of memory and allocations in the
//! history, and a corpus's size in a comparison.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Updates the JSON of one kind of file, and returns whether that changed it.
pub type Migration = fn(&mut Value) -> bool;

/// For a kind of file that has only ever gained optional fields.
pub const NONE: Migration = |_| false;

pub fn parse<T: DeserializeOwned>(json: &str, migrate: Migration) -> serde_json::Result<T> {
    let mut value = serde_json::from_str(json)?;
    // Only the text can give an error its line.
    if migrate(&mut value) { serde_json::from_value(value) } else { serde_json::from_str(json) }
}

/// Before pins were checked, a row did not say how far it was.
pub fn results(results: &mut Value) -> bool {
    let rows = results.get_mut("results").and_then(Value::as_array_mut).into_iter().flatten();
    let mut changed = false;
    for row in rows.filter(|row| row.is_object() && row["checked"].is_null()) {
        let has_counts = row["status"] == "ok" && row["unverified"] != true;
        row["checked"] = json!(if has_counts { "counts" } else { "none" });
        changed = true;
    }
    changed
}

/// The first release stored the graphs of time alone as the cause of a step.
pub fn causes(causes: &mut Value) -> bool {
    let is_graphs = ["drawn", "missing"].iter().any(|key| causes.get(key).is_some());
    if is_graphs {
        *causes = json!({ "cause": causes.take() });
    }
    is_graphs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_row_is_checked_as_far_as_it_shows() {
        for (row, checked) in [
            (r#"{"status": "ok"}"#, "counts"),
            (r#"{"status": "ok", "unverified": true}"#, "none"),
            (r#"{"status": "wrong"}"#, "none"),
            (r#"{"status": "ok", "checked": "pins"}"#, "pins"),
        ] {
            let read: Value = parse(&format!(r#"{{"results": [{row}]}}"#), results).unwrap();
            assert_eq!(read["results"][0]["checked"], checked, "{row}");
        }
    }

    #[test]
    fn old_graphs_become_the_cause_of_a_change_in_time() {
        for stored in [r#"{"missing": "no perf"}"#, r#"{"cause": {"missing": "no perf"}}"#] {
            let read: Value = parse(stored, causes).unwrap();
            assert_eq!(read, json!({"cause": {"missing": "no perf"}}));
        }
    }
}
