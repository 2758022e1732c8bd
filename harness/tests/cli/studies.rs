//! The commands that measure over several sizes: `run --sweep`, `reproduce` and `bench`.

use crate::splice::{spliced, table_marker};
use crate::support::{Exits, Folder, Output, install_peers, stdout};

#[test]
fn a_sweep_drops_a_tool_at_its_first_limit() {
    let folder = Folder::new();
    folder.add_tool("choker", "[ $(wc -c < \"$1\") -lt 60000 ] || sleep 60", "");
    let args = "top.v --tools choker --runs 1 --timeout 1 --sweep --sweep-to 320kB";
    folder.run(args).exits(0).prints("Hierarchical").prints("One flat module");

    let rows = folder.rows();
    let status =
        |corpus: &str| rows.iter().find(|row| row["corpus"] == corpus).map(|row| &row["status"]);
    assert_eq!(status("dc-flat-10.0kB").unwrap(), "ok");
    assert_eq!((status("dc-160kB"), status("dc-flat-320kB")), (None, None));
    assert!(folder.results()["study"]["skipped"].as_array().unwrap().len() >= 4);
    assert!(folder.read("out/index.html").contains("at 320 kB: "), "it has a projected point");
}

#[test]
fn a_run_that_gives_up_tells_not_run_from_failed() {
    let folder = Folder::new();
    folder.write("larger.v", folder.read("top.v") + "\n");
    folder.add_tool("sleeper", "sleep 60", "");
    let args = "larger.v top.v --tools sleeper,hand --runs 1 --timeout 1 --give-up";
    let table = stdout(&folder.run(args).exits(0));
    assert!(folder.rows().len() == 3 && folder.row("sleeper")["corpus"] == "top.v");
    assert!(table.contains("not run, as it failed on the smaller top.v (timeout)"), "{table}");
}

#[test]
fn a_reproduction_spares_slow_and_hungry_tools_says_so_and_resumes() {
    let folder = Folder::new();
    let write = |name| format!("write = ['sh', '{name}.sh', '{{input}}', '{{output}}']");
    // It takes long only at the common size, from which the rest is planned.
    let slow = r#"echo "$1" >> log; [ -z "$2" ] || exec cp "$1" "$2"
        if [ $((($(wc -c < "$1") + 5000) / 10000)) = 5 ]; then sleep 1.4; fi"#;
    folder.add_tool("slow", slow, &write("slow").replace("write", "check"));
    let hungry = r#"[ -z "$2" ] || cp "$1" "$2"
        echo "gatebench-result {\"peak_rss_bytes\": $(($(wc -c < "$1") * 10000))}""#;
    folder.add_tool("hungry", hungry, &write("hungry"));
    let args = "reproduce --config tools.toml --runs 1 --memory-limit 1.2GB --no-profile --out out";
    folder.command(&format!("{args} --size 200kB --tools hungry")).exits(0);
    let args = format!("{args} --tools hungry,slow");
    let table = stdout(&folder.command(&format!("{args} --size 200kB --resume")).exits(0));
    let line = |tool| table.lines().find(|line| line.trim_start().starts_with(tool)).unwrap();
    assert!(line("hungry").contains("≈ 2.00 GB  projected from"), "{table}");
    assert!(line("slow  ").contains(", pins at "), "{table}");
    assert!(folder.results()["command"].as_str().unwrap().ends_with("slow' --size 200kB"));
    let home = folder.path("").display().to_string();
    for file in ["out/results.json", "out/report.md"] {
        assert!(!folder.read(file).contains(&home) && !folder.read(file).contains("/corpora/"));
    }

    let (log, rows) = (folder.read("log"), folder.rows().len());
    folder.command(&format!("{args} --size 300kB --resume")).exits(1).tells("the same --size");
    folder.command(&format!("{args} --size 200kB --resume")).exits(0);
    assert_eq!((folder.read("log"), folder.rows().len()), (log, rows));
}

#[test]
fn a_reproduction_says_why_a_tool_has_no_time_and_can_be_thorough() {
    let folder = Folder::new();
    folder.add_tool("quitter", "exit 1", "");
    let args = "reproduce --tools hand,quitter --config tools.toml --runs 1 --no-profile --out out";
    let ran = folder.command(&format!("{args} --size 100kB --thorough")).exits(0);
    ran.prints("quitter, parse: not run, as it failed at");
    assert!(folder.rows().iter().any(|row| row["corpus"] == "dc-100kB-as-yosys"));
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
    run.env("GATEBENCH_HOME", folder.path("home")).exits(1);
    assert_eq!(folder.row("spoiler")["status"], "ok");
    assert_eq!(folder.results()["unfinished"], true);
}

#[test]
fn bench_judges_every_goal() {
    install_peers();
    let folder = Folder::new();
    let mut bench = folder.command("bench --size 200kB --runs 1 --out out dc-small");
    let table = stdout(&bench.arg(folder.path("top.v")).exits(0));
    let judged = table.lines().filter(|line| line.ends_with(" met") || line.ends_with(" MISSED"));
    assert_eq!(judged.count(), 35, "{table}");
    assert!(table.contains("top.v") && table.contains("gates without names"), "{table}");

    let marker = |title| table_marker(&format!("results = 'out', table = '{title}'"));
    let page = spliced(&folder, &["Backends", "Circuits", "hand"].map(marker).concat());
    assert_eq!(page.matches("| met |").count() + page.matches("| MISSED |").count(), 35, "{page}");
    assert!(page.contains("\n| top.v |") && page.contains("\n| dc-small |"), "{page}");
}
