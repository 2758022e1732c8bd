//! No command loses another's results, or leaves files or processes behind.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use assert_cmd::assert::OutputAssertExt;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT};
use signal_hook::flag;

use crate::support::{Exits, Folder, NETLIST, Output, install_peers, wait_until};

const SIGNALS: [Signal; 4] = [Signal::INT, Signal::HUP, Signal::TERM, Signal::KILL];
const WAITS: &str = "echo $$ >> started; until [ -e go ]; do sleep 0.02; done";

fn start(command: &mut Command) -> Child {
    // A signal that `nohup` or `&` has us ignore would stay ignored in the child. A handled one does not.
    for signal in [SIGHUP, SIGINT] {
        flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
    }
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Returns once the error stream has closed, which the janitor holds too.
fn stop(child: Child, signal: Signal) {
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert!(!child.wait_with_output().unwrap().status.success());
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn wait_for_the_end_of(pid: &str) {
    wait_until(|| !Path::new("/proc").join(pid.trim()).exists());
}

#[test]
fn runs_that_start_together_get_a_folder_each() {
    let folder = Folder::new();
    folder.add_tool("mine", "", "");
    let line = "run top.v --config tools.toml --tools mine --runs 1 --no-profile";
    for run in [(); 4].map(|()| start(&mut folder.command(line))) {
        run.wait_with_output().unwrap().assert().success();
    }
    let reports = names_in(&folder.path("reports"));
    assert_eq!(reports.len(), 4);
    assert!(reports.iter().all(|it| folder.path(&format!("reports/{it}/results.json")).exists()));
}

#[test]
fn a_folder_in_use_is_refused() {
    let folder = Folder::new();
    folder.add_tool("mine", WAITS, "");
    let first = start(&mut folder.run("top.v --tools mine --runs 1"));
    wait_until(|| folder.path("started").exists());
    folder.run("top.v --tools hand --runs 1").exits(1).tells("another gatebench is writing");
    folder.write("go", "");
    first.wait_with_output().unwrap().assert().success();
    assert_eq!(folder.row("mine")["status"], "ok");
    assert!(names_in(&folder.path("out")).iter().all(|name| !name.starts_with('.')));
}

#[test]
fn only_a_finished_run_is_replaced() {
    let folder = Folder::new();
    folder.add_tool("mine", WAITS, "");
    let run = start(&mut folder.run("top.v --tools hand,mine --runs 1"));
    wait_until(|| folder.path("started").exists());
    stop(run, Signal::KILL);
    let kept = folder.results();

    folder.write("go", "");
    folder.run("top.v --tools hand,mine --runs 1").exits(1).tells("unfinished").tells("--resume");
    assert_eq!(folder.results(), kept);
    folder.run("top.v --tools hand,mine --runs 1 --resume").exits(0);
    folder.run("top.v --tools lalr --runs 1").exits(0);
}

#[test]
fn no_signal_leaves_a_draft() {
    for signal in SIGNALS {
        let folder = Folder::new();
        folder.write("out/big.v", "old");
        let generate = start(&mut folder.command("generate --size 2GB -o out/big.v"));
        wait_until(|| names_in(&folder.path("out")).len() == 2);
        stop(generate, signal);
        assert_eq!(names_in(&folder.path("out")), ["big.v"]);
        assert_eq!(folder.read("out/big.v"), "old");
    }
}

#[test]
fn no_signal_leaves_an_unpacked_corpus_or_a_tool() {
    for signal in SIGNALS {
        let folder = Folder::new();
        folder.command("write top.v -o top.v.gz").exits(0);
        folder.add_tool("mine", WAITS, "");
        fs::create_dir(folder.path("tmp")).unwrap();
        let run = start(folder.run("top.v.gz --tools mine").env("TMPDIR", folder.path("tmp")));
        folder.wait_for("started", |pid| pid.ends_with('\n'));
        stop(run, signal);
        assert_eq!(names_in(&folder.path("tmp")), [""; 0], "{signal:?}");
        wait_for_the_end_of(&folder.read("started"));
    }
}

#[test]
fn under_nohup_a_run_outlives_its_terminal() {
    let folder = Folder::new();
    folder.add_tool("mine", WAITS, "");
    let run = start(&mut folder.wrapped(&["nohup"], &folder.run("top.v --tools mine --runs 1")));
    wait_until(|| folder.path("started").exists());
    kill_process(Pid::from_child(&run), Signal::HUP).unwrap();
    folder.write("go", "");
    run.wait_with_output().unwrap().assert().success();
}

#[test]
fn what_setup_or_track_started_ends_with_it() {
    let track = "track HEAD --config tools.toml --corpus top.v";
    for (line, signal) in ["setup", track].into_iter().flat_map(|line| SIGNALS.map(|it| (line, it)))
    {
        let folder = Folder::new();
        let stalls = format!("sleep 100 & echo $! > '{}'; wait", folder.path("started").display());
        let python = format!("#!/bin/sh\n[ $1 = -I ] && echo 3 11 && exit\n{stalls}");
        folder.write_program("bin/python3", &python);
        folder.add_tool("mine", "", &format!("build = ['sh', '-c', \"{stalls}\"]"));
        let commit =
            "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a";
        duct::cmd!("sh", "-c", commit).dir(folder.path("")).run().unwrap();

        let mut command = folder.command(line);
        command.env("PATH", folder.search_path()).env("GATEBENCH_HOME", folder.path("home"));
        let command = start(&mut command);
        folder.wait_for("started", |pid| pid.ends_with('\n'));
        stop(command, signal);
        wait_for_the_end_of(&folder.read("started"));
    }
}

/// More names than a command line, let alone one variable, can hold.
fn many_files(count: usize) -> Folder {
    let folder = Folder::new();
    let name = "n".repeat(200);
    for index in 0..count {
        let file = format!("design/{name}/{name}/{name}/{name}{index}.v");
        folder.write(&file, NETLIST.replace("top", &format!("m{index}")));
    }
    folder.write("tools.toml", "[[corpus]]\nname = 'many'\nfiles = ['design/*/*/*/*.v']\n");
    folder
}

#[test]
fn a_corpus_may_have_more_files_than_a_command_line() {
    install_peers();
    let folder = many_files(8000);
    folder.add_tool("mine", "", "");
    let lister = "command = ['sh', '-c', '[ $(wc -l < $0) = 8000 ]', '{input-list}']";
    folder.append("tools.toml", &format!("[[tool]]\nname = 'lister'\n{lister}"));
    folder.run("many --tools hand,mine,lister,slang --runs 1").exits(0);
    assert_eq!(folder.results()["corpora"][0]["counts"]["modules"], 8000);
    for tool in ["hand", "lister", "slang"] {
        assert_eq!(folder.row(tool)["status"], "ok", "{}", folder.row(tool));
    }
    assert!(folder.row("mine")["cause"].as_str().unwrap().contains("{input-list}"));
}

#[test]
#[ignore = "needs opensta"]
fn opensta_takes_more_files_than_a_variable_holds() {
    let folder = many_files(800);
    folder.run("many --tools opensta --runs 1").exits(0);
    let row = folder.row("opensta");
    assert!(row["status"] == "ok" && row["unverified"].is_null(), "{row}");
}
