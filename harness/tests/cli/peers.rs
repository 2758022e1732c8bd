//! The built-in external tools.

use std::fs;

use crate::support::{Exits, Folder, NETLIST, Output, install_peers};

const ODD_PATH: &str = "a b'c\"; $d [e] {input}/-f *#.v";

fn assert_all_ok(folder: &Folder, rows: usize) {
    assert_eq!(folder.rows().len(), rows);
    for row in folder.rows() {
        assert!(row["status"] == "ok" && row["unverified"].is_null(), "{row}");
        assert!(row["samples"][0]["startup_seconds"].is_number(), "{row}");
    }
}

#[test]
fn peers_read_write_and_edit_a_design_of_odd_files_and_leave_nothing_behind() {
    install_peers();
    let folder = Folder::new();
    folder.write(&format!("design/{ODD_PATH}"), NETLIST);
    folder.write_gzip("design/other.v.gz", &NETLIST.replace("top", "other"));
    let files = "files = ['design/*/*.v', 'design/*.gz']";
    folder.write("tools.toml", format!("[[corpus]]\nname = 'both'\n{files}"));

    let tools = "--tools hand,yosys,yosys-defer,pyverilog,slang";
    folder.run(&format!("both {tools} --runs 1 --workloads parse,write,edit")).exits(0);
    assert_all_ok(&folder, 5 + 3 + 3);
    assert_eq!(folder.results()["corpora"][0]["counts"]["instances"], 6);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4, "ours, and `out`");
}

#[test]
fn a_peer_that_counts_differently_is_not_wrong() {
    install_peers();
    let folder = Folder::new();
    let items = "input [1:0] a; output [1:0] y; nand (n, a[0], a[1]); INV u[1:0] (.A(~a), .Y(y));";
    folder.write("top.v", format!("module top (a, y); {items} endmodule module empty; endmodule"));
    folder.run("top.v --tools yosys,slang --runs 1").exits(0);
    assert_all_ok(&folder, 2);
}

#[test]
fn peers_refuse_what_they_cannot_read() {
    install_peers();
    let folder = Folder::new();
    folder.write("top.v", NETLIST.replace("wire n1, n2;", "wire n1, , n2;"));
    folder.run("top.v --tools yosys,pyverilog,slang --runs 1").exits(0);
    assert_eq!(folder.rows().len(), 3);
    for row in folder.rows() {
        assert!(
            row["status"] == "refused" && row["cause"].as_str().unwrap().contains(":4"),
            "{row}"
        );
    }
}

#[test]
fn a_failed_setup_still_compares_our_backends() {
    let folder = Folder::new();
    folder.write_program("bin/python3", "#!/bin/sh\necho 'no network' >&2; exit 1");
    let mut run = folder.run("top.v --setup --tools hand,pyverilog --runs 1");
    run.env("GATEBENCH_HOME", folder.path("home")).env("PATH", folder.path("bin"));
    run.exits(0).tells("no network");
    assert_eq!(folder.row("hand")["status"], "ok");
    let cause = folder.row("pyverilog")["cause"].as_str().unwrap().to_owned();
    assert!(cause.starts_with("not installed; ") && cause.contains("gatebench setup"), "{cause}");
}

/// Gives the driver the few commands that it uses, as Design Compiler's manual describes them.
const DC_STAND_IN: &str = r#"#!/usr/bin/env tclsh
if {$argv eq "-version"} { puts "\ndc_shell version - stand-in"; exit }
close [open command.log w]
set designs {}
proc read_verilog {flag files} {
    foreach file $files { lappend ::designs {*}[regexp -all -inline {\mmodule \w+} [read [open $file]]] }
}
proc get_designs {args} { return $::designs }
proc sizeof_collection {collection} { llength $collection }
source [lindex $argv 1]
"#;

#[test]
#[ignore = "needs tclsh"]
fn dc_works_against_a_stand_in() {
    let folder = Folder::new();
    folder.write_program("bin/dc_shell", DC_STAND_IN);
    folder.write(ODD_PATH, NETLIST);
    let mut run = folder.run("--tools dc --runs 1");
    run.arg(ODD_PATH).env("PATH", folder.search_path()).exits(0);
    assert_all_ok(&folder, 1);
    assert_eq!(folder.results()["tools"][0]["version"], "dc_shell version - stand-in");
    assert!(!folder.path("command.log").exists());
}

