//! The gate passes only an answer that was checked, and clocks that are alike.

use serde_json::json;

use super::scratch::Scratch;
use crate::support::{NETLIST, Output, stderr, stdout};

const COMMAND: &str = "command = ['sh', 'source', '{input}']";
const CHECK: &str = "check = ['sh', 'source', '{input}', '{output}']";
const COPY: &str = r#"[ -z "$2" ] || cp "$1" "$2""#;
const SWAP: &str = r#"[ -z "$2" ] || sed 's/.A(n1), .B(n2)/.A(n2), .B(n1)/' "$1" > "$2""#;
/// So wide that only the planted sleeps pass it.
const LAX: &str = "--threshold 200";

fn result(fields: &str) -> String {
    format!("echo 'gatebench-result {{\"seconds\": 1e-4{fields}}}'")
}

/// A tool with a check and a steady clock, and two commits that each run a line before it reports.
fn commits(keys: &str, lines: [&str; 2]) -> Scratch {
    let scratch = Scratch::new();
    scratch.tool(&format!("{COMMAND}\n{keys}"));
    for line in lines {
        scratch.commit(&format!("{line}\n{}", result("")), "Work");
    }
    scratch
}

#[test]
fn a_head_whose_check_breaks_is_not_judged() {
    let breaks = [
        ("exit 1", "exit status 1"),
        ("{ echo 'assertion failed: net' >&2; kill -ABRT $$; }", "SIGABRT: assertion failed: net"),
        ("true", "it wrote no netlist"),
    ];
    for (check, cause) in breaks {
        let scratch = commits(CHECK, [COPY, &format!(r#"[ -z "$2" ] || {check}"#)]);
        let (ran, case) = scratch.gate(LAX);
        ran.code(1).says("base pins, head unverified").says(cause).says("the head's check fails");
        assert_eq!(
            (&case["verdict"], &case["checked"]),
            (&json!("not judged"), &json!(["pins", "none"]))
        );
        assert!(scratch.read("out/report.md").contains("base pins, head unverified"));
    }
}

#[test]
fn counts_are_compared_between_the_sides_though_none_are_declared() {
    let counts = |modules| result(&format!(r#", "counts": {{"modules": {modules}}}"#)) + "; exit";
    commits("", [&counts(1), &counts(0)]).gate(LAX).0.code(1).says("modules went from 1 to 0");
    commits("", [&counts(1), ""]).gate(LAX).0.code(1).says("modules went from 1 to none");
    commits("", [&counts(0), &counts(1)]).gate(LAX).0.code(0).says("fixed");
}

#[test]
fn a_tool_with_nothing_to_check_passes_as_unverified() {
    let (ran, case) = commits("", ["", "# tidy"]).gate(LAX);
    assert_eq!((&case["verdict"], &case["unverified"]), (&json!("pass"), &json!(true)));
    let printed = stdout(&ran);
    let mentions = printed.lines().filter(|line| line.contains("unverified"));
    assert!(mentions.count() > 1 && printed.lines().last().unwrap().contains("unverified"));
    commits(CHECK, [COPY, COPY]).gate(LAX).0.code(0).says("pins").omits("unverified");
}

#[test]
fn a_head_that_mends_a_wrong_or_broken_base_is_fixed() {
    let build = format!("{CHECK}\nbuild = ['sh', '-c', '! grep unfinished source']");
    for base in [SWAP, "exit 3", "unfinished"] {
        let scratch = commits(&build, [base, COPY]);
        let (ran, case) = scratch.gate(LAX);
        assert_eq!(case["verdict"], "fixed");
        ran.code(0).says("Verdict fixed");
        scratch.run("compare HEAD~ HEAD").code(0);
    }
    commits(&build, [SWAP, r#"[ -z "$2" ]"#]).gate(LAX).0.code(1).says("the head's check fails");
}

#[test]
fn time_outside_the_tools_clock_is_judged() {
    for head in ["sleep 0.1".to_owned(), result("") + "; sleep 0.1; exit"] {
        let ran = commits("", ["", &head]).gate(LAX).0.code(1);
        ran.says("the whole process's time grew").says("Outside its own clock");
    }
}

#[test]
fn unlike_clocks_are_never_compared() {
    let scratch = commits("", ["sleep 0.01; exit", "sleep 0.1"]);
    scratch.gate(LAX).0.code(1).says("slower: regression").says("whole processes were timed");
}

#[test]
fn a_failure_is_told_once() {
    let fail = "echo Traceback >&2; echo 'Error: no such net' >&2; exit 1";
    let scratch = commits("", [fail, fail]);
    let ran = scratch.gate("").0.code(1);
    assert_eq!(stdout(&ran).matches("exit status 1").count(), 1, "{}", stdout(&ran));
    let track = scratch.run("track HEAD").code(0);
    assert_eq!(stderr(&track).matches("Traceback").count(), 1, "{}", stderr(&track));
}

#[test]
fn an_excuse_covers_neither_the_module_nor_the_file() {
    let netlists =
        [format!("`define UNUSED 1\n{NETLIST}"), NETLIST.replace("wire n1", "integer k; wire n1")];
    for excuses in ["", "pins.unless = ['macros', 'opaque']"] {
        let scratch = commits(&format!("{CHECK}\n{excuses}"), [COPY, SWAP]);
        for netlist in &netlists {
            scratch.write("top.v", netlist);
            scratch.gate(LAX).0.code(1).says("the head gives a wrong answer").says("u3/");
        }
    }
}

#[test]
fn empty_modules_for_the_cells_are_no_difference() {
    let cells = "module INV (A, Y); input A; output Y; endmodule \
        module NAND2 (A, B, Y); input A, B; output Y; endmodule";
    let head = format!(r#"[ -z "$2" ] || {{ cat "$1"; echo '{cells}'; }} > "$2""#);
    let (ran, case) = commits(CHECK, [COPY, &head]).gate(LAX);
    ran.code(0);
    assert_eq!(case["checked"], json!(["pins", "pins"]));
}
