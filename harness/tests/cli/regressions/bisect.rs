//! What `bisect` follows, and how it explains it.

use super::scratch::Scratch;
use crate::support::{Output, stdout};

#[test]
fn bisect_admits_that_a_broken_neighbour_may_be_the_cause() {
    let scratch = Scratch::new();
    let [_, broken, slow] =
        ["100 1", "broken", "150 1"].map(|source| scratch.commit(source, "Work"));
    let bisect = scratch.run("bisect HEAD~2 HEAD").code(0);
    assert!(stdout(&bisect).ends_with(&format!("\n{slow}\n")));
    bisect.says(&format!("{} Work could not be measured", &broken[..10]));
}

#[test]
fn bisect_follows_any_measure_and_blames_no_time_for_memory() {
    let scratch = Scratch::new();
    let sources = ["100 1 20 1000", "100 1 34 1000", "130 1 34 1000", "130 1 34 1010"];
    let [_, memory, time, count] = sources.map(|source| scratch.commit(source, "Work"));
    scratch.run("bisect HEAD~3 HEAD").code(0).ends(&time);
    scratch.run("bisect HEAD~3 HEAD --metric time,instructions --no-profile").code(0).ends(&count);
    let ran = scratch.run("bisect HEAD~3 HEAD --metric memory --out out").code(0).ends(&memory);
    ran.says("memory +70.0%").says("from 20.0 MB to 34.0 MB").omits("Own time");
}

#[test]
fn bisect_follows_a_failure_a_hang_and_a_broken_build() {
    let scratch = Scratch::new();
    let sources = ["100 1", "100 1", "0 1", "1 1", "1 1", "broken", "broken"];
    let commits = sources.map(|source| scratch.commit(source, "Work"));
    scratch.run("bisect HEAD~6 HEAD~4").code(0).ends(&commits[2]).says("no time");
    scratch.run("bisect HEAD~6 HEAD").code(0).ends(&commits[5]).says("It does not build");
    let hang = scratch.run("bisect HEAD~5 HEAD~3 --timeout 2").code(0).ends(&commits[3]);
    hang.says("still running after 2 s").says("fails in another way").says("may be the cause");
}

#[test]
fn bisect_goes_into_a_merge_and_blames_it_only_if_its_branch_is_good() {
    let scratch = Scratch::new();
    let build = "echo $(($(cat source) * $(cat factor))) 1 > built";
    scratch
        .write("mine.toml", super::scratch::CONFIG.replace("grep -v broken source > built", build));
    scratch.write("repo/factor", "1");
    let good = scratch.commit("200", "Begin");
    let trunk = scratch.git(&["rev-parse", "--abbrev-ref", "HEAD"]);
    scratch.git(&["checkout", "--quiet", "-b", "feature"]);
    scratch.commit("200", "Prepare");
    scratch.write("repo/factor", "3");
    let culprit = scratch.commit("200", "Slow down");
    scratch.commit("200", "Polish");
    // The trunk gains meanwhile, so the branch looks slow beside it from its first commit.
    scratch.git(&["checkout", "--quiet", &trunk]);
    scratch.commit("100", "Speed up");
    scratch.git(&["merge", "--quiet", "--no-ff", "--message", "Take the feature", "feature"]);
    let ran = scratch.run("bisect HEAD~ HEAD").code(0).ends(&culprit);
    ran.says("It came in with").says("Take the feature");

    scratch.git(&["checkout", "--quiet", "-B", "harmless", &good]);
    scratch.commit("200", "Tidy");
    scratch.git(&["checkout", "--quiet", &trunk]);
    scratch.git(&["merge", "--quiet", "--no-ff", "--no-commit", "harmless"]);
    let merge = scratch.commit("200", "Merge carelessly");
    scratch.run("bisect HEAD~ HEAD").code(0).ends(&merge).says("It is a merge");
}
