//! Turning the commits of users' repositories into builds.

use std::{env, fs};

use assert_cmd::assert::{Assert, OutputAssertExt};

use super::scratch::{CONFIG, PARSER, Scratch};
use crate::support::{Output, stderr};

#[test]
fn compare_sees_the_working_tree_and_leaves_the_repository_alone() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.write("repo/source", "200 1\n");
    scratch.write("repo/untracked.sh", PARSER);
    scratch.write("repo/parse.sh", "exit 1\n");
    scratch.git(&["add", "parse.sh"]);
    scratch.write("repo/parse.sh", ". ./untracked.sh\n");

    let contents = || {
        let files = scratch.files("repo").into_iter();
        files.map(|name| (fs::read(scratch.path(&name)).unwrap(), name)).collect::<Vec<_>>()
    };
    let before = contents();
    scratch.run("compare HEAD").code(1).says("slower: regression");
    // As from a git hook, whose environment names the user's repository and index.
    let mut again = scratch.command("compare HEAD");
    again.env("GIT_DIR", scratch.path("repo/.git"));
    again.env("GIT_INDEX_FILE", scratch.path("repo/.git/index"));
    again.assert().prints("slower: regression").omits("Building");
    assert!(before == contents());
}

#[test]
fn submodules_are_checked_out_as_each_commit_pins_them() {
    let (library, scratch) = (Scratch::new(), Scratch::new());
    let [fast, slow] = ["100 1", "150 1"].map(|source| library.commit(source, "Work"));
    scratch.git(&["clone", "--quiet", library.path("repo").to_str().unwrap(), "library"]);
    scratch.write("mine.toml", CONFIG.replace("broken source", "broken library/source"));
    for pinned in [fast, slow] {
        scratch.git(&["-C", "library", "checkout", "--quiet", &pinned]);
        scratch.commit("unused", "Pin the library");
    }
    scratch.run("compare HEAD~ HEAD").code(1).says("slower: regression");
}

/// As `actions/checkout` leaves it: the submodule has only the commit that the head pins.
#[test]
fn a_shallow_submodule_that_moved_is_fetched_and_found_by_its_name() {
    let (library, scratch) = (Scratch::new(), Scratch::new());
    let [fast, slow] = ["100 1", "150 1"].map(|source| library.commit(source, "Work"));
    let url = format!("file://{}", library.path("repo").display());
    scratch.git(&["clone", "--quiet", "--depth=1", &url, "new"]);
    scratch.write("mine.toml", CONFIG.replace("broken source", "broken */source"));
    scratch.git(&["add", "parse.sh"]);
    for (path, pinned) in [("old", fast), ("new", slow)] {
        scratch.write("repo/.gitmodules", format!("[submodule \"core\"]\npath = {path}\n"));
        scratch.git(&["update-index", "--force-remove", "old"]);
        scratch.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{pinned},{path}")]);
        scratch.git(&["add", ".gitmodules"]);
        scratch.git(&["commit", "--quiet", "--message", "Pin the library"]);
    }
    scratch.run("compare HEAD~ HEAD").code(1).says("slower: regression");

    // A base that lacks a submodule here is not shown to be broken, so nothing is fixed.
    fs::remove_dir_all(scratch.path("it's my $cache")).unwrap();
    scratch.write("repo/.gitmodules", "");
    scratch.run("compare HEAD~ HEAD").code(1).says("submodule old is not initialised");
}

/// A stale binary would be the worst fault, so the real cargo builds a tiny stand-in for gatebench.
#[test]
fn commits_that_share_a_target_folder_each_get_their_own_binary() {
    let scratch = Scratch::new();
    scratch.write("repo/harness/Cargo.toml", "");
    scratch.commit("", "Have no worker yet");
    scratch.write("repo/Cargo.toml", "[workspace]\nmembers = ['harness/worker']\n");
    let manifest = "[package]\nname = 'gatebench-worker'\n[features]\nhand = []\n";
    scratch.write("repo/harness/worker/Cargo.toml", manifest);
    let main = r#"fn main() { eprint!(include_str!("../../../source")); std::process::exit(1) }"#;
    scratch.write("repo/harness/worker/src/main.rs", main);
    for source in ["first", "other", "first"] {
        scratch.commit(source, "Work");
    }
    scratch.commit("{", "Break the build");
    scratch.commit("final", "Repair");
    let track = stderr(&scratch.run("track HEAD --tools hand").code(0));
    let gaps = track.lines().filter(|line| line.contains("gap:"));
    let causes: Vec<&str> = gaps.filter_map(|line| line.rsplit(": ").next()).collect();
    assert_eq!(causes, ["does not build", "first", "other", "first", "does not build", "final"]);
    scratch.run("compare HEAD~5 HEAD --tools hand").code(1).says("it has no crate harness/worker");

    // The shared checkout now stands on a commit that the repository forgets.
    scratch.git(&["reset", "--quiet", "--hard", "HEAD~3"]);
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "--quiet", "--prune=now"]);
    scratch.write("repo/source", "dirty");
    scratch.run("compare HEAD --tools hand").code(1).says("1: other").says("1: dirty");
}

