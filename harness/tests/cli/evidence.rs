//! A row is `ok` only on evidence, and what we or the machine did is never charged to a tool.

use std::fs;

use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Exits, Folder, NETLIST, Output, install_peers, stdout, wait_until};

#[test]
fn every_check_of_a_sample_catches_a_backend_that_lies() {
    for (lies, workload, status, cause) in [
        ("regex:.B(n2), =>", "parse", "wrong", "reported 6 connections; there should be 7"),
        ("regex:.A(n1), .B(n2)=>.A(n2), .B(n1)", "parse", "wrong", "its digest differs"),
        ("regex:NAND2=>?", "parse", "refused", "top.v:8:"),
        ("hand:NAND2=>?\nlalr:NAND2=>?", "parse", "wrong", "our backends disagree"),
        ("hand:u1=>u8\nlalr:u1=>u9", "parse", "wrong", "our backends disagree"),
        // `hand` reads back what was written, in which alone these words occur.
        ("hand:wire n2=>?", "write", "wrong", "what it wrote cannot be read"),
        ("hand:wire n2=>wor n2", "write", "wrong", "differs from the netlist that it held"),
    ] {
        let folder = Folder::new();
        folder.write("top.v", NETLIST.replace("wire n1, n2;", "wire n1;\nwire  n2;"));
        let mut run = folder.run(&format!("top.v --tools regex --runs 1 --workloads {workload}"));
        run.env("GATEBENCH_LIES", lies).exits(1);
        let row = folder.row("regex");
        assert!(row["status"] == status, "{lies}: {row}");
        assert!(row["cause"].as_str().unwrap().contains(cause), "{lies}: {row}");
    }
}

#[test]
fn two_backends_outvote_a_third_and_the_user_is_told() {
    let folder = Folder::new();
    let mut run = folder.run("top.v --tools hand,regex --runs 1");
    run.env("GATEBENCH_LIES", "hand:u1=>u9").exits(1).tells("our backends disagree on top.v");
    assert!(folder.row("hand")["status"] == "wrong" && folder.row("regex")["status"] == "ok");
}

#[test]
fn every_check_of_verify_catches_a_backend_that_lies() {
    install_peers();
    for (lies, check, cause) in [
        ("lalr:NAND2=>NOR2", "backends", "hand and lalr differ"),
        ("regex:NAND2=>?", "backends", "only the second is refused"),
        ("hand:NAND2=>?", "backends", "only the first is refused"),
        ("hand:u1=>?\nlalr:u2=>?", "backends", "they refuse different lines"),
        ("hand:wire n2=>wor n2", "round trip", "the compact style differ"),
        ("hand:.A(a)=>.A(b)\nlalr:.A(a)=>.A(b)\nregex:.A(a)=>.A(b)", "yosys", "for the original"),
    ] {
        let folder = Folder::new();
        folder.write("top.v", NETLIST.replace("wire n1, n2;", "wire n1;\nwire  n2;"));
        let options = if check == "yosys" { "" } else { "--no-yosys" };
        let mut verify = folder.command(&format!("verify top.v {options}"));
        let said = stdout(&verify.env("GATEBENCH_LIES", lies).exits(1));
        let line = said.lines().find(|line| line.starts_with(check)).unwrap();
        assert!(line.contains("FAILED") && line.contains(cause), "{lies}: {said}");
    }
}

#[test]
fn a_built_in_driver_that_gives_no_answer_has_failed() {
    let folder = Folder::new();
    folder.write_program("bin/sta", "#!/bin/sh\necho 'cannot open the script'");
    let mut run = folder.run("top.v --tools opensta --runs 1");
    run.env("PATH", folder.search_path()).exits(0);
    let row = folder.row("opensta");
    assert_eq!(row["status"], "unavailable");
    assert_eq!(row["cause"], "its driver gave no answer: cannot open the script");
}

