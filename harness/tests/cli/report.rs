//! `report`, on stored results.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Exits, Folder, Output, gatebench, stdout};

fn store(folder: &Folder, name: &str, machine: &str, seconds: f64, svg: &str) {
    let sample = json!({"seconds": seconds, "wall_seconds": 9.0, "peak_rss_bytes": 1});
    let results = json!({
        "format": 1,
        "machine": {"key": machine},
        "results": [{"tool": "t", "corpus": "c", "workload": "parse", "status": "ok", "samples": [sample]}],
        "profiles": [{"tool": "t", "corpus": "c", "svg": svg}],
    });
    folder.write(&format!("{name}/results.json"), results.to_string());
    folder.write(&format!("{name}/t.svg"), name);
}

#[test]
fn merged_runs_keep_their_machines_and_their_flamegraphs() {
    let folder = Folder::new();
    for (name, machine, seconds) in [("a", "m", 1.0), ("b", "m", 2.0), ("c", "other", 7.0)] {
        store(&folder, name, machine, seconds, "t.svg");
    }
    let csv = stdout(&folder.command("report a b c --format csv --out all").exits(0));
    let lines: Vec<_> = csv.lines().skip(1).map(|line| &line[..24]).collect();
    assert_eq!(lines, ["t,c,parse,ok,false,2,1.5", "t,c,parse,ok,false,1,7.0"]);
    assert_eq!([1, 2, 3].map(|run| folder.read(&format!("all/run-{run}/t.svg"))), ["a", "b", "c"]);
    assert!(folder.read("all/report.md").contains("(run-2/t.svg)"));
}

#[test]
fn a_page_is_rendered_again_in_place_and_links_to_a_history() {
    let folder = Folder::new();
    store(&folder, "a", "m", 1.0, "t.svg");
    folder.command("report a --out a").exits(0);
    assert!(folder.read("a/index.html").contains("data=\"t.svg\""));
    assert!(!folder.read("a/index.html").contains("history.html"));
    folder.write("a/history.html", "");
    folder.command("report a --out a").exits(0);
    assert!(folder.read("a/index.html").contains("href=\"history.html\""));
}

#[test]
fn results_cannot_pull_in_files_from_outside_their_folder() {
    let folder = Folder::new();
    store(&folder, "a", "m", 1.0, "../top.v");
    folder.command("report a --out shared").exits(1).tells("outside its folder");
}

#[test]
fn the_stored_reports_are_whole_and_say_what_their_results_say() {
    for name in ["reports/reference", "reports/real", "reports/cases"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
        let mut render = gatebench();
        render.current_dir(&folder).args(["report", "results.json", "--format", "markdown"]);
        let rendered = stdout(&render.exits(0));
        assert!(!rendered.contains("stopped early"));
        assert!(
            rendered == fs::read_to_string(folder.join("report.md")).unwrap(),
            "run `gatebench report {name} --out {name}`"
        );
    }
}

#[test]
fn damaged_results_are_named() {
    let folder = Folder::new();
    folder.write("a/results.json", "{\"format\": 1,\n\"results\": [");
    folder.command("report a").exits(1).tells("a/results.json").tells("line 2");
}