#[test]
fn a_changed_build_script_outside_the_repository_builds_again() {
    let scratch = Scratch::new();
    let script = scratch.path("build.sh").display().to_string();
    scratch.write(
        "mine.toml",
        CONFIG.replace("grep -v broken source > built", &format!("sh {script}")),
    );
    scratch.write("build.sh", "cp source built");
    scratch.commit("100 1", "Begin");
    scratch.run("compare HEAD HEAD").code(0).says("Building");
    scratch.run("compare HEAD HEAD").code(0).omits("Building");
    scratch.write("build.sh", "echo 0 > built");
    scratch.run("compare HEAD HEAD").code(1).says("both sides fail");
}

#[test]
fn a_partial_and_sparse_clone_fetches_what_it_lacks() {
    let (origin, scratch) = (Scratch::new(), Scratch::new());
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    origin.commit("100 1", "Begin");
    origin.commit("150 1", "Slow down");
    fs::remove_dir_all(scratch.path("repo")).unwrap();
    let url = format!("file://{}", origin.path("repo").display());
    let clone = scratch.path("repo").display().to_string();
    origin.git(&["clone", "--quiet", "--filter=blob:none", &url, &clone]);
    assert!(scratch.git(&["rev-list", "--objects", "--missing=print", "HEAD"]).contains('?'));
    scratch.git(&["config", "core.sparseCheckout", "true"]);
    scratch.write("repo/.git/info/sparse-checkout", "/source\n");
    scratch.run("compare HEAD~ HEAD").code(1).says("slower: regression");
}

#[test]
#[ignore = "needs git-lfs"]
fn files_in_lfs_are_checked_out_as_they_were() {
    let scratch = Scratch::new();
    scratch.git(&["lfs", "install", "--local", "--skip-repo"]);
    scratch.git(&["lfs", "track", "source"]);
    scratch.commit("100 1", "Begin");
    scratch.commit("150 1", "Slow down");
    assert!(scratch.git(&["show", "HEAD:source"]).contains("oid sha256:"));
    scratch.run("compare HEAD~ HEAD").code(1).says("slower: regression");
    scratch.write("repo/source", "100 1\n");
    scratch.run("compare HEAD").code(0).says("faster");
}

fn with_git_from(folder: std::path::PathBuf, scratch: &Scratch, line: &str) -> Assert {
    let path = env::var_os("PATH").unwrap();
    let mut command = scratch.command(line);
    command
        .env("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&path))).unwrap());
    command.assert()
}

#[test]
fn a_git_that_is_too_old_is_named() {
    let scratch = Scratch::new();
    scratch.write_program("bin/git", "#!/bin/sh\necho git version 1.8.3.1\n");
    let ran = with_git_from(scratch.path("bin"), &scratch, "compare HEAD");
    ran.code(1).says("needs git 2.18 or later, and the git on PATH is 1.8.3.1");
}

#[test]
#[ignore = "needs git 2.18 in the folder $OLD_GIT_BIN"]
fn the_oldest_git_compares_tracks_and_bisects() {
    let folder =
        std::path::PathBuf::from(env::var_os("OLD_GIT_BIN").expect("OLD_GIT_BIN is not set"));
    assert!(duct::cmd!(folder.join("git"), "--version").read().unwrap().contains(" 2.18."));
    let scratch = Scratch::new();
    let [_, slow, _] = ["100 1", "150 1", "150 1"].map(|source| scratch.commit(source, "Work"));
    scratch.write("repo/source", "200 1\n");
    let run = |line| with_git_from(folder.clone(), &scratch, line);
    run("compare HEAD~1").code(1).says("slower: regression");
    run("track HEAD").code(0).says("Recorded 3 commits");
    run("bisect HEAD~2 HEAD").code(0).ends(&slow);
}
