//! An interrupted run keeps its samples, and can be finished.

use std::process::Stdio;

use assert_cmd::assert::{Assert, OutputAssertExt};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Exits, Folder, NETLIST, Output, stderr};

fn run_hand(folder: &Folder, args: &str) -> Assert {
    folder.run(&format!("top.v --tools hand --runs 1 {args}")).assert()
}

#[test]
fn an_interrupted_run_is_finished_without_repeating_a_sample() {
    let folder = Folder::new();
    let stalls_once = "echo >> runs; [ $(wc -l < runs) != 4 ] || sleep 100";
    folder.add_tool("mine", stalls_once, "");
    let mut run = folder.run("top.v --tools mine --runs 5").stderr(Stdio::null()).spawn().unwrap();
    folder.wait_for("runs", |runs| runs.len() == 4);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    run.wait().unwrap();
    assert_eq!(folder.results()["unfinished"], true);
    let kept = folder.row("mine")["samples"].as_array().unwrap().clone();
    assert!(kept.len() >= 2, "all but the warm-up and the stalled run");

    folder.run("top.v --tools mine --runs 5 --resume").exits(0);
    let all = folder.row("mine")["samples"].as_array().unwrap().clone();
    assert!(all.len() == 5 && all.starts_with(&kept));
    assert!(folder.results()["unfinished"].is_null());
}

#[test]
fn samples_of_different_things_are_not_mixed() {
    let folder = Folder::new();
    folder.add_tool("mine", "", "version = ['cat', 'version']");
    folder.write("version", "1");
    folder.run("top.v --tools mine --runs 1").exits(0);
    let saved = folder.results();
    let refusal = |args| stderr(&folder.run(&format!("{args} --resume")).exits(1));

    assert!(refusal("top.v --tools hand").contains("same corpora and tools"));
    folder.write("top.v", NETLIST.replace("u1", "u9"));
    assert!(refusal("top.v --tools mine").contains("`top.v` has changed"));
    folder.write("version", "2");
    assert!(refusal("top.v --tools mine").contains("`mine` has changed"));
    assert_eq!(folder.results(), saved);
}

#[test]
fn samples_under_other_macros_or_include_folders_are_not_mixed() {
    let folder = Folder::new();
    let here = folder.path("inc").display().to_string();

    let options = format!("-D A -I{here}");
    run_hand(&folder, &options).success();
    assert!(!folder.read("out/results.json").contains(&here));
    for other in ["", "-D A", "-D A=2 -I inc", "-D A -I other"] {
        run_hand(&folder, &format!("{other} --resume")).code(1).tells("other -D or -I");
    }
    run_hand(&folder, &format!("{options} --resume")).success();

    folder.write("earlier/results.json", folder.read("out/results.json"));
    run_hand(&folder, "-D B").success();
    folder.command("report earlier out --format csv").exits(0).prints("top.v (2)");
    run_hand(&folder, "-D 1x").code(2).tells("not the name of a macro");
}

#[test]
fn samples_from_before_an_included_file_changed_are_not_mixed() {
    let folder = Folder::new();
    folder.write("top.v", format!("`include \"outer.vh\"\n{NETLIST}"));
    folder.write("outer.vh", "`include \"inner.vh\"\n");
    folder.write("inner.vh", "// A comment takes time to read too.\n");

    run_hand(&folder, "").success();
    run_hand(&folder, "--resume").success();
    folder.write("inner.vh", "");
    run_hand(&folder, "--resume").code(1).tells("a file that `top.v` includes has changed");
}

#[test]
fn samples_under_other_cell_libraries_are_not_mixed() {
    let folder = Folder::new();
    let library = |area| format!("library (l) {{ cell (INV) {{ area : {area}; }} }}");

    folder.write("a.lib", library(1));
    folder.write("copy.lib", library(1));
    run_hand(&folder, "--liberty a.lib").success();
    folder.write("a.lib", library(2));
    for other in ["", "--liberty a.lib", "--liberty a.lib --liberty copy.lib"] {
        run_hand(&folder, &format!("{other} --resume")).code(1).tells("other Liberty files");
    }
    run_hand(&folder, "--liberty copy.lib --resume").success();
}
