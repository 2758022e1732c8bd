//! The edits of `write`, and its original style.

use std::fs::{self, File};
use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, stderr, stdout};

const CELLS: &str = "library (cells) {
  cell (BUF) { pg_pin (VDD) { } pin (A) { direction : input; } pin (Y) { direction : output; } }
  cell (BUF4) { pin (A) { direction : input; } pin (Y) { direction : output; } }
  cell (AND) { pin (A, B) { direction : input; } pin (Y) { direction : output; } }
}";

const CHIP: &str = "module leaf (a, y); // shared
  input a;
  output y;
  wire n;
  BUF b (.A(a), .Y(n));
  AND g (.A(n), .B(a), .Y(y));
endmodule
module pair (input a, output [1:0] y);
  leaf first (a, y[0]), second (a, y[1]);
endmodule
module chip (input a, output [3:0] y);
  pair low (.a(a), .y(y[1:0]));
  pair high (.a(a), .y(y[3:2]));
endmodule
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("cells.lib", CELLS);
    folder.write("chip.v", CHIP);
    folder
}

/// What `write` wrote in the original style, and what it said.
fn edited(folder: &Folder, edits: &str) -> (String, String) {
    let command = format!("write chip.v --liberty cells.lib -o out.v {edits}");
    let said = stderr(&folder.command(&command).assert().success());
    (folder.read("out.v"), said)
}

#[test]
fn a_path_removes_one_instance_and_copies_the_modules_that_are_shared() {
    let folder = folder();
    let (text, said) =
        edited(&folder, "--drop-path high/second/g --drop-path high/second/b --tie-off 1");
    let leaf = "\n\nmodule leaf_1 (a, y); // shared\n  input a;\n  output y;\n  assign y = 1'b1;\nendmodule";
    let pair = "\n\nmodule pair_1 (input a, output [1:0] y);\n  leaf first (a, y[0]); leaf_1 second (a, y[1]);\nendmodule";
    let expected = CHIP
        .replace("\nmodule pair", &format!("{leaf}\nmodule pair"))
        .replace("\nmodule chip", &format!("{pair}\nmodule chip"))
        .replace("pair high", "pair_1 high");
    assert_eq!(text, expected);
    assert!(said.contains("  leaf as leaf_1\n") && said.contains("tied 1 bit to 1"), "{said}");
    folder.command("check out.v --liberty cells.lib").assert().success();
    let cells = stdout(&folder.command("inspect --json out.v").assert().success());
    assert_eq!(serde_json::from_str::<serde_json::Value>(&cells).unwrap()["cells"]["AND"], 3);
}

#[test]
fn only_the_bits_that_an_edit_left_undriven_are_named_and_tied() {
    let folder = folder();
    let spare = "  AND old (.A(floating), .B(both));\n  BUF4 kept (.A(a), .Y(both));\n  BUF twin (.A(a), .Y(both));\n";
    folder.write("chip.v", CHIP.replace("  pair low", &format!("{spare}  pair low")));
    let (_, said) = edited(&folder, "--drop-cell BUF");
    assert!(
        said.contains("1 bit lost its driver") && said.contains("first/n has no driver"),
        "{said}"
    );
    let (text, _) = edited(&folder, "--drop-cell BUF --tie-off 0");
    assert_eq!(
        Vec::from_iter(text.lines().filter(|line| line.contains("assign"))),
        ["  assign n = 1'b0;"]
    );
    assert!(edited(&folder, "--drop-instance old").1.ends_with("no bit lost its driver\n"));
}

#[test]
fn buffers_are_bypassed_and_cells_swapped() {
    let folder = folder();
    let (text, said) = edited(&folder, "--bypass-cell BUF*");
    assert_eq!(
        text,
        CHIP.replace("  wire n;\n  BUF b (.A(a), .Y(n));\n", "").replace(".A(n)", ".A(a)")
    );
    assert_eq!(said, "bypassed 1 instance\n  1 BUF\n");
    assert!(edited(&folder, "--bypass-cell BUF --all").1.ends_with("  chip.v:5: BUF b in leaf\n"));
    let (text, said) = edited(&folder, "--bypass-cell * --keep b");
    assert!(
        text == CHIP && said.contains("1 instance for --keep") && said.contains("not buffers"),
        "{said}"
    );
    assert_eq!(edited(&folder, "--swap-cell B*F=B*F4").0, CHIP.replace("BUF", "BUF4"));
    assert_eq!(edited(&folder, "--swap-cell BU?=BUF4").0, CHIP.replace("BUF", "BUF4"));
}

#[test]
fn an_edit_that_cannot_be_made_writes_nothing() {
    let folder = folder();
    for (edits, status, cause) in [
        ("--drop-path high/secnod/g", 1, "the nearest name is 'second'"),
        ("--bypass-cell BUF", 1, "chip.v:5: error: cannot bypass it: its pins are unknown"),
        ("--liberty cells.lib --swap-cell BU*=BU*5", 1, "there is no cell or module BUF5"),
        ("--swap-cell BUF=BUF*", 2, "no more * than OLD"),
        ("--liberty cells.lib --swap-cell AND=BUF", 1, "BUF has no pin 'B'"),
        ("--drop-cell BUF --tie-off 0", 1, "tying off needs the directions of pins"),
        ("--swap-cell AND", 2, "OLD=NEW"),
        ("--tie-off 2", 2, "0..=1"),
    ] {
        let said = stderr(
            &folder.command(&format!("write chip.v -o out.v {edits}")).assert().code(status),
        );
        assert!(said.contains(cause) && !folder.path("out.v").exists(), "{edits}: {said}");
    }
}

