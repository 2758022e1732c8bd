//! What `diff` says, and what it ignores.

use crate::{compare, differences, parsed, read, strings};
use gatebench_circuit::{Circuit, Library, diff};

fn in_top(body: &str) -> String {
    format!("module top (input a, b, input [3:0] w, output y, z);\n{body}\nendmodule\n")
}

#[test]
fn spellings_of_one_circuit_are_the_same() {
    for (old, new) in [
        ("X u (.A(0), .B(1), .C(4'hA));", "X u (.A(1'b0), .B(32'd1), .C({2{2'b10}}));"),
        ("X u (.A(1'b0), .B(1'b1));", "supply0 g; assign n = '1; X u (.A(g), .B(n));"),
        ("X u (.A(a), .Y(unused), .Z(1'bz));", "X u (.A(a));"),
        (
            "X #(.P(6), .Q(\"a\"), .R(-3), .S(2.0)) u ();",
            "X #(.S(2), .R(-32'sd3), .Q(8'h61)) u (); defparam u.P = 4'h6;",
        ),
        (
            "BUF u [1:0] (.A(w[3:2]), .Y({y, z}));",
            r"BUF \u[0] (.A(w[2]), .Y(z)), \u[1] (.A(w[3]), .Y(y));",
        ),
        ("X u (.A(~a));", "assign n = ~a; X u (.A(n));"),
        ("nand (n, a, b); not (y, n); not (dead, n);", "not (d, m), (y, m); nand (m, a, b);"),
        ("X u (.a, .b);", "X u (.b(b), .a(a));"),
        (
            "reg r; always @(a) r = a; assign y = r;",
            "reg r; assign y = r; always @ (a) /* set */ r=a;",
        ),
    ] {
        assert_eq!(differences(&in_top(old), &in_top(new)), [""; 0], "{old}");
    }
}

#[test]
fn each_change_is_told_in_a_line() {
    for (old, new, expected) in [
        ("X u ();", "Y u ();", "cell: u in top was X and is now Y"),
        ("X u ();", "", "instance: u in top was removed (X)"),
        ("X #(.P(4'h6)) u ();", "X #(.P(7)) u ();", "parameter: u.P in top was 4'h6 and is now 7"),
        ("X u (.A(a));", "X u (.A(b));", "connection: u/A in top was on a and is now on b"),
        ("X u (.A(1'b0));", "X u (.A(1'b1));", "connection: u/A in top was 1'b0 and is now 1'b1"),
        ("X u (.A(1'b0));", "X u ();", "connection: u/A in top was 1'b0 and is now open"),
        (
            "X u (.A(n), .B(n));",
            "X u ();",
            "connection: u/A in top was on n and is now open, as is u/B",
        ),
        (
            "X u (.A(n), .B(m));",
            "X u (.A(n), .B(m)); assign n = m;",
            "connection: u/B in top was on m and is now on m (with u/A)",
        ),
        (
            "assign y = a & b;",
            "assign y = a | b;",
            "logic: the expression on y in top changed its function or its inputs",
        ),
        (
            "and (y, a, b);",
            "and (y, b, a);",
            "logic: the and gate on y in top changed its function or its inputs",
        ),
        ("tri1 n; X u (n);", "X u (n);", "logic: the type of net on n in top was removed"),
        ("X u (); defparam u.v.P = 1;", "X u ();", "logic: the defparam in top was removed"),
        (
            "always @(a) $stop;",
            "always @(a) $finish;",
            "logic: the kept text 'always @(a) $stop;' in top changed, or a declaration or parameter that it names did",
        ),
    ] {
        let found = differences(&in_top(old), &in_top(new));
        assert!(found.len() == 1 && found[0].ends_with(expected), "{old} {found:?}");
    }
}

#[test]
fn modules_and_ports_count() {
    let old = "module m #(parameter P = 1) (input [3:0] a, input b, output c); endmodule module gone; endmodule";
    let new = "module m #(parameter P = 2) (input [0:3] a, output b, output d); endmodule";
    let expected = [
        "module: gone was removed",
        "port: a in m was an input [3:0] and is now an input [0:3]",
        "port: b in m was an input and is now an output",
        "port: c in m was removed",
        "port: d in m was added",
        "parameter: P in m was 1 and is now 2",
    ];
    assert_eq!(differences(old, new), expected.map(|line| format!("test.v:1: {line}")));
}

#[test]
fn a_module_is_compared_at_the_widths_in_use() {
    let design = |select| {
        let sub = "module m #(parameter W = 2) (input [W-1:0] i);";
        in_top("m #(4) u (w);") + &format!("{sub} X x (i[{select}]); endmodule")
    };
    assert_eq!(differences(&design("W-1"), &design("3")), [""; 0]);
    assert_eq!(differences(&design("W-1"), &design("1")).len(), 1);
}

