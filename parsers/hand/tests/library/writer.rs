//! The writer's spelling of names and expressions.

use crate::{parse_body, written, written_body};
use gatebench_hand::Hand;
use gatebench_netlist::backend::read_in_chunks;
use gatebench_netlist::{Options, Source, Style};
use std::io::ErrorKind;

#[test]
fn names_are_escaped_where_any_reader_needs_it() {
    let netlist = parse_body(r"cell logic (.do(\a[3] [1]), .\B (\wire ), .C(\plain ), .D(\$x ));");
    assert_eq!(
        written_body(&netlist),
        r"\cell  \logic  (.\do (\a[3] [1]), .B(\wire ), .C(plain), .D(\$x ));"
    );
}

#[test]
fn only_the_parentheses_that_matter_are_kept() {
    let cases = [
        ("((a) & (b)) | (c)", "a & b | c"),
        ("a & (b | c)", "a & (b | c)"),
        ("(a - b) - (c - d)", "a - b - (c - d)"),
        ("a&(&b)", "a & &b"),
        ("- -a", "-(-a)"),
        ("~ &a", "~(&a)"),
        ("(a ? b : c) ? (d ? e : f) : (g ? h : i)", "(a ? b : c) ? d ? e : f : g ? h : i"),
        ("a*(*k*)(1:2:3)", "a * (* k *) (1:2:3)"),
    ];
    for (read, expected) in cases {
        let netlist = parse_body(&format!("assign y = {read};"));
        assert_eq!(written_body(&netlist), format!("assign y = {expected};"));
    }
}

#[test]
fn the_meaning_wins_over_pyverilogs_habits() {
    let netlist = parse_body("supply0 g; wire w = a[0+:2]; wire [a& &b:W-1] v;");
    let expected = "  supply0 g;\n  wire w = a[0+:2];\n  wire [a& &b:W-1] v;\n";
    assert!(written(&netlist, Style::Pyverilog).contains(expected));
}

#[test]
fn long_chains_need_no_stack_and_no_nesting() {
    for link in ["a == ", "~ ", "a ? b : "] {
        let netlist = parse_body(&format!("assign y = {}a;", link.repeat(100_000)));
        for style in [Style::Compact, Style::Pyverilog] {
            assert!(written(&netlist, style).len() > 100_000);
        }
    }
}

#[test]
fn a_failed_write_stops_all_threads() {
    let text = format!("module m; {} endmodule", "INV u (.A(a));".repeat(500));
    let sources = [Source::bytes("test.v", text)];
    let netlist = read_in_chunks(&Hand::default(), &sources, &Options::default(), 64).unwrap();
    let error = netlist.write(&mut &mut [0; 300][..], Style::Compact, 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WriteZero);
}
