//! `profile`, with our backends and with the real peers.

use std::fs;
use std::path::Path;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Exits, Folder, Output, install_peers, stderr, stdout, weight_under};

/// A folder with a generated `chip.v`.
fn folder_with_chip() -> Folder {
    let folder = Folder::new();
    folder.command("generate --size 600KB -o chip.v").exits(0);
    folder
}

#[test]
fn a_backend_gets_a_thousand_samples_with_readable_names_and_phases() {
    let folder = folder_with_chip();
    folder.command("run chip.v --tools hand --runs 1 --out out").exits(0);
    let phases = &folder.results()["profiles"][0]["phases"];
    let samples = |phase: &str| phases[phase].as_u64().unwrap_or(0);
    // These fail if a module is renamed, and the table of phases is not told.
    assert!(["read", "resolve", "store"].iter().all(|phase| samples(phase) > 0), "{phases}");
    assert!(samples("parse") + samples("scan-and-parse") > 0 && samples("other") < 50, "{phases}");
    assert!(folder.read("out/index.html").contains("<figcaption>Time per byte"));

    let folded = folder.read("out/profiles/hand--chip.v.folded");
    let all = weight_under(&folded, "");
    assert!(all >= 1000 && weight_under(&folded, "gatebench_netlist::") > all * 9 / 10, "{folded}");
    assert!(
        !folded.contains("_ZN") && !folded.contains("pprof") && !folded.contains("backtrace::")
    );
    assert!(folder.read("out/profiles/hand--chip.v.svg").contains("gatebench_hand::"));
    assert!(folder.path("out/profiles/hand--chip.v.pb.gz").exists());
}

#[test]
fn a_backend_shows_its_inlined_functions_and_its_lines_with_their_text() {
    let folder = folder_with_chip();
    let printed = stdout(&folder.command("profile chip.v --lines --out out").exits(0));
    let (_, lines) = printed
        .split_once("Hottest lines, each with the library code that it calls, under ")
        .unwrap();
    let (sources, rows) = lines.split_once('\n').unwrap();
    let hottest: Vec<&str> =
        rows.lines().find(|row| row.contains('%')).unwrap().split_whitespace().collect();
    let (file, line) = hottest[1].split_once(':').unwrap();
    let source = fs::read_to_string(Path::new(sources).join(file)).unwrap();
    let text = source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
    assert_eq!(text.split_whitespace().next(), Some(hottest[2]), "{printed}");

    let ran = folder.command("profile chip.v --against out/hand--chip.v.folded").exits(2);
    ran.tells("was taken with --lines; add --lines");
}

#[test]
fn a_backends_heap_is_the_same_against_itself() {
    let folder = folder_with_chip();
    let ran = folder.command("profile chip.v --heap --against hand --out out").exits(0);
    ran.prints("% of the peak resident memory").prints("No function grew");
    let folded = folder.read("out/hand--chip.v.folded");
    assert!(weight_under(&folded, "gatebench_netlist::") > 100_000, "{folded}");
    assert!(!folded.contains("alloc::raw_vec") && !folded.contains("gatebench_worker"), "{folded}");
    assert!(folder.read("out/hand--chip.v.svg").contains(" bytes, 100%)"));
}

#[test]
fn it_takes_the_options_of_commands_that_parse() {
    let folder = folder_with_chip();
    folder.write("inc/wires.vh", "wire `NET;\n");
    folder.write("more.v", "module more;\n`include \"wires.vh\"\nendmodule\n");
    folder.write("design.f", "chip.v\nmore.v\n");
    let options = "-D NET=n -I inc --strict --backend hand --cpu scalar --threads 2";
    let args = format!("profile -f design.f {options} --out out");
    let table = stdout(&folder.command(&args).exits(0));
    assert!(table.starts_with("hand:scalar@2 on chip.v") && table.contains(" Hz over "), "{table}");
}

#[test]
fn an_earlier_profile_is_read_before_it_is_replaced() {
    let folder = folder_with_chip();
    folder.write("out/hand--chip.v.folded", "main;long_gone 10\n");
    let finished =
        folder.command("profile chip.v --against out/hand--chip.v.folded --out out").exits(0);
    assert!(stderr(&finished).contains("only shares are compared"));
    finished.prints("Functions that grew");
    assert!(folder.read("out/hand--against--hand--chip.v.before.svg").contains("long_gone"));
    assert!(folder.read("out/hand--against--hand--chip.v.after.svg").contains("gatebench_hand::"));
}

#[test]
fn what_cannot_be_profiled_is_explained() {
    let folder = Folder::new();
    folder.write("broken.v", "module top;\n  INV u1 (.A(a)\nendmodule\n");
    folder.write("behaviour.v", "module b;\n  initial $stop;\nendmodule\n");
    folder.write("bad.folded", "main 1\nmain\n");
    folder.add_tool("shy", "", "profiler = 'none'");
    for (args, status, message) in [
        ("broken.v", 1, "broken.v:3:"),
        ("top.v --against bad.folded", 1, "bad.folded:2: expected a stack"),
        ("top.v --cprofile", 1, "cProfile is for Python tools"),
        ("top.v --config tools.toml --tool shy", 1, "turns profiling off"),
        ("top.v behaviour.v --strict", 1, "behaviour.v:2:"),
        ("top.v --tool hand --backend lalr", 2, "cannot be used with"),
        ("top.v --tool yosys --threads 2", 2, "not `yosys`"),
        ("top.v --against hadn", 2, "`hand`"),
    ] {
        folder.command(&format!("profile {args} --out out")).exits(status).tells(message);
    }
}

/// Asserts that the five hottest functions on the terminal include each of `names`.
fn assert_pyverilogs_hottest(flags: &str, names: &[&str]) {
    install_peers();
    let folder = folder_with_chip();
    let finished =
        folder.command(&format!("profile chip.v --tool pyverilog --out out {flags}")).assert();
    let table = stdout(&finished.success());
    let hottest: String = table.lines().filter(|line| line.contains('%')).take(5).collect();
    assert!(names.iter().all(|name| hottest.contains(name)), "{table}");
}

#[test]
fn cprofile_finds_pyverilogs_published_hottest_functions() {
    assert_pyverilogs_hottest("--cprofile", &["parseopt_notrack", "token (lex.py)", "'match'"]);
}

#[test]
#[ignore = "needs ptrace"]
fn py_spy_finds_pyverilogs_lexer_and_parser_loop() {
    assert_pyverilogs_hottest("", &["parseopt_notrack", "token (lex.py)"]);
}

#[test]
#[ignore = "needs perf"]
fn perf_shows_yosys_building_rtlil_beside_its_parser_and_no_start_up() {
    install_peers();
    let folder = folder_with_chip();
    folder.command("profile chip.v --tool yosys --out out").exits(0);
    let folded = folder.read("out/yosys--chip.v.folded");
    let percent = |text| 100 * weight_under(&folded, text) / weight_under(&folded, "");
    assert!(percent("VerilogFrontend::execute;Yosys::AST::process") > 30, "{folded}");
    assert!(percent("VerilogFrontend::execute;frontend_verilog_yy::parser::parse") > 5, "{folded}");
    assert!(percent("VerilogFrontend::execute") > 90, "{folded}");
}
