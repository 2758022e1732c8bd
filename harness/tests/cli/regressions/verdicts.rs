//! What `compare` says, and how it exits.

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use super::scratch::{PARSER, Scratch};
use crate::support::{Exits, Folder, Output};

const CASE: &str = "mine on top.v (parse)";

#[test]
fn compare_gives_each_verdict_its_exit_status() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.commit("130 1", "Slow | down");
    scratch.run("compare HEAD~ HEAD --out out").code(1).says("slower: regression");
    assert!(scratch.read("out/report.md").contains(r"Slow \| down"));
    let json = scratch.json("out/compare.json");
    assert_eq!(json["results"][0]["changes"][0]["verdict"], "slower");

    scratch.run("compare HEAD~ HEAD --threshold 50").code(0).says("slower");
    scratch.run("compare HEAD HEAD~").code(0).says("faster");
    scratch.run("compare HEAD HEAD").code(0).says("same");
    scratch.run("compare HEAD~ HEAD --budget 0.0001").code(0).says("undecided");
    scratch.run("compare nowhere").code(1).says("`nowhere` names no commit");
    scratch.run("compare HEAD --threshold 0").code(2);
    scratch.run("compare HEAD --tools hand").code(2).says("not gatebench's repository");
}

#[test]
fn compare_reports_changes_of_behaviour() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.write("repo/source", "100 2\n");
    scratch.run("compare HEAD").code(0).says("behaviour: instances went from 1 to 2");
    scratch.write("repo/source", "0 1\n");
    scratch.run("compare HEAD").code(1).says("only the head fails");
    scratch.write("repo/source", "broken\n");
    scratch.run("compare HEAD").code(1).says("does not build");
}

#[test]
fn the_gate_passes_only_what_was_judged() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.commit("100 1", "Tidy");
    let ran = scratch.run("compare HEAD~ HEAD --gate --metric time,instructions").code(0);
    ran.says("No regression was found. Judged: time")
        .says(&format!("instructions grew by no more than 0.5% for {CASE}"));
    let open = format!("for {CASE}, since the --budget allowed too few pairs.");
    scratch.run("compare HEAD~ HEAD --budget 0.0001").code(0).says(&open);
    scratch.run("compare HEAD~ HEAD --budget 0.0001 --gate").code(1).says(&open);
}

#[test]
fn a_longer_sleep_is_caught_and_called_one() {
    let scratch = Scratch::new();
    scratch.tool("command = ['sh', 'source', '{input}']\nprofiler = 'none'");
    scratch.commit("exec sleep 0.01", "Begin");
    scratch.commit("exec sleep 0.08", "Wait longer");
    scratch.run("compare HEAD~ HEAD").code(1).says("slower: regression").says("It sleeps");
    // Every command stretches its budget in the one way, but only `compare` needs 40 s to show it.
    let ran = scratch.run("track HEAD~..HEAD --budget 0.01").code(0);
    ran.says("fewest pairs that can decide will take about");
}

#[test]
fn a_certain_regression_ends_the_wait_for_the_whole_process() {
    let scratch = Scratch::new();
    scratch.write("repo/parse.sh", format!("sleep 0.03\n{PARSER}"));
    scratch.commit("100 1", "Begin");
    // The head's whole process is slower in every other run, which no number of pairs decides.
    let turns = "if [ -e odd ]; then rm odd; sleep 0.06; else : > odd; fi";
    scratch.write("repo/parse.sh", format!("{turns}\n{PARSER}"));
    scratch.commit("130 1", "Slow down");
    let (ran, case) = scratch.gate("");
    ran.code(1).says("time grew by more than").says("since a regression ended the sampling");
    assert!(case["pairs"].as_array().unwrap().len() < 40, "{}", case["changes"]);
}

#[test]
fn a_mistyped_command_is_no_pass() {
    let scratch = Scratch::new();
    scratch.tool("command = ['./prase.sh', '{input}']");
    scratch.commit("100 1", "Begin");
    let ran = scratch.run("compare HEAD HEAD").code(1).omits("No regression");
    ran.says(&format!("could be measured. Not judged: {CASE}, since both sides fail"));
}

