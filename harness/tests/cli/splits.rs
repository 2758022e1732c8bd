//! `profile --lines` and `--heap` on programs whose true profile is known. The worker's own tests
//! do the same for our sampler and our allocator.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use assert_cmd::assert::Assert;

use crate::support::{Exits, Folder, Output, install_peers, stderr, stdout, weight_under};

const C: (&str, &str) = ("split.c", include_str!("../programs/split.c"));
const RUST: (&str, &str) = ("split.rs", include_str!("../programs/split.rs"));
const PYTHON: (&str, &str) = ("split.py", include_str!("../programs/split.py"));
const NOBODY: u32 = 65534;

/// A program, as the tools `time` and `heap`.
struct Program {
    folder: Folder,
    source: (&'static str, &'static str),
}

impl Program {
    fn new(source: (&'static str, &'static str), command: &str, more_keys: &str) -> Self {
        let folder = Folder::new();
        folder.write(source.0, source.1);
        let entry = |name| {
            format!(
                "[[tool]]\nname = '{name}'\ncommand = [{command}, '{name}', '{{input}}']\n{more_keys}\n"
            )
        };
        folder.write("tools.toml", entry("time") + &entry("heap"));
        Self { folder, source }
    }

    fn compiled(source: (&'static str, &'static str), compiler: &str, command: &str) -> Self {
        let program = Self::new(source, command, "");
        let mut words = compiler.split(' ');
        let mut compiler = Command::new(words.next().unwrap());
        compiler
            .args(words)
            .arg(program.folder.path(source.0))
            .arg("-o")
            .arg(program.folder.path("split"))
            .exits(0);
        program
    }

    fn python() -> Self {
        install_peers();
        // memray is started through `PYTHONPATH` too.
        let keys = "profiler = 'py-spy'\nenv = { PYTHONPATH = '.' }";
        Self::new(PYTHON, "'{python}', '-u', 'split.py'", keys)
    }

    fn profile(&self, tool_and_flags: &str) -> Command {
        self.folder.command(&format!(
            "profile top.v --config tools.toml --out out --tool {tool_and_flags}"
        ))
    }

    #[track_caller]
    fn assert_split(&self, tool: &str, shares: &[(&str, f64)]) {
        let folded = self.folder.read(&format!("out/{tool}--top.v.folded"));
        for (function, expected) in shares {
            let share =
                100.0 * weight_under(&folded, function) as f64 / weight_under(&folded, "") as f64;
            assert!((share - expected).abs() < 5.0, "{function} has {share}%:\n{folded}");
        }
    }

    /// The first line that is listed is the one with this comment, and comes with its text.
    #[track_caller]
    fn assert_first_line(&self, finished: &Assert, comment: &str) {
        let (name, source) = self.source;
        let (index, text) =
            source.lines().enumerate().find(|(_, line)| line.contains(comment)).unwrap();
        let printed = stdout(finished);
        let first =
            printed.lines().find(|line| line.contains(&format!("{name}:"))).unwrap_or_default();
        assert!(
            first.contains(&format!(" {name}:{} ", index + 1)) && first.ends_with(text.trim()),
            "{printed}"
        );
    }

    fn assert_time(&self, mut command: Command) -> Assert {
        let finished = command.exits(0);
        self.assert_split("time", &[("three_quarters", 75.0), ("one_quarter", 25.0)]);
        self.assert_first_line(&finished, "hottest");
        finished
    }

    fn assert_heap(&self, profiler: &str) {
        let finished = self.profile("heap --heap --lines").exits(0);
        self.assert_split("heap", &[("sixty", 75.0), ("twenty", 25.0)]);
        assert!(!self.folder.read("out/heap--top.v.folded").contains("freed_earlier"));
        self.assert_first_line(&finished, "largest");
        let printed = stdout(&finished);
        assert!(
            printed.contains(&format!("by {profiler}: 8"))
                && printed.contains("% of the peak resident memory"),
            "{printed}"
        );
        let site: Vec<&str> = printed
            .lines()
            .find(|line| line.contains("sixty"))
            .unwrap()
            .split_whitespace()
            .collect();
        // Python also allocates the list.
        assert!(matches!(site[1..4], ["60.0", "MB", "60" | "61" | "62"]), "{printed}");
    }
}

