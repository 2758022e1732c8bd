//! The comparison of our own backends, and what it stores.

use serde_json::Value;

use crate::support::{Exits, Folder, NETLIST, Output, gatebench, stdout};

#[test]
fn a_generated_corpus_is_measured_verified_profiled_and_reported() {
    let folder = Folder::new();
    folder.write("c.toml", "[[corpus]]\nname = 'tiny'\nsize = '100kB'\ndefault = true");
    let mut run = folder.command("run --config c.toml --tools hand --runs 3 --out out");
    run.exits(0).prints("hand");

    let (results, row) = (folder.results(), folder.row("hand"));
    assert!(row["status"] == "ok" && row["unverified"].is_null(), "{row}");
    assert_eq!(row["samples"].as_array().unwrap().len(), 3);
    let number = |name: &str| row["samples"][0][name].as_f64().expect(name);
    assert!(number("seconds") + number("teardown_seconds") < number("wall_seconds"));
    assert!(number("allocations") > 0.0 && number("page_faults") > 0.0);
    assert_eq!(results["corpora"][0]["generated"]["size"], 100_000);
    assert!(results["build"]["compiler"].as_str().unwrap().starts_with("rustc"));
    let flamegraph = results["profiles"][0]["svg"].as_str().unwrap();
    for file in ["report.md", "index.html", flamegraph] {
        assert!(folder.path("out").join(file).is_file(), "{file}");
    }
}

#[test]
fn every_backend_does_every_workload() {
    let folder = Folder::new();
    let mut run = folder.run("top.v --tools hand,lalr,regex --workloads parse,write,edit --runs 1");
    run.exits(0);
    let is_verified = |row: &&Value| row["status"] == "ok" && row["unverified"].is_null();
    assert_eq!(folder.rows().iter().filter(is_verified).count(), 9);
}

#[test]
fn rows_record_their_cpu_variant_and_threads() {
    let folder = Folder::new();
    folder.run("top.v --tools hand:scalar,hand@2 --runs 1").exits(0);
    let tools = &folder.results()["tools"];
    assert!(tools[0]["cpu_variant"] == "scalar" && tools[0]["threads"] == 1, "{tools}");
    assert_eq!(tools[1]["threads"], 2);

    let listing = stdout(&folder.command("list --json").exits(0));
    let listing: Value = serde_json::from_str(&listing).unwrap();
    let variants = listing["cpu_variants"].as_array().unwrap();
    let active: Vec<_> = variants.iter().filter(|variant| variant["active"] == true).collect();
    assert!(active.len() == 1 && active[0]["name"] == tools[1]["cpu_variant"], "{listing}");

    for name in ["hand:mmx", "hand@0", "lalr:avx2"] {
        folder.run(&format!("top.v --tools {name}")).exits(2);
    }
}

#[test]
fn a_file_that_we_refuse_is_a_row_and_a_failure() {
    let folder = Folder::new();
    folder.write("bad.v", "module m;\nwire a b;\nendmodule\n");
    folder.run("bad.v top.v --tools hand --runs 1").exits(1).tells("bad.v:2:");
    assert_eq!(folder.column("status"), ["refused", "ok"]);
}

#[test]
fn files_of_one_name_stay_apart_and_no_folder_is_stored() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    elsewhere.write("top.v", NETLIST.replace("u1", "u9"));
    let mut run = folder.run("top.v ./top.v --tools hand --runs 1");
    run.arg(elsewhere.path("top.v")).exits(0);
    assert_eq!(folder.column("corpus"), ["top.v", "top.v (2)"]);
    assert!(!folder.read("out/results.json").contains(elsewhere.path("").to_str().unwrap()));
}

#[test]
fn every_command_has_an_example_and_completes() {
    let help = stdout(&gatebench().arg("--help").exits(0));
    let groups = help.split_once("Comparing readers:").unwrap().1.split_once("Options:").unwrap().0;
    let completions = stdout(&gatebench().args(["completions", "bash"]).exits(0));
    for name in groups.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        let help = stdout(&gatebench().args([name, "--help"]).exits(0));
        assert!(help.contains("Example") && completions.contains(name), "{name}");
    }
}