#[test]
fn a_design_is_written_back_as_one_file_or_file_by_file() {
    let folder = folder();
    let [first, second] =
        ["module a;\r\n  C u ();\r\nendmodule", "\u{feff}module b; C v (); endmodule\n"];
    folder.write("rtl/a/m.v", first);
    folder.write("plain.v", second);
    folder.write("cells.v", "module C; endmodule\n");
    folder.command("write plain.v -o rtl/m.v.xz").assert().success();
    let mut joined = folder.command("write - rtl/m.v.xz -v cells.v -o -");
    joined.stdin(File::open(folder.path("rtl/a/m.v")).unwrap());
    joined.assert().success().stdout(format!("{first}\n{}", &second[3..]));

    folder
        .command("write rtl/a/m.v rtl/m.v.xz -v cells.v --drop-instance u --output-dir out")
        .assert()
        .success();
    assert_eq!(folder.read("out/a/m.v"), "module a;\r\nendmodule");
    assert!(fs::read(folder.path("out/m.v.xz")).unwrap().starts_with(b"\xFD7zXZ"));
    folder.command("write out/m.v.xz -o -").assert().success().stdout(second);
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 2);
}

#[test]
fn no_file_is_replaced_if_one_cannot_be_written() {
    let folder = folder();
    folder.write("body.vh", "BUF b ();\n");
    folder.write("last.v", "module last;\n`include \"body.vh\"\nendmodule\n");
    let refused =
        folder.command("write chip.v last.v --drop-cell BUF --output-dir .").assert().code(1);
    assert!(
        stderr(&refused).starts_with(
            "body.vh:1:1: error: the original style cannot write an edit in an included file"
        ),
        "{}",
        stderr(&refused)
    );
    assert_eq!(folder.read("chip.v"), CHIP);
}

#[test]
fn a_style_that_drops_a_pragma_warns() {
    let folder = folder();
    folder.write("m.v", "module m;\n  C u () /* synthesis keep */;\nendmodule\n");
    folder
        .command("write m.v --style compact -o -")
        .assert()
        .success()
        .stderr("")
        .stdout("module m ();\n  C u () /* synthesis keep */;\nendmodule\n\n");
    let said = stderr(&folder.command("write m.v --style pyverilog -o -").assert().success());
    assert!(
        said.starts_with("m.v:2:10: warning: a comment that tools act on is dropped"),
        "{said}"
    );
}

#[test]
fn writing_over_the_input_keeps_its_comments_and_branches() {
    let folder = folder();
    let text = "// Mine\nmodule m;\n`ifdef X\n  C v ();\n`endif\n  C   u ( );\nendmodule\n";
    folder.write("m.v", text);
    folder.command("write m.v -o m.v").assert().success();
    assert_eq!(folder.read("m.v"), text);
}

#[test]
fn hierarchical_names_and_libraries_are_left_whole() {
    let folder = folder();
    folder
        .write("m.v", "module m (output y); NAND u (); nor v (y, y, y); assign y = u.y; endmodule");
    folder.write("cells.v", "module NAND (output y); nand (y, y, y); endmodule");
    let said = stderr(&folder.command("write m.v --drop-instance u -o -").assert().code(1));
    assert!(said.contains("m.v:1: error: cannot remove it: a hierarchical name"), "{said}");
    let done = folder.command("write m.v -v cells.v --drop-cell n* -o -").assert().success();
    assert!(stderr(&done).starts_with("removed 1 instance,"));
    done.stdout("module m (output y); NAND u (); assign y = u.y; endmodule");
}

#[test]
fn a_module_that_loses_its_last_instance_draws_a_warning_or_goes() {
    let folder = folder();
    let drops = "--drop-path low --drop-path high --tie-off 0";
    assert!(
        edited(&folder, drops).1.contains("chip.v:8:1: warning: module 'pair' has lost its last")
    );
    let (text, said) = edited(&folder, &format!("{drops} --drop-dead"));
    assert!(text.starts_with("module chip") && !said.contains("warning"), "{said}");
}

#[test]
fn bits_that_are_known_to_be_driven_are_not_in_doubt() {
    let folder = folder();
    let body = "BUF u (.A(a), .Y(y)); X x (.A(a), .Y(n)); X u2 (.Y(n));";
    folder.write("chip.v", format!("module m (input a, output y); {body} endmodule"));
    let said = edited(&folder, "--drop-path u --tie-off 0").1;
    assert!(said.contains("tied 1 bit") && !said.contains("may have lost"), "{said}");
    assert!(edited(&folder, "--drop-path u2").1.ends_with("for X:\n  n lost u2/Y\n"));
}

#[test]
fn the_hierarchy_is_uniquified_or_flattened() {
    let folder = folder();
    assert_eq!(edited(&folder, "--uniquify").0.matches("endmodule").count(), 7);
    let text = edited(&folder, "--flatten --drop-pin B").0;
    assert_eq!(text.matches("endmodule").count(), 1);
    assert!(text.contains("AND \\high/second/g (.A(\\high/second/n ), .Y(y[3]));"), "{text}");
}

#[test]
fn sigterm_ends_a_write_with_130() {
    let folder = folder();
    duct::cmd!("mkfifo", folder.path("pipe.v")).run().unwrap();
    let mut write = folder.command("write pipe.v -o out.v").stderr(Stdio::null()).spawn().unwrap();
    // This returns once `write` has opened the other end.
    let _pipe = File::create(folder.path("pipe.v")).unwrap();
    kill_process(Pid::from_child(&write), Signal::TERM).unwrap();
    assert_eq!(write.wait().unwrap().code(), Some(130));
}