#[test]
fn one_pin_that_leaves_a_clock_net_is_one_line() {
    let design = |odd: usize| {
        let flop =
            |index| format!("FF f{index} (.CK({}));\n", if index == odd { "b" } else { "a" });
        in_top(&(0..1000).map(flop).collect::<String>())
    };
    for odd in [0, 500] {
        let found = differences(&design(1000), &design(odd));
        assert!(found.len() == 1 && found[0].contains(&format!(" f{odd}/CK ")), "{found:?}");
    }
}

#[test]
fn one_change_in_a_long_chain_of_nameless_gates_is_one_line() {
    let design = |net: &str, odd: usize| {
        let kind = |index| if index == odd { "buf" } else { "not" };
        let gates = (0..2000).map(|at| format!("{} ({net}{}, {net}{at});\n", kind(at), at + 1));
        in_top(&format!("assign {net}0 = a, y = {net}2000;\n{}", String::from_iter(gates)))
    };
    assert_eq!(differences(&design("n", 2000), &design("m", 2000)), [""; 0]);
    assert_eq!(differences(&design("n", 2000), &design("n", 700)).len(), 1);
    assert!((1..8).contains(&differences(&design("n", 2000), &design("m", 700)).len()));
}

#[test]
fn the_loads_that_moved_are_named_and_not_the_driver_that_stayed() {
    let old = in_top("IV g (.I(n), .O(y));\nIV h (.I(n), .O(z));\nBUF b (.A(a), .Y(n));");
    let new = in_top("IV g (.I(a), .O(y));\nIV h (.I(a), .O(z));");
    let found = compare(&old, &new, None, &[]).differences;
    let lines = [
        "test.v:2: connection: g/I in top was on n and is now on a, as is h/I",
        "test.v:4: instance: b in top was removed (BUF)",
    ];
    assert_eq!(strings(&found), lines);
    assert_eq!(found[0].pins, ["g/I", "h/I"]);
    assert_eq!(found[0].nets, [Some("n".into()), Some("a".into())]);
}

#[test]
fn a_net_is_told_by_its_driver() {
    let design =
        |net| in_top(&format!("BUF p (.A(a), .Y(n)), q (.A(b), .Y(m)), r (.A({net}), .Y(y));"));
    let line =
        "test.v:2: connection: r/A in top was on n (driven by p/Y) and is now on m (driven by q/Y)";
    assert_eq!(differences(&design("n"), &design("m")), [line]);
}

#[test]
fn what_changed_below_a_copied_or_renamed_module_is_shown() {
    let sub = |name, body| format!("module {name} (input p); BUF k (.A(p)); {body} endmodule\n");
    let shared = sub("sub", "BUF i (.A(p));");
    let old = in_top("sub u (a), v (b);") + &shared;
    let new = in_top("sub_1 u (a); sub v (b);") + &shared + &sub("sub_1", "");
    let removed = "test.v:4: instance: i in sub_1 (formerly sub) was removed (BUF)";
    for top in [None, Some(&b"top"[..])] {
        let found = compare(&old, &new, top, &[]).differences;
        assert!(found.len() == 3 && found.iter().any(|it| it.to_string() == removed), "{found:?}");
    }
    let renamed = differences(&format!("\n\n\n{shared}"), &sub("sub_1", ""));
    assert!(renamed.contains(&removed.to_owned()));
}

#[test]
fn a_miswire_comes_before_the_buffers_and_fillers_of_a_flow() {
    let design = |is_placed: bool| {
        let stage = |index: usize| {
            let (input, output) = (format!("n{index}"), format!("n{}", index + 1));
            match is_placed {
                false => format!("TRI g{index} (.A({input}), .EN({input}), .Y({output}));\n"),
                true => format!(
                    "FILL f{index} (); BUF b{index} (.A({input}), .Y(m{index}));
                     TRI g{index} (.A(m{index}), .EN({}), .Y({output}));\n",
                    if index == 70 { "n3" } else { &input }
                ),
            }
        };
        in_top(&(0..100).map(stage).collect::<String>())
    };
    let [placed, plain] = [true, false].map(design);
    assert_eq!(compare(&placed, &plain, None, &[]).differences[0].name, "g70/EN");
    let compared = compare(&plain, &placed, None, &[]);
    assert_eq!(compared.differences[0].name, "g70/EN");
    assert_eq!(strings(compared.cell_totals()), ["100 BUF added", "100 FILL added"]);
}

#[test]
fn pins_go_by_the_order_of_a_library_only_on_request() {
    let netlists = ["BUF u (a, y);", "BUF u (.A(a), .Y(y));"].map(|body| read(&in_top(body)));
    let mut library =
        parsed("cell (BUF) { pin (A) { direction : input; } pin (Y) { direction : output; } }");
    let is_same = |library: &Library| {
        let [old, new] = netlists.each_ref().map(|it| Circuit::link(it, library, None).unwrap());
        diff(&old, &new).unwrap().differences.is_empty()
    };
    assert!(!is_same(&library));
    library.take_pins_in_order();
    assert!(is_same(&library));
}
