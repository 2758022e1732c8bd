//! The commands that measure over several sizes: `run --sweep`, `reproduce` and `bench`.

use assert_cmd::assert::OutputAssertExt;

use crate::splice::{spliced, table_marker};
use crate::support::{Folder, install_peers, stderr, stdout};

#[test]
fn a_sweep_drops_a_tool_at_its_first_limit() {
    let folder = Folder::new();
    folder.add_tool("choker", "[ $(wc -c < \"$1\") -lt 60000 ] || sleep 60", "");
    let args = "top.v --tools choker --runs 1 --timeout 1 --sweep --sweep-to 320kB";
    let table = stdout(&folder.run(args).assert().success());
    assert!(table.contains("Hierarchical") && table.contains("One flat module"), "{table}");

    let rows = folder.rows();
    let status =
        |corpus: &str| rows.iter().find(|row| row["corpus"] == corpus).map(|row| &row["status"]);
    assert_eq!(status("dc-flat-10.0kB").unwrap(), "ok");
    assert_eq!((status("dc-160kB"), status("dc-flat-320kB")), (None, None));
    assert!(folder.results()["study"]["skipped"].as_array().unwrap().len() >= 4);
    assert!(folder.read("out/index.html").contains("at 320 kB: "), "it has a projected point");
}

#[test]
fn a_reproduction_runs_a_writer_once_for_each_corpus_and_resumes() {
    let folder = Folder::new();
    let script = r#"echo "${2:+write}" >> log; [ -z "$2" ] || cp "$1" "$2"
        echo 'gatebench-result {"seconds": 0.00002, "parse_seconds": 0.00001}'"#;
    folder.add_tool("copier", script, "write = ['sh', 'copier.sh', '{input}', '{output}']");
    let args = "reproduce --tools copier --config tools.toml --runs 1 --no-profile --out out";
    let table = stdout(&folder.command(&format!("{args} --size 200kB")).assert().success());
    assert!(table.contains("another machine") && table.contains("not measured"), "{table}");
    for corpus in ["dc-200kB", "dc-200kB-as-yosys"] {
        let rows = folder.rows();
        let read = rows.iter().find(|row| row["corpus"] == corpus && row["workload"] == "parse");
        assert_eq!(read.unwrap()["from_write"], true);
        assert_eq!(read.unwrap()["samples"][0]["seconds"], 0.00001);
    }
    let home = folder.path("").display().to_string();
    for file in ["out/results.json", "out/report.md"] {
        assert!(!folder.read(file).contains(&home) && !folder.read(file).contains("/corpora/"));
    }

    let (log, rows) = (folder.read("log"), folder.rows().len());
    let other = folder.command(&format!("{args} --size 300kB --resume")).assert().code(1);
    assert!(stderr(&other).contains("the same --size"));
    folder.command(&format!("{args} --size 200kB --resume")).assert().success();
    assert_eq!((folder.read("log"), folder.rows().len()), (log, rows));
}

#[test]
fn a_reproduction_names_the_tools_that_did_not_finish_the_common_size() {
    let folder = Folder::new();
    folder.add_tool("quitter", "exit 1", "");
    let args = "reproduce --tools hand,quitter --config tools.toml --runs 1 --no-profile --out out";
    folder.command(&format!("{args} --size 100kB")).assert().success();
    let report = folder.read("out/report.md");
    assert!(report.contains("a finished read at that size: quitter."), "{report}");
}

#[test]
fn a_reproduction_that_stops_between_two_steps_is_stored_as_unfinished() {
    let folder = Folder::new();
    // With a folder in place of the cache's lock, the second size cannot be generated.
    folder.add_tool(
        "spoiler",
        "cd home/corpora; rm -rf generating.lock; mkdir generating.lock",
        "",
    );
    let args = "--tools spoiler --config tools.toml --size 100kB --runs 1 --out out";
    let mut run = folder.command(&format!("reproduce {args}"));
    run.env("GATEBENCH_HOME", folder.path("home")).assert().code(1);
    assert_eq!(folder.row("spoiler")["status"], "ok");
    assert_eq!(folder.results()["unfinished"], true);
}

#[test]
fn bench_judges_every_goal() {
    install_peers();
    let folder = Folder::new();
    let mut bench = folder.command("bench --size 200kB --runs 1 --out out dc-small");
    let table = stdout(&bench.arg(folder.path("top.v")).assert().success());
    let judged = table.lines().filter(|line| line.ends_with(" met") || line.ends_with(" MISSED"));
    assert_eq!(judged.count(), 35, "{table}");
    assert!(table.contains("top.v"), "{table}");

    let marker = |title| table_marker(&format!("results = 'out', table = '{title}'"));
    let page = spliced(&folder, &["Backends", "Circuits", "hand"].map(marker).concat());
    assert_eq!(page.matches("| met |").count() + page.matches("| MISSED |").count(), 35, "{page}");
    assert!(page.contains("\n| top.v |") && page.contains("\n| dc-small |"), "{page}");
}