#[test]
#[ignore = "needs opensta"]
fn opensta_reads_and_refuses() {
    let folder = Folder::new();
    folder.write(ODD_PATH, NETLIST);
    folder.write("bad.v", "module m; wire a b; endmodule");
    folder.write("skips.v", NETLIST.replace("INV u2", "INV #(.W(1)) u2"));
    fs::create_dir(folder.path("a b")).unwrap();
    let mut run = folder.run("bad.v skips.v --tools opensta --runs 1");
    run.env("GATEBENCH_HOME", folder.path("a b")).env("TMPDIR", folder.path("a b"));
    run.arg(ODD_PATH).exits(0);
    let [bad, skips, good] = &folder.rows()[..] else { panic!("three corpora make three rows") };
    assert!(bad["status"] == "refused" && skips["status"] == "refused", "{bad} {skips}");
    assert!(skips["cause"].as_str().unwrap().contains("line 6"), "{skips}");
    assert!(good["status"] == "ok" && good["unverified"].is_null(), "{good}");
}

#[test]
#[ignore = "needs verilator"]
fn verilator_is_checked_by_pins_and_refuses() {
    let folder = Folder::new();
    let long = format!("\\{}/a__b ", "x".repeat(200));
    let items =
        format!("wire [3:0] {long}; INV \\u[0] (.A({{{long}[2:1], a, 1'b0}}), .Y()); endmodule");
    folder.write(ODD_PATH, NETLIST.replace("endmodule", &items));
    folder.write("bad.v", "module m; wire a b; endmodule");
    folder.run("bad.v --tools verilator --runs 1").arg(ODD_PATH).exits(0);
    let [bad, good] = &folder.rows()[..] else { panic!("two corpora make two rows") };
    assert_eq!(bad["status"], "refused");
    assert!(good["checked"] == "pins" && good["check_note"].is_null(), "{good}");

    // This one reads other pins than those that it was given.
    let real = which::which("verilator_bin").unwrap();
    let swap = format!("#!/bin/sh\nsed -i 's/A(a)/A(b)/' input0/*\nexec {real:?} \"$@\"");
    folder.write_program("bin/verilator_bin", &swap);
    let mut run = folder.run("top.v --tools verilator --runs 1");
    run.env("PATH", folder.search_path()).exits(0);
    assert_eq!(folder.row("verilator")["status"], "wrong");
}

#[test]
fn sverilogparse_is_built_only_from_its_pinned_commit() {
    let folder = Folder::new();
    folder.write("other/sverilogparse/Cargo.toml", "[package]\nversion = '0.3.3'");
    duct::cmd!("tar", "czf", "other.tar.gz", "other").dir(folder.path("")).run().unwrap();
    for (archive, why) in [("other.tar.gz", "does not hold commit"), ("top.v", "cannot unpack")] {
        let mut setup = folder.command(&format!("setup --build sverilogparse --source {archive}"));
        setup.env("GATEBENCH_HOME", folder.path("home")).exits(1).tells(why).tells(archive);
    }
    let mut run = folder.run("top.v --tools sverilogparse");
    run.env("GATEBENCH_HOME", folder.path("home")).exits(0);
    assert!(folder.row("sverilogparse")["cause"].as_str().unwrap().contains("setup --build"));
}

#[test]
fn a_row_says_what_was_put_in_place_of_the_input() {
    let folder = Folder::new();
    folder.write_gzip("top.v.gz", &NETLIST.replace(".Y(y)", ".Y(y), .VPWR(a)"));
    let pins = ["A", "B", "Y"].map(|pin| format!("pin ({pin}) {{ direction : input; }}")).concat();
    let library = format!("library (l) {{ cell (NAND2) {{ pg_pin (VPWR) {{ }} {pins} }} }}");
    folder.write("cells.lib", library);
    folder.add_tool("linker", "", "env.CELLS = '{liberty}'");
    folder.run("top.v.gz --liberty cells.lib --tools hand,linker --runs 1").exits(0);
    assert_eq!(folder.row("hand")["given"], serde_json::json!(["text unpacked off the clock"]));
    let given = "off the clock; stubs for 1 cell; stubs in place of 1 library cell";
    assert!(folder.read("out/report.md").contains(given), "{}", folder.row("linker"));
}

#[test]
#[ignore = "needs yosys on PATH"]
fn without_setup_a_yosys_on_the_path_is_used() {
    let folder = Folder::new();
    folder.write(ODD_PATH, format!("{NETLIST} module empty; endmodule"));
    let mut run = folder.run("--tools yosys,yosys-defer --runs 1 --workloads parse,write,edit");
    run.arg(ODD_PATH).env("GATEBENCH_HOME", folder.path("the home")).exits(0);
    assert_all_ok(&folder, 4);
}