#[test]
fn a_change_under_the_floor_says_so() {
    let scratch = Scratch::new();
    scratch.commit("100 1 7", "Begin");
    scratch.commit("100 1 8", "Grow");
    let ran = scratch.run("compare HEAD~ HEAD --gate").code(0).says("+14.3%");
    ran.says("same: under the floor").says("grew by no more than the floor of 2.00 MB");
}

#[test]
fn the_last_line_names_what_regressed_and_what_stays_open() {
    let scratch = Scratch::new();
    scratch.write("mine.toml", scratch.read("mine.toml") + "counts.instances = {}\n");
    scratch.commit("100 3 20", "Begin");
    scratch.commit("100 2 20", "Lose an instance");
    let wrong = format!("Regression in 1 of 1 cases: the head gives a wrong answer for {CASE}.");
    scratch.run("compare HEAD~ HEAD").code(1).ends(&wrong);

    // The head takes turns at being slower and faster than any threshold.
    let turns = "[ -e odd ] && rm odd && time=200 || { touch odd; time=50; }\necho \"gate";
    scratch.write("repo/parse.sh", scratch.read("repo/parse.sh").replace("echo \"gate", turns));
    scratch.commit("100 3 34", "Grow");
    let ran = scratch.run("compare HEAD~2 HEAD --runs 14 --budget 0.01").code(1);
    ran.says(&format!("1 of 1 cases: memory grew by more than 5.0% for {CASE}. Not judged: time"))
        .says("since the interval still holds the threshold; a larger --budget may decide");
}

#[test]
fn a_count_catches_one_percent_and_a_missing_counter_says_how_to_get_one() {
    let scratch = Scratch::new();
    scratch.commit("100 1 20 1000", "Begin");
    scratch.commit("100 1 20 1010", "Do more");
    let ran = scratch.run("compare HEAD~ HEAD --metric instructions").code(1);
    ran.says("+1.00%").says("counted by the tool itself").says("does not see cache misses");
    scratch.run("compare HEAD~ HEAD --metric instructions --threshold 1.5").code(0);

    std::fs::create_dir(scratch.path("bin")).unwrap();
    for program in ["git", "sh", "grep"] {
        let link = scratch.path(&format!("bin/{program}"));
        std::os::unix::fs::symlink(which::which(program).unwrap(), link).unwrap();
    }
    let mut command = scratch.command("compare HEAD~ HEAD --metric instructions --valgrind");
    command.env("PATH", scratch.path("bin"));
    command.exits(1).says("apt install valgrind");
}

#[test]
fn two_netlists_are_sent_to_diff() {
    Scratch::new().run("compare top.v new.v").code(2).says("gatebench diff top.v new.v");
}

/// The sample is what the first release wrote for these commits.
#[test]
fn compare_json_keeps_every_field_of_format_1() {
    #[track_caller]
    fn holds(new: &Value, old: &Value, path: &str) {
        match old {
            Value::Object(fields) => {
                fields
                    .iter()
                    .for_each(|(key, old)| holds(&new[key], old, &format!("{path}.{key}")));
            }
            Value::Array(items) => {
                let items = items.iter().enumerate();
                items.for_each(|(at, old)| holds(&new[at], old, &format!("{path}[{at}]")));
            }
            Value::Number(_) => assert!(new.is_number(), "{path}"),
            Value::String(_) if path.contains("machine") || path.ends_with(".hash") => {
                assert!(new.is_string(), "{path}");
            }
            _ => assert_eq!(new, old, "{path}"),
        }
    }
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.commit("130 2", "Slow down");
    scratch.run("compare HEAD~ HEAD --out out").code(1);
    let old = serde_json::from_str(include_str!("../../samples/compare-format-1.json")).unwrap();
    let new = scratch.json("out/compare.json");
    holds(&new, &old, "");
    assert_eq!((&new["format"], &new["threshold"]), (&old["format"], &old["threshold"]));
    assert_eq!(new["results"][0]["corpus_bytes"], crate::support::NETLIST.len());
}

#[test]
fn run_and_profile_say_that_they_do_not_build() {
    let folder = Folder::new();
    let tool = "[[tool]]\nname = 'mine'\ncommand = ['./parser', '{input}']\nbuild = ['make']";
    folder.write("tools.toml", tool);
    folder.run("top.v --tools mine").assert().says("do not build");
    folder.command("profile top.v --tool mine --config tools.toml").assert().says("do not build");
}
