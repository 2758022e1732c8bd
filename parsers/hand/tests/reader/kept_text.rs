//! Items that are kept as text.

use crate::*;
use gatebench_hand::netlist::Item;

#[test]
fn each_kind_ends_where_it_should() {
    let items = [
        "always @(*) if (a) x = 1; else if (b) begin x = 2; end else case (c) 0: ; default: x = 3; endcase",
        "always @(posedge c) if (a) if (b) x = 1; else x = 2; else x = 3;",
        "initial for (i = 0; i < 2; i = i + 1) #1 $display(\"end; endmodule\"); ",
        "initial fork : f begin end fork join join",
        "always #5 \\end = ~\\end ; ",
        "function f; input a; /* endfunction */ f = a; endfunction",
        "task t; ; endtask",
        "generate if (P) begin X u (); end endgenerate",
        "for (g = 0; g < 2; g = g + 1) begin : b X u (); end",
        "if (P) X u (); else Y u ();",
        "case (P) 0: X u (); endcase",
        "specify (a *> b) = (1, 2); $setup(a, posedge b, 1); endspecify",
        "real r [0:1], s = 1.5;",
    ];
    for text in items {
        let netlist = netlist(module(&format!("A a ();\n{text}\nB b ();")));
        let items: Vec<_> = netlist.modules().next().unwrap().items().collect();
        let [Item::Instance(_), Item::Text(kept), Item::Instance(_)] = items[..] else {
            panic!("{text}: {items:?}")
        };
        assert_eq!(kept.text(), text.trim_end());
    }
}

#[test]
fn variables_and_parameters_are_not_nets() {
    let body = "integer i, j [0:1]; genvar g; specparam S = 1; localparam P = 2; X u (i, j[0], g, S, P[0], n, f(P), top.k);";
    let netlist = netlist(module(body));
    assert_eq!(
        netlist.modules().flat_map(|m| m.nets()).map(|net| net.name()).collect::<Vec<_>>(),
        ["n"]
    );
    assert!(netlist.warnings().is_empty());
}

#[test]
fn warnings_come_once_for_each_kind_and_strict_makes_them_errors() {
    let text = module("specify endspecify\nalways ;\ninitial ;\nalways ;");
    let netlist = netlist(&text);
    assert_eq!((netlist.warnings().len(), netlist.counts().opaque), (2, 4));
    assert_error(&netlist.warnings()[0], 3, "2 in this file");
    let mut strict = Options::default();
    strict.strict = true;
    assert_error(&try_read(&text, &strict).unwrap_err(), 3, "error: 'always'");
}

#[test]
fn an_unclosed_item_does_not_swallow_its_module() {
    assert_error(
        &error(module("always begin x = 1;") + &module("always begin end end")),
        3,
        "expected 'end'",
    );
    assert_error(&error("module m;\nspecify a;\nb;"), 3, "expected 'endspecify'");
}

#[test]
fn cipher_text_is_never_looked_into() {
    let region = "`pragma protect begin_protected\n/*`\"x\n`pragma protect end_protected";
    assert_eq!(netlist(module(region)).counts().opaque, 1);
    assert_eq!(netlist(module("`protected\n/*`\"x\n`endprotected")).counts().opaque, 1);
    assert_error(&error(format!("\n{region}")), 2, "encrypted, and there is no module");
    assert_error(&error(module("`pragma protect begin_protected")), 2, "no end_protected");
}
