//! `inspect`, `check` and `diff`, and what `verify` says of a circuit.

use std::fs;
use std::path::Path;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::support::{Folder, NETLIST, install_peers, stderr, stdout};

const LIBERTY: &str = "library (l) {
  cell (INV) { area : 1.5; pin (A) { direction : input; } pin (Y) { direction : output; } }
  cell (NAND2) { area : 2; pin (A, B) { direction : input; } pin (Y) { direction : output; } }
}";

fn answer(folder: &Folder, args: &str, status: i32) -> Value {
    serde_json::from_str(&stdout(&folder.command(&format!("{args} --json")).assert().code(status)))
        .unwrap()
}

#[test]
fn the_cases_give_their_findings_and_verify_tells_of_them() {
    let (folder, cases) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/cases/check"));
    let table = fs::read_to_string(cases.join("EXPECTED.tsv")).unwrap();
    let rows: Vec<_> = table.lines().skip(1).map(|row| row.split_once('\t').unwrap()).collect();
    assert_eq!(rows.len(), fs::read_dir(&cases).unwrap().count() - 1);
    for (file, kind) in rows {
        folder.write(file, fs::read(cases.join(file)).unwrap());
        let checked = answer(&folder, &format!("check {file}"), (!kind.is_empty()).into());
        let findings = checked["findings"].as_array().unwrap();
        assert_eq!(
            findings.iter().map(|finding| finding["kind"].as_str().unwrap()).collect::<String>(),
            kind
        );
        assert!(
            findings
                .iter()
                .all(|finding| finding["file"] == file && finding["line"].as_u64() > Some(2))
        );
        let verified =
            stdout(&folder.command(&format!("verify --no-yosys {file}")).assert().success());
        assert_eq!(
            verified.contains(&format!("warning: 1 finding: 1 {kind}")),
            !kind.is_empty(),
            "{verified}"
        );
    }
}

#[test]
fn cells_come_from_liberty_or_from_models() {
    let folder = Folder::new();
    folder.write("cells.lib", LIBERTY);
    let inverter = "module INV (input A, output Y); not (Y, A); endmodule\n";
    let nand = "`celldefine\nmodule NAND2 (input A, B, output Y); INV i (A & B, Y); endmodule\n`endcelldefine\n";
    folder.write("models/INV.v", inverter);
    folder.write("models/NAND2.v", nand);
    folder.write("models.v", format!("{inverter}{nand}module UNUSED; not (a, b); endmodule"));
    assert_eq!(answer(&folder, "inspect top.v", 0)["undefined"], json!(["INV", "NAND2"]));
    assert_eq!(answer(&folder, "inspect top.v --net n1", 0)["unknown"], json!(["u1/Y", "u3/A"]));
    assert_eq!(answer(&folder, "inspect top.v --liberty cells.lib", 0)["area"], 5.0);
    for library in ["--liberty cells.lib", "-v models.v", "-y models"] {
        let usage = answer(&folder, &format!("inspect top.v {library}"), 0);
        let expected = [&json!(["top"]), &json!({"INV": 2, "NAND2": 1}), &json!([])];
        assert_eq!([&usage["tops"], &usage["cells"], &usage["undefined"]], expected, "{library}");
        let net = answer(&folder, &format!("inspect top.v --net u3/A {library}"), 0);
        assert_eq!(
            [&net["drivers"], &net["loads"]],
            [&json!(["u1/Y"]), &json!(["u3/A"])],
            "{library}"
        );
    }
}

