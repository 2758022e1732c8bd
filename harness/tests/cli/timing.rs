//! What a sample says of CPU time, and of waiting for a CPU.

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Exits, Folder, Output, stdout};

/// Python that burns 0.2 s of CPU time on the first core.
const BURN: &str = "import os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
while time.process_time() < 0.2: pass
";

fn with_tool(script: &str) -> Folder {
    let folder = Folder::new();
    folder.write("mine.py", script);
    folder.add_tool("mine", "exec python3 mine.py", "");
    folder
}

#[test]
fn a_check_that_sleeps_is_not_taken_off_cpu_time() {
    let check = r#"time.sleep(0.18); print('gatebench-result {"check_seconds": 0.18}')"#;
    let folder = with_tool(&format!("{BURN}{check}"));
    folder.run("top.v --tools mine --runs 1").exits(0);
    let sample = &folder.row("mine")["samples"][0];
    assert!(sample["cpu_seconds"].as_f64().unwrap() >= 0.19, "{sample}");
}

#[test]
fn our_worker_reports_the_cpu_time_of_its_check() {
    let folder = Folder::new();
    let mut worker = folder.command("worker --protocol=1 --backend=hand --threads=1 top.v");
    let answer = stdout(&worker.exits(0));
    let answer: serde_json::Value =
        serde_json::from_str(answer.split_once(' ').unwrap().1).unwrap();
    assert!(answer["check_cpu_seconds"].as_f64().unwrap() > 0.0, "{answer}");
}

#[test]
fn a_starved_sample_is_flagged_and_the_load_stored() {
    let folder = with_tool(BURN);
    // It also ends by itself, should this test be killed.
    let rival = duct::cmd!("python3", "-c", BURN.replace("0.2", "20")).start().unwrap();
    let ran = folder.run("top.v --tools mine --runs 1").assert();
    rival.kill().unwrap();
    ran.success().prints("Starved");
    let figure = |name: &str| folder.row("mine")["samples"][0][name].as_f64().unwrap();
    assert!(figure("queued_seconds") > 0.1 * figure("wall_seconds") && figure("load") >= 0.0);
}
