//! Every tool is checked pin by pin, and each row says how far.

use serde_json::Value;

use crate::support::{Exits, Folder, NETLIST, install_peers, stdout};

/// Hierarchy, buses in both directions, constants, aliases, an open port and odd names.
const RICH: &str = r"module half (a, y, spare);
  input [1:0] a; output y; output [1:0] spare; wire \n/1 ;
  NAND2 \u/1 (.A(a[0]), .B(a[1]), .Y(\n/1 ));
  INV \u[2] (.A(\n/1 ), .Y(y));
  assign spare = a;
endmodule
module top (a, b, y, z);
  input [3:0] a; input b; output y; output [1:0] z; wire \w[3] ; wire [0:2] v;
  half h (.a({a[3], 1'b0}), .y(\w[3] ));
  RAM r (.D({a[2:0], b}), .Q(v), .E(1'b1), .N());
  INV i (.A(\w[3] ), .Y(y));
  BUF p (b, unused);
  FILL f ();
  assign z = v[0:1];
endmodule
";
/// najaeda refuses a second top.
const OTHER_TOP: &str = "module other (a); input a; INV i (.A(a)); endmodule";

/// Adds a tool that reads nothing, and whose `write` is a `sed` of the input.
fn add_editor(folder: &Folder, name: &str, script: &str, more_keys: &str) {
    folder.write(&format!("{name}.sed"), script);
    let write =
        format!(r#"['sh', '-c', 'sed -f {name}.sed "$0" > "$1"', '{{input}}', '{{output}}']"#);
    folder.add_tool(name, "", &format!("write = {write}\n{more_keys}"));
}

fn text<'a>(row: &'a Value, field: &str) -> &'a str {
    row[field].as_str().unwrap_or_else(|| panic!("no {field} in {row}"))
}

fn assert_all_pins(folder: &Folder, rows: usize) {
    assert_eq!(folder.rows().len(), rows);
    for row in folder.rows() {
        assert!(row["checked"] == "pins" && row["check_note"].is_null(), "{row}");
    }
}

#[test]
fn a_write_command_is_enough_and_one_swapped_pair_is_named() {
    let folder = Folder::new();
    add_editor(&folder, "renamer", "s/n1/inner/g", "");
    add_editor(&folder, "swapper", "s/.A(n1), .B(n2)/.A(n2), .B(n1)/", "");
    folder.add_tool("mute", "", "");
    let counter = r#"echo 'gatebench-result {"counts": {"instances": 3}}'"#;
    folder.add_tool("counter", counter, "counts.instances = {}\nwrite = ['false']");
    let mut run = folder.run("top.v --tools hand,renamer,swapper,mute,counter --runs 2");
    let table = stdout(&run.exits(0));
    let checked =
        ["hand", "renamer", "mute", "counter"].map(|tool| folder.row(tool)["checked"].clone());
    assert_eq!(checked, ["pins", "pins", "none", "counts"]);
    assert!(
        folder.row("renamer")["unverified"].is_null() && folder.row("mute")["unverified"] == true
    );
    assert!(table.contains("counter: pins not checked, as it could not write back"), "{table}");
    let swapper = folder.row("swapper");
    assert!(swapper["status"] == "wrong" && text(&swapper, "cause").contains("u3/"), "{swapper}");
}

#[test]
fn pins_are_checked_once_and_off_the_clock() {
    let folder = Folder::new();
    let write = r#"write = ['sh', '-c', 'printf w >> log; cp "$0" "$1"', '{input}', '{output}']"#;
    folder.add_tool("mine", "printf r >> log", write);
    folder.run("top.v --tools mine --runs 3").exits(0);
    assert_eq!(folder.read("log").matches('w').count(), 1);
    assert_eq!(folder.row("mine")["samples"].as_array().unwrap().len(), 3);
}

#[test]
fn a_rewritten_gate_is_judged_by_what_it_computes() {
    let folder = Folder::new();
    folder.write("top.v", NETLIST.replace("INV u2 (.A(b), .Y(n2))", "not g (n2, b)"));
    let (lower, excused) = ("s/not g (n2, b)/assign n2 = ~b/", "pins.unless = ['gates']");
    add_editor(&folder, "lowers", lower, "");
    add_editor(&folder, "lowers_badly", &lower.replace("~b", "~a"), excused);
    add_editor(&folder, "also_swaps", &format!("{lower}; s/.A(a), .Y(n1)/.A(n1), .Y(a)/"), excused);
    add_editor(&folder, "miswires_gate", "s/(n2, b)/(n2, a)/", excused);
    let tools = "lowers,lowers_badly,also_swaps,miswires_gate";
    folder.run(&format!("top.v --tools {tools} --runs 1")).exits(0);
    let lowers = folder.row("lowers");
    assert!(lowers["checked"] == "pins" && lowers["check_note"].is_null(), "{lowers}");
    for tool in tools.split(',').skip(1) {
        assert_eq!(folder.row(tool)["status"], "wrong", "{}", folder.row(tool));
    }
}

#[test]
fn a_declared_excuse_covers_its_own_statements_and_no_others() {
    let swap = "s/.A(n1), .B(n2)/.A(n2), .B(n1)/";
    let power = "TAP t (.G(a)\n`ifdef POWER\n, .V(b)\n`endif\n);";
    let guarded =
        "// synthesis translate_off\nMONITOR m (.A(n1), .B(n2));\n// synthesis translate_on";
    for (feature, statement, rewrite) in [
        ("opaque", "initial $display(n1, n2);", "/initial/d"),
        ("macros", power, "/`/d"),
        ("pragmas", guarded, "/MONITOR/d"),
        ("arrays", "TIE t[1:0] (.A({n1, n2}));", "/TIE/d"),
        ("parameters", "LUT #(.INIT(1)) t (.A(n1));", "s/#(.INIT(1))//"),
    ] {
        let folder = Folder::new();
        folder.write("top.v", NETLIST.replace("endmodule", &format!("{statement}\nendmodule")));
        let excused = format!("pins.unless = ['{feature}']");
        add_editor(&folder, "declares", rewrite, &excused);
        add_editor(&folder, "does_not", rewrite, "");
        add_editor(&folder, "also_swaps", &format!("{rewrite}; {swap}"), &excused);
        folder.run("top.v --tools declares,does_not,also_swaps --runs 1").exits(0);
        let declares = folder.row("declares");
        assert!(declares["checked"] == "pins" && declares["check_note"].is_string(), "{declares}");
        assert_eq!(folder.row("does_not")["status"], "wrong", "{feature}");
        assert!(text(&folder.row("also_swaps"), "cause").contains("u3/"), "{feature}");
    }

    let folder = Folder::new();
    folder.write("top.v", "module top (y); output y; reg y;\ninitial y = 0;\nendmodule");
    add_editor(&folder, "declares", "/initial/d", "pins.unless = ['opaque']");
    folder.run("top.v --tools declares --runs 1").exits(0);
    assert_eq!(folder.row("declares")["checked"], "none", "nothing was left to compare");
}

#[test]
fn the_direction_of_an_assign_and_the_order_of_ports_count_unless_declared() {
    let folder = Folder::new();
    folder.write("top.v", NETLIST.replace(".A(a), .Y(n1));", ".A(w), .Y(n1)); assign w = a;"));
    for (feature, rewrite) in
        [("aliases", "s/w = a/a = w/"), ("port-order", "s/(a, b, y)/(b, a, y)/")]
    {
        add_editor(&folder, feature, rewrite, &format!("pins.unless = ['{feature}']"));
        add_editor(&folder, "strict", rewrite, "");
        folder.run(&format!("top.v --tools {feature},strict --runs 1")).exits(0);
        assert_eq!([feature, "strict"].map(|it| folder.row(it)["status"].clone()), ["ok", "wrong"]);
    }
}

#[test]
fn a_backend_that_misconnects_a_pin_has_it_named() {
    let folder = Folder::new();
    let mut run = folder.run("top.v --tools regex --runs 1");
    run.env("GATEBENCH_LIES", "regex:.A(n1), .B(n2)=>.A(n2), .B(n1)").exits(1);
    assert!(text(&folder.row("regex"), "cause").contains("u3/"), "{}", folder.row("regex"));
}

#[test]
fn the_python_peers_hold_every_pin() {
    install_peers();
    let folder = Folder::new();
    folder.write("top.v", RICH);
    let tools = "yosys,yosys-defer,pyverilog,slang,najaeda,python-regex";
    folder.command(&format!("accepts top.v --tools {tools} --out out")).exits(0);
    assert_all_pins(&folder, 6);
    assert!(folder.row("najaeda")["link_seconds"].is_number());
}

#[test]
fn an_array_that_yosys_rewrites_leaves_the_rest_of_its_module_checked() {
    install_peers();
    let folder = Folder::new();
    folder.write("top.v", NETLIST.replace("wire n1, n2;", "wire n1, n2; TIE t[1:0] (.A({a, b}));"));
    folder.run("top.v --tools yosys --runs 1").exits(0);
    let row = folder.row("yosys");
    assert!(row["checked"] == "pins" && text(&row, "check_note").contains("arrays"), "{row}");
}

#[test]
#[ignore = "needs opensta, iverilog and yosys on PATH"]
fn the_systems_peers_hold_every_pin_with_stubs_or_a_library() {
    let folder = Folder::new();
    folder.write("top.v", format!("{RICH}{OTHER_TOP}"));
    folder.run("top.v --tools opensta,iverilog,yosys-system --runs 1").exits(0);
    assert_all_pins(&folder, 3);
    assert!(folder.row("opensta")["link_seconds"].is_number());

    // OpenSTA refuses a library without thresholds, which shows that it was given this one.
    folder.write("bare.lib", "library (x) { cell (INV) { pin (A) { direction : input; } pin (Y) { direction : output; } } }");
    folder.run("top.v --tools opensta --runs 1 --liberty bare.lib").exits(0);
    assert!(
        text(&folder.row("opensta"), "check_note").contains("thresholds"),
        "{}",
        folder.row("opensta")
    );
}

#[test]
fn stubs_define_what_the_library_lacks() {
    let folder = Folder::new();
    folder.write("top.v", format!("{RICH}{OTHER_TOP}"));
    folder.write("cells.lib", "library (x) { cell (INV) { pin (Y) { direction : output; } pin (A) { direction : input; } } }");
    let copy = "['sh', '-c', 'cat \"$0\" > stubs.v; cat \"$1\" > stubs.lib; echo \"$2 $3 $4\" > rest', '{stubs}', '{liberty}', '{top}']";
    folder.write("tools.toml", format!("[[tool]]\nname = 'mine'\ncommand = {copy}"));
    folder.run("top.v --tools mine --runs 1 --liberty cells.lib").exits(0);
    let (verilog, liberty) = (folder.read("stubs.v"), folder.read("stubs.lib"));
    assert!(
        verilog.contains(r"module \INV (\Y ,\A );") && verilog.contains(r"input [3:0] \D ;"),
        "{verilog}"
    );
    assert!(
        liberty.contains("RAM") && !liberty.contains("INV") && !liberty.contains("half"),
        "{liberty}"
    );
    assert!(folder.read("rest").ends_with("cells.lib top other\n"), "{}", folder.read("rest"));
}

#[test]
fn two_versions_of_a_tool_stand_side_by_side() {
    let folder = Folder::new();
    folder.write_program("v1", "#!/bin/sh\necho 'mine 1'");
    folder.write_program("v2", "#!/bin/sh\necho 'mine 2'");
    let entries = "[[tool]]\nname = 'old'\ncommand = ['./v1', '{input}']\nversion = ['./v1']\n\
        [[tool]]\nname = 'new'\nlike = 'old'\nprogram = './v2'\n\
        [[tool]]\nname = 'other-python'\nlike = 'python-regex'\nprogram = 'python3'\n";
    folder.write("tools.toml", entries);
    folder.run("top.v --tools old,new,other-python --runs 1").exits(0);
    let tools = &folder.results()["tools"];
    assert!(tools[0]["version"] == "mine 1" && tools[1]["version"] == "mine 2", "{tools}");
    assert_eq!(folder.row("other-python")["checked"], "pins");

    folder.write("tools.toml", entries.replace("like = 'old'", "like = 'olf'"));
    let refused = crate::support::stderr(&folder.run("top.v").exits(1));
    assert!(refused.contains("tools.toml") && refused.contains("`old`"), "{refused}");
}

#[test]
fn the_matrix_says_right_refused_or_wrong_and_shows_no_time() {
    let folder = Folder::new();
    add_editor(&folder, "dropper", "s/\\.A([^()]*)/.A()/", "");
    let args = "include_file crlf_endings --tools lalr,python-regex,dropper --config tools.toml";
    folder.command(&format!("accepts {args} --out out")).exits(0);
    let report = folder.read("out/report.md");
    let line = |start: &str| report.lines().find(|line| line.starts_with(start)).unwrap_or(&report);
    assert!(line("| crlf").ends_with("| right | right | wrong |"), "{report}");
    assert!(line("| include").contains("| right | refused |"), "{report}");
    assert!(!report.contains("Median"), "{report}");
}
