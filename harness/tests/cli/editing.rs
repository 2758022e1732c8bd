//! The edits of `write`, and its original style.

use std::fs::{self, File};

use assert_cmd::assert::OutputAssertExt;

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
    let command = format!("write chip.v --liberty cells.lib --style original -o out.v {edits}");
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
    assert_eq!(said, "bypassed 1 instance\n  chip.v:5: BUF b in leaf\n");
    assert_eq!(edited(&folder, "--swap-cell BU?=BUF4").0, CHIP.replace("BUF", "BUF4"));
}

#[test]
fn an_edit_that_cannot_be_made_writes_nothing() {
    let folder = folder();
    for (edits, status, cause) in [
        ("--drop-path high/secnod/g", 1, "the nearest name is 'second'"),
        ("--bypass-cell BUF", 1, "chip.v:5: error: cannot bypass it: its pins are unknown"),
        ("--liberty cells.lib --bypass-cell AND", 1, "other pins than one input and one output"),
        ("--liberty cells.lib --swap-cell AND=BUF", 1, "BUF has no pin 'B'"),
        ("--drop-cell BUF --tie-off 0", 1, "--tie-off needs the directions of pins"),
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
    folder.command("write plain.v --style original -o rtl/m.v.xz").assert().success();
    let mut joined = folder.command("write - rtl/m.v.xz -v cells.v --style original -o -");
    joined.stdin(File::open(folder.path("rtl/a/m.v")).unwrap());
    joined.assert().success().stdout(format!("{first}\n{}", &second[3..]));

    folder
        .command("write rtl/a/m.v rtl/m.v.xz -v cells.v --drop-instance u --output-dir out")
        .assert()
        .success();
    assert_eq!(folder.read("out/a/m.v"), "module a;\r\nendmodule");
    assert!(fs::read(folder.path("out/m.v.xz")).unwrap().starts_with(b"\xFD7zXZ"));
    folder.command("write out/m.v.xz --style original -o -").assert().success().stdout(second);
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
        .command("write m.v -o -")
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