#[test]
fn an_exit_status_alone_is_no_crash() {
    for (script, status) in [
        ("echo '132 errors' >&2; exit 132", "refused"),
        ("echo '101 errors' >&2; exit 101", "refused"),
        ("echo '127 errors' >&2; exit 127", "refused"),
        ("sh -c 'kill -SEGV $$'; exit $?", "crashed"),
        ("no-such-program", "unavailable"),
    ] {
        let folder = Folder::new();
        folder.add_tool("mine", script, "");
        folder.run("top.v --tools mine --runs 1").exits(0);
        assert_eq!(folder.row("mine")["status"], status, "{script}");
    }
}

#[test]
fn a_corpus_that_changes_ends_the_run_and_blames_no_tool() {
    let folder = Folder::new();
    folder.add_tool("grower", "echo 'module more; endmodule' >> \"$1\"", "");
    folder.run("top.v --tools grower,hand --runs 2").exits(1).tells("top.v changed during the run");
    assert!(!folder.path("out/results.json").exists());
}

#[test]
fn compression_is_told_by_content_and_not_by_name() {
    let folder = Folder::new();
    folder.write_gzip("s.vgz", NETLIST);
    folder.write("plain.v.gz", NETLIST);
    folder.add_tool("mine", "grep -q NAND2 \"$1\"", "");
    folder.run("s.vgz plain.v.gz --tools mine --runs 1").exits(0);
    for (row, corpus) in [0, 1].map(|at| (folder.rows().remove(at), at)) {
        assert_eq!(row["status"], "ok");
        assert_eq!(folder.results()["corpora"][corpus]["bytes"], NETLIST.len());
    }
}

#[test]
fn an_interrupted_probe_is_no_missing_tool() {
    for line in ["list", "verify top.v", "run top.v --tools yosys"] {
        let folder = Folder::new();
        let stalls = format!("#!/bin/sh\ntouch '{}'; sleep 100", folder.path("probing").display());
        folder.write_program("bin/python3", &stalls);
        let mut command = folder.command(line);
        command.env("PATH", folder.search_path()).env("GATEBENCH_HOME", folder.path("home"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| folder.path("probing").exists());
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        let finished = child.wait_with_output().unwrap().assert().code(130);
        assert!(!stdout(&finished).contains("not installed"), "{line}");
    }
}

#[test]
fn a_tool_that_finds_the_disk_full_gets_no_row() {
    let folder = Folder::new();
    folder.add_tool("mine", "cp \"$1\" /dev/full", "");
    folder.run("top.v --tools mine --runs 1").exits(1).tells("TMPDIR").tells("No space left");
    assert!(!folder.path("out/results.json").exists());
}

#[test]
#[ignore = "needs the right to mount a file system"]
fn a_full_temporary_folder_is_named_and_gives_no_row() {
    let folder = Folder::new();
    folder.command("generate --size 2MB -o big.v").exits(0);
    fs::create_dir(folder.path("small")).unwrap();
    let run = folder.run("big.v --tools hand --runs 1 --workloads write");
    let mount = "mount -t tmpfs -o size=200k none small && TMPDIR=$PWD/small exec \"$@\"";
    let mut run = folder.wrapped(&["unshare", "--mount", "sh", "-c", mount, "sh"], &run);
    run.exits(1).tells("/small (TMPDIR").tells("No space left");
    assert!(!folder.path("out/results.json").exists());
}

#[test]
fn a_cached_corpus_that_was_cut_short_is_named_and_then_made_again() {
    let folder = Folder::new();
    folder.write("tools.toml", "[[corpus]]\nname = 'tiny'\nsize = '20kB'");
    let run = || {
        let mut run = folder.run("tiny --tools hand --runs 1");
        run.env("GATEBENCH_HOME", folder.path("home")).assert()
    };
    run().success();
    fs::remove_dir_all(folder.path("out")).unwrap();
    let cached = fs::read_dir(folder.path("home/corpora")).unwrap().map(|it| it.unwrap().path());
    let cached = cached.into_iter().find(|file| file.extension().unwrap() == "v").unwrap();
    fs::File::options().write(true).open(&cached).unwrap().set_len(9000).unwrap();

    run().code(1).tells(cached.to_str().unwrap()).tells("cut short");
    assert!(!folder.path("out/results.json").exists());
    run().success();
}
