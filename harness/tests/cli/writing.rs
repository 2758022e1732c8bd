//! `write` and `verify`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Folder, NETLIST, install_peers, stderr, stdout};

const PYVERILOG: &str = "
import sys
from pyverilog.ast_code_generator.codegen import ASTCodeGenerator
from pyverilog.vparser.parser import VerilogParser
tree = VerilogParser(outputdir='.', debug=False).parse(open('plain.v').read())
sys.stdout.write(ASTCodeGenerator().visit(tree))";

const RICHER: &str = r"module richer #(parameter W = 2 + 1) (input a, output wire [W-1:0] y);
  wire signed [1:0] m [0:1][0:2], n;
  C #(.P(1), .Q(W * 2)) u [1:0] (.A(\x/y [1]), .B(), .C({a, {2{n[1:0]}}})), v ();
  and (n[0], a, ~(a | n[1]));
  assign y = a ? (n == 1) & -(~n) : n[0] ? $signed(n + 1) : (n << 1) + a * (n - 1);
endmodule
module empty; endmodule
";

#[test]
fn the_pyverilog_style_has_pyverilogs_bytes() {
    let folder = Folder::new();
    folder.command("generate --style dc --instances 400 -o dc.v").assert().success();
    folder.write("plain.v", folder.read("dc.v") + RICHER);
    let installed = stderr(&folder.command("setup").assert().success());
    let (_, environment) = installed.trim_end().rsplit_once("tools are in ").unwrap();
    let mut pyverilog = Command::new(Path::new(environment).join("bin/python"));
    let theirs =
        stdout(&pyverilog.args(["-c", PYVERILOG]).current_dir(folder.path("")).assert().success());
    let ours = stdout(&folder.command("write plain.v --style pyverilog -o -").assert().success());
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert!(ours == theirs, "the ends differ");
}

#[test]
fn removal_is_reported_and_gz_is_gzipped() {
    let folder = Folder::new();
    let mut write = folder
        .command("write top.v --drop-cell NAND? --drop-instance u1 --drop-cell X* -o out.v.gz");
    let said = stderr(&write.assert().success());
    let start = "warning: --drop-cell 'X*' matched nothing\n\
                 removed 2 instances, 0 defparams and 1 wire; 3 remaining nets lost a pin\n  1 INV\n";
    assert!(said.starts_with(start) && said.contains("1 bit lost its driver"), "{said}");
    assert!(
        said.contains("may have lost their driver") && said.ends_with("  n2 lost u3/B\n"),
        "{said}"
    );
    assert!(fs::read(folder.path("out.v.gz")).unwrap().starts_with(&[0x1F, 0x8B]));
    let text = stdout(&folder.command("write out.v.gz -o -").assert().success());
    assert!(text.contains("  wire n2;\n  INV u2 (.A(b), .Y(n2));\nendmodule"), "{text}");
}

#[test]
fn a_failed_write_leaves_out_untouched_also_when_it_is_the_input() {
    let folder = Folder::new();
    folder.write("bad.v", "module bad (");
    folder.command("write top.v bad.v -o top.v").assert().code(1);
    assert_eq!(folder.read("top.v"), NETLIST);

    // With no file allowed to grow, the failure comes in the middle of writing.
    let mut full_disk = Command::new("sh");
    full_disk.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" write top.v -o top.v"]);
    let failed = full_disk
        .arg(env!("CARGO_BIN_EXE_gatebench"))
        .current_dir(folder.path(""))
        .assert()
        .code(1);
    assert!(stderr(&failed).contains("cannot write top.v"));
    assert_eq!(folder.read("top.v"), NETLIST);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn yosys_checks_a_design_of_odd_paths_macros_gzip_and_standard_input() {
    install_peers();
    let folder = Folder::new();
    let odd = "a \"b\"; $c [d]*/-m.v";
    folder.write(
        odd,
        "`include \"near.vh\"\n`include \"far.vh\"\nmodule m (y); `NEAR `FAR `VALUE; endmodule",
    );
    folder.write("a \"b\"; $c [d]*/near.vh", "`define NEAR output y;\n");
    folder.write("x;y/far.vh", "`define FAR assign y =\n");
    folder.write("piped.v", "module p; // synopsys translate_off\n`ifndef YOSYS\nC u ();\n`endif\n// synopsys translate_on\nendmodule");
    folder.command("write top.v -o top.v.gz").assert().success();
    let mut verify = folder.command("verify -I x;y top.v.gz -");
    verify
        .args([odd, "-D", "VALUE=1 + \"; #\""])
        .stdin(File::open(folder.path("piped.v")).unwrap());
    let report = stdout(&verify.assert().success());
    assert_eq!(report.matches(" ok: ").count(), 3, "{report}");
}

#[test]
fn yosys_obeys_the_guards_on_both_sides() {
    install_peers();
    let folder = Folder::new();
    let case =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/cases/pragmas/guarded_pins.v");
    // yosys can read this only if it skips what is guarded.
    let switch = "// synopsys translate_off\nmodule s (a); rtranif0 (a, a, a); endmodule\n// synopsys translate_on\n";
    folder.write("guarded.v", fs::read_to_string(case).unwrap() + switch);
    let report = stdout(&folder.command("verify guarded.v").assert().success());
    assert!(report.contains("ok: yosys sees the same design"), "{report}");
}

#[test]
fn verify_says_when_yosys_made_no_check() {
    install_peers();
    let folder = Folder::new();
    folder.write("switch.v", "module m (a, b); inout a, b; rtranif0 (a, b, a); endmodule");
    for (args, why) in [
        ("switch.v", "yosys cannot read the original"),
        ("top.v --timeout 0.001", "yosys was stopped"),
    ] {
        let report = stdout(&folder.command(&format!("verify {args}")).assert().success());
        assert!(report.contains(&format!("this check was not made: {why}")), "{report}");
    }
    folder.write("bad.v", "module m;\n  wire;\nendmodule");
    assert!(stdout(&folder.command("verify bad.v").assert().code(1)).contains("all refuse line 2"));
}

#[test]
fn verify_fails_if_a_yosys_on_the_path_sees_a_difference() {
    let folder = Folder::new();
    let verify = || {
        let mut verify = folder.command("verify top.v");
        verify.env("GATEBENCH_HOME", folder.path("home")).env("PATH", folder.path("bin")).assert()
    };
    assert!(stdout(&verify().success()).contains("not made: yosys is not installed"));
    // The real yosys cannot be made to disagree while the writer is right.
    let outputs = "echo 'module top(a);' > original.out; echo 'module top(b);' > written.out";
    folder.write_program("bin/yosys", &format!("#!/bin/sh\necho Yosys; {outputs}\n"));
    assert!(stdout(&verify().code(1)).contains("FAILED: in module top"));
}
