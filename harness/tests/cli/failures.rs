//! Whatever a tool does becomes a row, and leaves nothing running.

use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Exits, Folder, wait_until};

/// Its grandchild leaves the session and loses its parent, as a daemon does.
const HANGS: &str = "(setsid sleep 100 & echo $! > grandchild); echo stuck >&2; sleep 100";

fn row_of(script: &str, keys: &str, options: &str) -> Value {
    let folder = Folder::new();
    folder.add_tool("mine", script, keys);
    folder.run(&format!("top.v --tools mine --runs 1 {options}")).exits(0);
    folder.row("mine")
}

fn grandchild_lives(folder: &Folder) -> bool {
    let pid: u32 = folder.read("grandchild").trim().parse().unwrap();
    Path::new(&format!("/proc/{pid}")).exists()
}

#[test]
fn a_timeout_kills_the_whole_tree() {
    let folder = Folder::new();
    folder.add_tool("mine", HANGS, "");
    folder.run("top.v --tools mine --timeout 1.5").exits(0);
    let row = folder.row("mine");
    assert_eq!(row["status"], "timeout");
    assert!(row["stderr_tail"].as_str().unwrap().starts_with("stuck"), "{row}");
    assert!(!grandchild_lives(&folder));
}

#[test]
fn a_tool_that_ends_takes_its_children_with_it() {
    let folder = Folder::new();
    folder.add_tool("mine", "sleep 100 & echo $! > grandchild", "");
    folder.run("top.v --tools mine --runs 1").exits(0);
    assert_eq!(folder.row("mine")["status"], "ok");
    assert!(!grandchild_lives(&folder));
}

#[test]
fn no_process_outlives_the_harness() {
    for (signal, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        let folder = Folder::new();
        folder.add_tool("mine", HANGS, "");
        let mut run = folder.run("top.v --tools mine");
        let mut run = run.env("TMPDIR", folder.path("")).stderr(Stdio::null()).spawn().unwrap();
        folder.wait_for("grandchild", |pid| pid.ends_with('\n'));
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert_eq!(run.wait().unwrap().code(), code);
        wait_until(|| !grandchild_lives(&folder));
    }
}

#[test]
fn the_memory_limit_counts_all_children_together() {
    let eats = "python3 -c 'import time; held = b\"x\" * 60_000_000; time.sleep(100)'";
    let row = row_of(&format!("{eats} & {eats}"), "", "--memory-limit 100MB");
    assert_eq!(row["status"], "memory-limit", "{row}");
}

#[test]
fn a_signal_is_a_crash_and_an_exit_status_a_refusal() {
    let crashed = row_of("kill -SEGV $$", "", "");
    assert_eq!(crashed["status"], "crashed");
    assert_eq!(crashed["cause"], "killed by SIGSEGV");
    let refused = row_of("echo \"$1:3: error: no\" >&2; exit 4", "", "");
    assert_eq!(refused["status"], "refused");
    assert_eq!(refused["cause"], "exit status 4: top.v:3: error: no");
}

#[test]
fn only_the_end_of_a_flood_is_kept() {
    let flood = "yes | head -c 50000000; head -c 50000000 /dev/zero >&2";
    let row = row_of(&format!("{flood}; printf '\\nlast words' >&2; exit 1"), "", "");
    let tail = row["stderr_tail"].as_str().unwrap();
    assert!(tail.ends_with("last words") && tail.len() < 5000, "{row}");
    assert_eq!(row_of("yes", "", "--timeout 0.3")["status"], "timeout");
}

#[test]
fn wrong_answers_have_no_samples() {
    for (answer, cause) in [
        (r#"{"counts": {"instances": 2}}"#, "2 instances; there should be 3"),
        (r#"{"counts": {}}"#, "no count of instances"),
        (r#"{"counts": {"instances": 3}, "seconds": 500}"#, "reported 500 s"),
        (r#"{"counts": "#, "malformed"),
    ] {
        let row = row_of(&format!("echo 'gatebench-result {answer}'"), "counts.instances = {}", "");
        assert_eq!(row["status"], "wrong");
        assert!(row["cause"].as_str().unwrap().contains(cause), "{row}");
        assert_eq!(row["samples"], serde_json::json!([]));
    }
}

#[test]
fn one_late_failure_voids_the_row() {
    let folder = Folder::new();
    folder.add_tool("mine", "echo >> runs; [ $(wc -l < runs) -lt 4 ]", "");
    folder.run("top.v --tools mine --runs 5").exits(0);
    assert_eq!(folder.row("mine")["status"], "refused");
    assert_eq!(folder.row("mine")["samples"], serde_json::json!([]));
}

#[test]
fn a_missing_tool_says_how_to_get_it() {
    let row = row_of("", "version = ['./no-such-program']\ninstall = 'run make'", "");
    assert_eq!(row["status"], "unavailable");
    assert_eq!(row["cause"], "not installed; run make");
}

#[test]
fn a_closed_error_stream_stops_no_command() {
    let folder = Folder::new();
    for line in [
        "run top.v --tools hand --runs 1 --no-profile --out out",
        "generate --instances 10 -o new.v",
        "write top.v --drop-cell NONE -o slim.v",
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        folder.command(line).stderr(closed).exits(0);
    }
    assert_eq!(folder.row("hand")["status"], "ok");
}

#[test]
fn a_closed_pipe_does_not_hide_that_our_backend_failed() {
    let folder = Folder::new();
    folder.write("broken.v", "module top (;");
    for (file, status) in [("top.v", 0), ("broken.v", 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        folder.run(&format!("{file} --tools hand --runs 1")).stdout(closed).exits(status);
    }
}