#[test]
#[ignore = "needs perf, binutils and a C compiler"]
fn c_has_its_inlined_split_and_line_for_a_user_who_is_not_root() {
    let program = Program::compiled(C, "cc -O2 -g -no-pie", "'./split'");
    // That user may be unable to reach the build's folder.
    let (home, gatebench) = (program.folder.path(""), program.folder.path("gatebench"));
    Command::new("cp").arg(env!("CARGO_BIN_EXE_gatebench")).arg(&gatebench).exits(0);
    fs::set_permissions(&home, fs::Permissions::from_mode(0o777)).unwrap();
    let mut command = Command::new(gatebench);
    command.args(program.profile("time --lines").get_args()).current_dir(&home);
    command.env("HOME", &home).env("GATEBENCH_HOME", home.join("cache"));
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    let finished = program.assert_time(command);
    let paranoid = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").unwrap();
    assert_eq!(stdout(&finished).contains("without time in the kernel"), paranoid.trim() == "2");
}

#[test]
#[ignore = "needs perf and binutils"]
fn rust_has_its_inlined_split_and_line() {
    let program = Program::compiled(RUST, "rustc -O -Cdebuginfo=limited", "'./split'");
    program.assert_time(program.profile("time --lines"));
}

#[test]
#[ignore = "needs ptrace"]
fn python_has_its_split_and_line() {
    let program = Program::python();
    program.assert_time(program.profile("time --lines"));
}

#[test]
#[ignore = "needs heaptrack and a C compiler"]
fn c_and_rust_have_their_heaps() {
    Program::compiled(C, "cc -O2 -g", "'./split'").assert_heap("heaptrack");
    Program::compiled(RUST, "rustc -O -Cdebuginfo=limited", "'./split'").assert_heap("heaptrack");
}

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn a_heap_is_found_behind_a_script() {
    let program = Program::compiled(C, "cc -O2 -g", "'./wrapper'");
    program.folder.write_program("wrapper", "#!/bin/sh\n./split \"$@\"\nexit\n");
    program.assert_heap("valgrind");
}

#[test]
fn a_growth_that_does_not_repeat_is_not_named() {
    let program = Program::python();
    // Of the four runs that two profiles make, only the last holds more.
    let counted = "with open('runs', 'a+') as runs:\n    runs.write('x')\n    fluke = bytes(9_000_000 * (runs.tell() == 4))\n";
    program.folder.write("split.py", counted);
    let finished = program.profile("heap --heap --against heap").exits(0);
    assert!(stderr(&finished).contains("Checking that the difference repeats"));
    finished.prints("No function grew");
}

#[test]
fn python_has_its_heap() {
    Program::python().assert_heap("memray");
}

#[test]
#[ignore = "needs heaptrack and a C compiler"]
fn a_tool_without_lines_is_told_how_to_get_them_and_a_grown_heap_is_named() {
    let program = Program::compiled(C, "cc -O2", "'./split'");
    let ran = program.profile("heap --heap --lines").exits(0);
    ran.tells("no line information. Build it with debug information");

    let earlier =
        program.folder.read("out/heap--top.v.folded").replace("twenty 20000000", "twenty 5000000");
    program.folder.write("out/heap--top.v.folded", earlier);
    let against = "heap --heap --lines --against out/heap--top.v.folded";
    let printed = stdout(&program.profile(against).exits(0));
    let grown: Vec<&str> =
        printed.split_once("Function that grew").unwrap().1.split_whitespace().collect();
    assert_eq!(grown, ["5.00", "MB", "20.0", "MB", "twenty"]);
}