#[test]
fn bad_input_is_named_with_its_place() {
    let folder = Folder::new();
    folder.write("broken.lib", LIBERTY.replace("area : 2", "area : two"));
    folder.write("endless.v", "module m;\nm u ();\nendmodule");
    for (args, expected) in [
        ("check top.v --liberty broken.lib", "broken.lib:3: error: this area"),
        ("check top.v --liberty absent.lib", "error: cannot read absent.lib"),
        ("inspect endless.v", "endless.v:2: error: module m contains itself"),
        ("inspect top.v --top tpo", "error: there is no module 'tpo'; the nearest name is 'top'"),
        (
            "inspect top.v --net n11",
            "error: 'n11' names no net or pin: module top has no 'n11'; the nearest name is 'n1'",
        ),
    ] {
        let said = stderr(&folder.command(args).assert().code(1));
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn a_thousand_findings_are_summed_up() {
    let folder = Folder::new();
    folder.write("wide.v", "module m (output [999:0] y); X u (.A(n)); endmodule");
    let said = stdout(&folder.command("check wide.v").assert().code(1));
    assert!(
        said.lines().count() < 15 && said.contains("1000 undriven") && said.contains("Not checked"),
        "{said}"
    );
    assert!(stdout(&folder.command("check wide.v --all").assert().code(1)).lines().count() > 1000);
    assert_eq!(answer(&folder, "check wide.v", 1)["findings"].as_array().unwrap().len(), 1000);
}

#[test]
fn diff_compares_two_files_and_verify_points_to_it() {
    let folder = Folder::new();
    folder.write("same.v", NETLIST.replace("n1", "renamed"));
    folder.write("other.v", NETLIST.replace(".B(n2)", ".B(n1)"));
    assert_eq!(answer(&folder, "diff top.v same.v", 0)["differences"], json!([]));
    let said = stdout(&folder.command("diff top.v other.v").assert().code(1));
    assert!(
        said.starts_with(
            "other.v:7: connection: u3/B in top was on n2 (with u2/Y) and is now on n1"
        ),
        "{said}"
    );
    let moved = &answer(&folder, "diff top.v other.v", 1)["differences"][0];
    assert_eq!([&moved["pins"], &moved["nets"]], [&json!(["u3/B"]), &json!(["n2", "n1"])]);
    folder.write("filled.v", NETLIST.replace("endmodule", "FILL f1 (), f2 ();\nendmodule"));
    let said = stdout(&folder.command("diff top.v filled.v").assert().code(1));
    assert!(said.starts_with("total: 2 FILL added\nfilled.v:8: instance: f1"), "{said}");
    let said = stderr(&folder.command("verify --no-yosys top.v other.v").assert().success());
    assert!(said.contains("gatebench diff top.v other.v"), "{said}");
}

#[test]
fn yosys_reads_many_files_in_one_command() {
    let folder = Folder::new();
    let names: Vec<String> = (0..50).map(|index| format!("{index}/m.v")).collect();
    names
        .iter()
        .enumerate()
        .for_each(|(index, name)| folder.write(name, format!("module m{index}; endmodule")));
    let outputs = format!(
        "cat check.ys > '{}'; : > original.out; : > written.out",
        folder.path("script").display()
    );
    folder.write_program(
        "bin/yosys",
        &format!("#!/bin/sh\necho Yosys; [ -f check.ys ] || exit 0\n{outputs}\n"),
    );
    let mut verify = folder.command(&format!("verify {}", names.join(" ")));
    verify
        .env("GATEBENCH_HOME", folder.path("home"))
        .env("PATH", folder.search_path())
        .assert()
        .success();
    assert_eq!(folder.read("script").matches("read_verilog").count(), 2);
}

#[test]
fn yosys_checks_systemverilog_too() {
    install_peers();
    let folder = Folder::new();
    folder.write("top.sv", "module top (input logic a, output logic y); X u (.a, .y); endmodule");
    let said = stdout(&folder.command("verify top.sv").assert().success());
    assert!(said.contains("ok: yosys sees the same design"), "{said}");
}

#[test]
fn the_logic_is_compared_through_buffers_and_fillers() {
    let folder = Folder::new();
    folder.write("cells.lib", include_str!("../../../corpora/cases/cells/cells.lib"));
    let design = |body: &str| format!("module t (input a, b, output y);\n{body}\nendmodule\n");
    folder.write("old.v", design("ND g (.P(a), .Q(b), .O(y));"));
    let buffered = design("BF u (.I(a), .O(n)); ND g (.P(b), .Q(n), .O(y)); FILL f (), h ();");
    folder.write("new.v", &buffered);
    folder.write("wrong.v", buffered.replace("ND", "NR"));
    let command = |new: &str| format!("diff --logic old.v {new} --liberty cells.lib");
    assert_eq!(
        stdout(&folder.command(&command("new.v")).assert().success()),
        "Seen through: 1 more buffer, 2 more fillers.\nThe netlists have the same logic.\n"
    );
    let wrong = answer(&folder, &command("wrong.v"), 1);
    assert_eq!(wrong["differences"][0]["message"], "g was ND and is now NR; y differs");
    assert_eq!(wrong["seen_through"]["fillers"], json!([0, 2]));
}
