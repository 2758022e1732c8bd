//! Each side must be seen to run its own commit's code.

use super::scratch::{Scratch, python};
use crate::support::{Exits, Output, install_peers, stderr};

const RESULT: &str = r#"gatebench-result {"seconds": 1e-4}"#;
const LAX: &str = "--threshold 200";
const DRIVER: &str = "import sys, netparse\nnetparse.parse(sys.argv[1])\n";
/// Installs the package as pip would, in a fraction of its time.
const INSTALL: &str = "import shutil, sysconfig; \
    shutil.copytree('src', sysconfig.get_path('purelib'), dirs_exist_ok=True)";

fn document(scratch: &Scratch) {
    scratch.write("repo/README.md", "How to parse.");
    scratch.commit("", "Document");
}

#[test]
fn a_program_outside_the_checkout_is_not_judged() {
    let scratch = Scratch::new();
    let script = format!("#!/bin/sh\necho '{RESULT}'\n");
    scratch.write_program("bin/parser", &script);
    scratch.write_program("repo/parser", &script);
    scratch.write("repo/run.sh", "exec parser \"$1\"");
    scratch.commit("", "Begin");
    scratch.write_program("repo/parser", &format!("{script}sleep 0.5"));
    scratch.commit("", "Slow down");
    let absolute = format!("{:?}, '-I', '.'", scratch.path("bin/parser"));
    for (words, why) in [
        ("'parser'", "both sides run the same program"),
        (&absolute, "both sides run the same program"),
        ("'sh', 'run.sh'", "ran an installed `parser`, and not its own"),
    ] {
        scratch.tool(&format!("command = [{words}, '{{input}}']"));
        let mut command = scratch.command(&format!("compare HEAD~ HEAD --gate {LAX}"));
        command.env("PATH", scratch.search_path());
        command.exits(1).says("not judged").says(why).omits("No regression");
    }
    scratch.tool(&format!("command = [{absolute}, '{{input}}']"));
    scratch.run("track HEAD").code(0).says("gap: the base ran no file of its commit");
}

#[test]
fn builds_that_share_their_output_are_not_judged() {
    let scratch = Scratch::new();
    let shared = scratch.path("shared");
    scratch.write("repo/run.sh", format!(". {shared:?}"));
    let build = format!("build = ['sh', '-c', 'cat source > \"$0\"', {shared:?}]");
    scratch.tool(&format!("command = ['sh', 'run.sh', '{{input}}']\n{build}"));
    scratch.commit(&format!("echo '{RESULT}'"), "Begin");
    scratch.commit(&format!("echo '{RESULT}'; sleep 0.01"), "Slow down");
    scratch.gate(LAX).0.code(1).says("the base ran `shared`, which another commit's build wrote");
}

/// Commits a package in `src`, which only an install puts where its driver finds it.
fn commit_package(scratch: &Scratch, work: &str) {
    scratch.write("repo/driver.py", DRIVER);
    scratch.write("repo/src/netparse/__init__.py", "from .reader import parse\n");
    let reader = format!(
        "import time\ndef work():\n    {work}\ndef parse(path):\n    work()\n    print('{RESULT}')\n"
    );
    scratch.write("repo/src/netparse/reader.py", reader);
    scratch.commit("", "Work");
}

#[test]
fn an_installed_package_is_not_judged_and_a_venv_mends_that() {
    let scratch = Scratch::new();
    commit_package(&scratch, "pass");
    duct::cmd!("cp", "-r", "repo/src", "site").dir(scratch.path(".")).run().unwrap();
    commit_package(&scratch, "time.sleep(0.2)");
    let site = scratch.path("site");
    scratch.tool(&format!(
        "command = [{:?}, 'driver.py', '{{input}}']\nenv.PYTHONPATH = {site:?}",
        python()
    ));
    let ran = scratch.gate(LAX).0.code(1).says("set `venv = true`");
    ran.says("and not its own `src/netparse/reader.py`");

    let in_venv = |install: &str| {
        let build = format!("build = ['{{python}}', '-c', {install:?}]");
        scratch.tool(&format!(
            "command = ['{{python}}', 'driver.py', '{{input}}']\nvenv = true\n{build}"
        ));
    };
    in_venv(INSTALL);
    scratch.gate(LAX).0.code(1).says("slower: regression");
    scratch.git(&["reset", "--quiet", "--hard", "HEAD~"]);
    document(&scratch);
    let ran = scratch.gate(LAX).0.code(0);
    assert_eq!(stderr(&ran).matches("Building").count(), 1, "the base's environment is cached");

    scratch.write("mine.toml", scratch.read("mine.toml").replace("venv = true", ""));
    scratch.run("compare HEAD").code(1).says("`{python}` in `build` needs `venv = true`");
}

#[test]
#[ignore = "needs py-spy to be allowed to trace"]
fn a_venv_gives_flamegraphs_and_heaps() {
    install_peers();
    let scratch = Scratch::new();
    commit_package(&scratch, "sum(range(3_000_000))");
    commit_package(&scratch, "time.kept = b'x' * 50_000_000; sum(range(30_000_000))");
    scratch.tool(&format!(
        "command = ['{{python}}', '-c', {:?}, '{{input}}']\nvenv = true\nbuild = ['{{python}}', '-c', {INSTALL:?}]",
        "import io, sys, netparse; sys.stdout = io.StringIO(); netparse.parse(sys.argv[1])"
    ));
    // The shared cache has py-spy and memray.
    let line = "compare HEAD~ HEAD --repo repo --config mine.toml --corpus top.v --out out";
    (*scratch).command(line).exits(1).says("work (reader.py)");
    let case = &scratch.json("out/compare.json")["results"][0];
    assert!(
        case["cause"]["drawn"].is_object() && case["heap_cause"]["drawn"].is_object(),
        "{case}"
    );
}
