//! Results and history that releases stored still open whole.
//!
//! The samples in the folder of each commit are from its `reports/`, cut to a few rows.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::support::{Exits, Folder, Output, stdout};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");

fn copy_sample(sample: &str, folder: &Folder, name: &str) -> Value {
    let json = fs::read_to_string(format!("{SAMPLES}/{sample}")).unwrap();
    folder.write(name, &json);
    serde_json::from_str(&json).unwrap()
}

fn csv_rows(folder: &Folder, args: &str) -> Vec<HashMap<String, String>> {
    let csv = stdout(&folder.command(args).exits(0));
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn every_stored_row_is_reported() {
    for sample in [
        "0f3cf89/reproduce.json",
        "eaae8c1/reproduce.json",
        "eaae8c1/accepts.json",
        "results-format-1.json",
    ] {
        let folder = Folder::new();
        let stored = copy_sample(sample, &folder, "results.json");
        let reported = csv_rows(&folder, "report results.json --format csv");
        for row in stored["results"].as_array().unwrap() {
            let names = ["tool", "corpus", "workload", "status"];
            let line = reported.iter().find(|line| names.iter().all(|&n| row[n] == line[n]));
            let line = line.unwrap_or_else(|| panic!("{sample} loses {row}"));
            let samples = row["samples"].as_array().map_or(&[][..], Vec::as_slice);
            assert_eq!(line["samples"], samples.len().to_string(), "{row}");
            if let [only] = samples {
                assert_eq!(line["median_seconds"].parse().ok(), only["seconds"].as_f64(), "{row}");
            }
        }
        for format in ["table", "markdown", "html"] {
            let mut report = folder.command(&format!("report results.json --format {format}"));
            let report = stdout(&report.exits(0));
            assert!(reported.iter().all(|line| report.contains(&line["tool"])), "{sample}");
        }
    }
}

#[test]
fn a_newer_format_is_refused() {
    let folder = Folder::new();
    folder.write("newer/results.json", r#"{"format": 2, "results": 7}"#);
    folder.command("report newer").exits(1).tells("format 2");
}

#[test]
fn every_stored_measure_is_in_the_history() {
    // The first is as 0f3cf89 wrote records: without instructions, and with one ratio.
    for (sample, measures) in [("history-format-1.json", 3), ("eaae8c1/history.json", 4)] {
        let folder = Folder::new();
        let record = copy_sample(sample, &folder, "reports/history/machine/record.json");
        let measured = &record["results"][0]["measured"];
        let exported = csv_rows(&folder, "history --export csv");
        assert_eq!(exported.len(), measures, "{sample}");
        for line in exported {
            let (value, ratio) = match line["measure"].as_str() {
                "time" => (&measured["seconds"], &measured["ratio"]),
                "memory" => (&measured["peak_rss_bytes"], &measured["memory_ratio"]),
                "allocations" => (&measured["allocations"], &measured["allocations_ratio"]),
                _ => (&measured["instructions"]["count"], &measured["instructions"]["ratio"]),
            };
            assert_eq!(record["commit"]["hash"], line["commit"]);
            assert_eq!(line["value"].parse().ok(), value.as_f64(), "{line:?}");
            if !ratio.is_null() {
                for (column, field) in [("ratio", "median"), ("low", "low"), ("high", "high")] {
                    assert_eq!(line[column].parse().ok(), ratio[field].as_f64(), "{line:?}");
                }
            }
        }
    }
}
