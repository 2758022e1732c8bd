//! `stats`, and the options of all commands that parse.

use std::fs::File;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::support::{Exits, Folder, Output, stderr, stdout};

const WITH_MACROS: &str =
    "`include \"cell.vh\"\nmodule m; `ifdef TWO `CELL u1 (); `endif `CELL u2 (); endmodule\n";

fn stats(folder: &Folder, args: &str) -> Value {
    let mut command = folder.command(&format!("stats --json --digest {args}"));
    let finished =
        command.env("DESIGN", "rtl").stdin(File::open(folder.path("top.v")).unwrap()).assert();
    serde_json::from_str(&stdout(&finished.success())).unwrap()
}

/// Each thread costs 66 MB of address space, so 32 of them would leave none for the netlist.
#[test]
fn many_threads_fit_under_a_limit_on_address_space() {
    let folder = Folder::new();
    let instances = |n| format!("X \\{n:/>150} (.A(a{n}), .Y(a{n}));\n");
    let body: String = (0..60_000).map(instances).collect();
    folder.write("big.v", format!("module m;\n{body}endmodule\n"));
    let limit = ["sh", "-c", "ulimit -v 600000; exec \"$@\"", "sh"];
    let mut limited = folder.wrapped(&limit, &folder.command("stats --json --threads 32 big.v"));
    limited.exits(0).prints("\"instances\":60000");
}

#[test]
fn counts_are_the_same_by_any_route() {
    let folder = Folder::new();
    let found = stats(&folder, "top.v");
    let expected = json!({"modules": 1, "ports": 3, "instances": 3, "connections": 7, "assigns": 0,
                          "nets": 5, "opaque": 0, "digest": found["digest"]});
    assert_eq!(found, expected);
    for args in ["-", "top.v --backend lalr", "top.v --backend regex --threads 3"] {
        assert_eq!(stats(&folder, args), found, "{args}");
    }
    folder.command("stats top.v").exits(0).prints("connections  7\n");
}

#[test]
fn diagnostics_go_to_standard_error_with_the_right_status() {
    let folder = Folder::new();
    folder.write("rtl.v", "module m;\n  always @(a) b = a;\nendmodule\n");
    assert!(stderr(&folder.command("stats rtl.v").exits(0)).starts_with("rtl.v:2:3: warning: "));
    let strict = folder.command("stats --strict rtl.v").exits(1).stdout("");
    assert!(stderr(&strict).starts_with("rtl.v:2:3: error: "));
    for args in ["", "top.v --threads 0", "top.v --cpu z80", "top.v -D 1x", "- -"] {
        folder.command(&format!("stats {args}")).exits(2);
    }
}

#[test]
fn a_name_in_an_error_cannot_steer_the_terminal() {
    let refused = Folder::new().command("stats").arg("gone\x1b[2J.v").exits(1);
    assert!(stderr(&refused).starts_with(r"gone\u{1b}[2J.v:1:1: error"), "{}", stderr(&refused));
}

#[test]
fn file_lists_equal_their_command_line() {
    let folder = Folder::new();
    folder.write("rtl/m.v", WITH_MACROS);
    folder.write("rtl/my headers/cell.vh", "`define CELL INV\n");
    folder.write("headers/cell.vh", "`define CELL INV\n");
    folder
        .write("rtl/own.f", "\u{feff}+incdir+none+\"my headers\" # beside the list\r\n-v m.v\r\n");
    folder.write("lists/all.f", "// all\n+define+TWO+W=4 /* not.v\n */ -F ${DESIGN}/own.f\n");
    folder.write("lists/nested.f", "-f \\\r\n lists/all.f \\\n$DESIGN/..//top.v \\");
    let expected = stats(&folder, "-D TWO -I headers rtl/m.v top.v");
    assert_eq!(expected["instances"], 5);
    assert_eq!(stats(&folder, "-f lists/nested.f"), expected);
    assert_eq!(stats(&folder, "-f lists/all.f top.v"), expected);
    assert_ne!(stats(&folder, "top.v -f lists/all.f"), expected);
}

#[test]
fn a_bad_file_list_is_refused_with_its_place() {
    let folder = Folder::new();
    let faults = [
        ("-f ./a.f", "includes itself"),
        ("$NOT_SET/a.v", "NOT_SET is not set"),
        ("-liblist lib", "'-liblist' is not known"),
        ("-y", "needs a folder"),
        ("-v", "needs a file"),
        ("/* a.v", "never closed"),
    ];
    for (entry, cause) in faults {
        folder.write("a.f", format!("top.v\n  {entry}\n"));
        folder.command("stats -f a.f").exits(1).tells("a.f:2:3").tells(cause);
    }
}

#[test]
fn a_simulator_s_list_is_read_as_it_stands() {
    let folder = Folder::new();
    folder.write("m.v", WITH_MACROS);
    folder.write("headers/cell.vh", "`define CELL INV\n");
    let expected = stats(&folder, "-D TWO -I headers m.v top.v");
    for list in [
        "-sverilog -timescale=1ns/1ps -incdir headers -define TWO m.v// top.v\ntop.v//note m.v",
        "-timescale 1ns/1ps -top m -Iheaders -DTWO -debug_access+all m.v/* a.v */ .//top.v",
        "--top-module m -I headers -D TWO=\"a b\" -Wno-fatal +v2k m.v top.v",
    ] {
        folder.write("a.f", list);
        assert_eq!(stats(&folder, "-f a.f"), expected, "{list}");
    }
    let said = stderr(&folder.command("stats -f a.f").exits(0));
    assert!(said.starts_with("a.f:1:1: warning: '--top-module' is ignored"), "{said}");
}

#[test]
fn library_folders_give_the_cells_that_are_used_and_not_defined() {
    let folder = Folder::new();
    let chip = "`define INNER B\nmodule chip; A a (); C c (); NONE n (); \\../top t (); endmodule";
    folder.write("chip.v", format!("{chip} module C; endmodule"));
    folder.write("first/A.v", "module A; `INNER b (); A again (); endmodule");
    folder.write("second/B.sv", "module B; endmodule");
    folder.write("second/B.vlib", "module B (other); endmodule");
    for unread in ["second/A.v", "first/C.v", "first/UNUSED.v"] {
        folder.write(unread, "broken");
    }
    let expected = stats(&folder, "chip.v first/A.v second/B.sv");
    assert_eq!(stats(&folder, "chip.v -y first -y second"), expected);
    assert_eq!(stats(&folder, "chip.v -v first/A.v -y second --backend lalr"), expected);
    folder.write("a.f", "chip.v -y first -y second +libext+.v+.vlib");
    assert_eq!(stats(&folder, "-f a.f"), stats(&folder, "chip.v first/A.v second/B.vlib"));
    folder.command("verify --no-yosys -f a.f").exits(0);
    let ran = folder.command("stats chip.v -y gone").exits(0);
    ran.tells("gone:1:1: warning: cannot read the library folder");
}
