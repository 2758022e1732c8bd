//! Macros, conditionals, includes and kept directives.

use crate::*;
use gatebench_hand::netlist::Item;
use std::fs;

#[test]
fn macros_expand_as_text() {
    let cases = [
        ("`define W 4 // four\nassign y = `W'd0;", "assign y = 4'd0;"),
        ("`define N \\a.b\nX u (`N);", "X u (\\a.b );"),
        (
            "`define G(c, n, p) c n \\\r\n (p, \"n\", 1'b1); /* \n */\n`G(X, u, {a, b[1]})",
            "X u ({a, b[1]}, \"n\", 1'b1);",
        ),
        ("`define I(x) ~x\n`define A a\nassign y = `I(`I( `A // c\n));", "assign y = ~~a;"),
        ("`define P (a)\n`define E() b\nassign y = `P & `E();", "assign y = a & b;"),
        ("`define A 1\n`undef A\n`ifdef A\nwire a;\n`endif", ""),
        (
            "wire \\a`b ; // `c\n(* k = \"`d\" *) /* `e */ wire f;",
            "wire \\a`b ; (* k = \"`d\" *) wire f;",
        ),
    ];
    for (text, plain) in cases {
        assert_same(module(text), &module(plain));
    }
}

#[test]
fn one_branch_of_a_conditional_is_taken() {
    let text = module(
        "`ifdef A `ifndef B wire a; `else wire ab; `endif // `endif
         `elsif B wire b; `else `ifdef C `UNDEFINED ' \" \n`endif /* `else */ wire none; `endif",
    );
    for (defined, net) in [("", "none"), ("A", "a"), ("B", "b"), ("A B", "ab")] {
        let mut options = Options::default();
        options.defines =
            defined.split_whitespace().map(|name| (name.into(), String::new())).collect();
        assert_eq!(
            try_read(&text, &options).unwrap().digest(),
            netlist(module(&format!("wire {net};"))).digest()
        );
    }
}

#[test]
fn places_are_those_of_the_users_file() {
    let skipped = "wire skipped;\n".repeat(100);
    let start = format!(
        "`define C(n) \\\nINV n ();\nmodule m;\n`ifdef NO\n{skipped}`endif\n`C(\na) INV b ();\n"
    );
    assert_eq!(instance_lines(&netlist(format!("{start}endmodule"))), [106, 107]);
    let after_macro = error(format!("{start}`C(c) wire 1;"));
    assert_eq!((after_macro.line(), after_macro.column()), (108, 12));
    let in_macro = error(format!("{start}  `C(1)"));
    assert_eq!((in_macro.line(), in_macro.column()), (108, 3));
}

#[test]
fn broken_directives_are_errors() {
    let cases = [
        ("`NOPE", "'NOPE' is not defined"),
        ("`ifdef A", "has no `endif"),
        ("`endif", "no `ifdef"),
        ("`ifdef A `else `else `endif", "already has its `else"),
        ("`ifdef ;", "macro name"),
        ("`include nothing", "double quotes"),
        ("`include \"no/such.vh\"", "cannot find"),
        ("`define S \"open", "not closed"),
    ];
    for (text, words) in cases {
        assert_error(&error(module(text)), 2, words);
    }
    assert_error(&error(module("`define F(a, b) a\n`F(1)")), 3, "takes 2 arguments");
    assert_error(&error(module("wire 1 ;\n`NOPE")), 2, "expected a net name");
}

#[test]
fn directives_are_kept_in_their_order() {
    let netlist = netlist(
        "`define T 1ns/1ps\n`timescale `T\n`timescale 1 ns / 10 ps `celldefine module m; endmodule `default_nettype none // x",
    );
    let describe = |item| match item {
        Item::Text(text) => text.text().to_string(),
        _ => "module".into(),
    };
    let expected = [
        "`timescale 1ns/1ps",
        "`timescale 1 ns / 10 ps",
        "`celldefine",
        "module",
        "`default_nettype none",
    ];
    assert_eq!(netlist.items().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn a_kept_directive_ends_with_its_arguments() {
    let timescale = "`timescale 1ns/1ps\n";
    let cases = [
        ("`timescale 1ns /* unit */ / // precision\n 1ps ", timescale),
        ("`define U 1ns\n`define T(p) `U/p\n`timescale `T(1ps) ", timescale),
        ("`define U 1ns\n`define P ps\n`ifndef A `timescale `U / 1`P `endif ", timescale),
        ("`timescale 1ns/1ps`celldefine ", "`timescale 1ns/1ps\n`celldefine\n"),
        ("`define A none\n`define B `A\n`default_nettype `B ", "`default_nettype none\n"),
        ("`define L lib=a\n`uselib `L\n", "`uselib lib=a\n"),
        ("`worklib lib `view schematic ", "`worklib lib\n`view schematic\n"),
    ];
    for (text, plain) in cases {
        assert_same(format!("{text}module m; endmodule"), &format!("{plain}module m; endmodule"));
    }
    assert_error(&error(module("`timescale `NOPE")), 2, "'NOPE' is not defined");
    assert_error(&error(module("`define T `T\n`timescale `T")), 3, "recursive");
    assert_error(&error(module("`define A \"no.vh\"\n`define B `A\n`include `B")), 4, "'no.vh'");
}

#[test]
fn a_macro_may_have_the_name_of_a_vendors_directive() {
    assert_same(module("`define view 1\nassign y = `view;"), &module("assign y = 1;"));
}

#[test]
fn includes_are_found_and_keep_their_own_lines() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("lib")).unwrap();
    fs::write(path("beside.vh"), "\n\n\nINV a (); `include \"far.vh\" // no line end").unwrap();
    fs::write(path("lib/far.vh"), "\u{feff}INV b ();").unwrap();
    fs::write(path("loop.vh"), "\n`include \"loop.vh\"").unwrap();
    let mut options = Options::default();
    options.include_dirs = vec![path("lib")];
    let read =
        |body| read(&Hand::default(), &[Source::bytes(path("top.v"), module(body))], &options);

    let netlist = read("`include \"beside.vh\" INV c ();").unwrap();
    let places: Vec<_> = netlist
        .modules()
        .flat_map(|m| m.instances())
        .map(|i| (i.file().to_owned(), i.line()))
        .collect();
    assert_eq!(places, [(path("beside.vh"), 4), (path("lib/far.vh"), 1), (path("top.v"), 2)]);
    assert_error(&read("`include \"loop.vh\"").unwrap_err(), 2, "include itself");
}
