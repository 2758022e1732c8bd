//! Pairs that look alike and are not the same circuit.

use crate::{compare, differences};
use gatebench_circuit::{Detail, Verdict};

/// Each design has `$` where its two sides differ. `@` ends the name of a module.
const FAULTS: &[(&str, &str, &str)] = &[
    ("assign $;", "y[3:0] = a", "a = y[3:0]"),
    ("assign y = $;", "{4'd0, -4'd1}", "8'hff"),
    ("assign y[2:0] = {$, -2'd1};", "a[0]", "a[1]"),
    ("localparam [7:0] P = $; assign y = P;", "~4'h1", "8'h0e"),
    ("localparam $; assign y = P;", "signed P = 4'hf", "P = 8'h0f"),
    ("assign y = $;", r#""\n""#, r#""n""#),
    ("wand w; assign w = a[0], w = a[1]; assign y = {w, $};", "a[0]", "a[1]"),
    ("wire [$] t = a; assign y = t[s];", "3:0", "0:3"),
    (
        "m@ u (a, $); endmodule module m@ (input [3:0] i, output [3:0] o); assign o = i;",
        "y",
        "y[3:0]",
    ),
    (
        "parameter P = 0; localparam Q = $; function f (input x); f = Q; endfunction assign y = f(s);",
        "0",
        "1",
    ),
    ("wire [$] t = a; reg r; always @(t) r = t[0]; assign y = r;", "3:0", "0:3"),
    ("wire $ [3:0] t = a; reg [7:0] r; always @(t) r = t; assign y = r;", "signed", ""),
    (
        "m@ u (a); assign y = u.n; endmodule module m@ (input [3:0] i); wire n, m; assign {$} = i;",
        "n, m",
        "m, n",
    ),
    (
        "m@ u (y[0]); endmodule\n`default_nettype $\nmodule m@ (output wire o); assign o = n; buf (k, n);",
        "tri0",
        "tri1",
    ),
    ("assign $ y = a;", "#2", ""),
    (
        "m@ u (s, y[0]); endmodule\n`timescale $ / 10ps\nmodule m@ (input i, output reg o); always @(i) o <= #2 i;",
        "1ns",
        "100ps",
    ),
    (
        "m@ #($) u (y); endmodule module m@ #(parameter P = 0) (output [7:0] o); assign o = {~P};",
        "1'b1",
        "2'b1",
    ),
    (
        "wire n; $; assign (pull0, pull1) y[0] = s;",
        "pullup (n); assign y[0] = n, y[1] = n",
        "pullup (y[0]); assign y[1] = y[0]",
    ),
];

fn in_top(body: &str) -> String {
    format!("module top@ (input [3:0] a, input s, e, output [7:0] y);\n{body}\nendmodule\n")
}

/// Each has other waves on its two sides.
pub fn simulated_faults() -> Vec<[String; 2]> {
    let pair = |&(body, old, new): &(&str, &str, &str)| {
        [old, new].map(|it| in_top(&body.replace('$', it)))
    };
    let swapped = ["s, e", "e, s"].map(|order| in_top("assign y = s;").replace("s, e", order));
    FAULTS.iter().map(pair).chain([swapped]).collect()
}

fn plain(design: &str) -> String {
    design.replace("@ ", " ")
}

#[test]
fn no_fault_is_the_same_and_each_side_equals_itself() {
    for [old, new] in simulated_faults().iter().map(|pair| pair.each_ref().map(|it| plain(it))) {
        assert!(!differences(&old, &new).is_empty(), "{old}");
        assert!(!differences(&new, &old).is_empty(), "{old}");
        assert_eq!([differences(&old, &old), differences(&new, &new)].concat(), [""; 0], "{old}");
    }
}

#[test]
fn constants_follow_the_rules_of_width_and_sign() {
    for (old, new) in [
        ("assign y = {4'd0, -4'd1};", "assign y = 8'h0f;"),
        ("assign y[2:0] = {a[0], -2'd1};", "assign y[2] = a[0], y[1:0] = 3;"),
        ("localparam [7:0] P = ~4'h1; assign y = P;", "assign y = 8'hfe;"),
        ("localparam signed P = 4'hf; assign y = P;", "assign y = 8'hff;"),
        (r#"assign y = "\n";"#, "assign y = 10;"),
        ("assign y = -4'sd2 >>> 1;", "assign y = 8'hff;"),
        ("assign y = 4'shf + 4'd1;", "assign y = 16;"),
    ] {
        let [old, new] = [old, new].map(|body| plain(&in_top(body)));
        assert_eq!(differences(&old, &new), [""; 0], "{old}");
        let findings = crate::with_circuit(&old, |circuit| circuit.check().unwrap().findings);
        assert!(!old.contains("-2'd1") || findings.iter().all(|it| it.kind.name() != "width"));
    }
}

#[test]
fn two_supplies_are_two_rails() {
    let design = |first: &str, second: &str| {
        plain(&in_top(&format!("supply1 VDD, VDDA; X u (.VPWR({first})), v (.VPWR({second}));")))
    };
    let found = differences(&design("VDD", "VDDA"), &design("VDDA", "VDDA"));
    assert_eq!(found, ["test.v:2: connection: u/VPWR in top was on VDD and is now on VDDA"]);
    let tied = plain(&in_top("X u (.VPWR(1'b1)), v (.VPWR(1'b1));"));
    assert!(!differences(&design("VDD", "VDDA"), &tied).is_empty());
    let lenient = compare(&design("VDD", "VDDA"), &tied, None, &[Detail::SupplyName]);
    assert_eq!(lenient.verdict(), Verdict::Same);
}

#[test]
fn a_module_may_be_given_one_value_in_two_types() {
    let design = "module top (input a, output y, z); m #(1'b1) u (a, y); m #(1) v (a, z); endmodule
                  module m #(parameter P = 0) (input i, output o); assign o = i ^ P; endmodule";
    assert_eq!(differences(design, design), [""; 0]);
}

#[test]
fn a_memory_is_not_taken_apart_into_bits() {
    // Its bits are far past the limit of a net.
    let design = |last: u64| {
        let text = "always @(posedge s) m[a] <= r; always @(a) r = m[a]; assign y = m[e];";
        plain(&in_top(&format!("reg [31:0] m [0:{last}], r; {text}")))
    };
    assert_eq!(differences(&design(1 << 40), &design(1 << 40)), [""; 0]);
    assert!(!differences(&design(1 << 40), &design(1 << 41)).is_empty());
}

#[test]
fn what_cannot_be_compared_is_not_shown_and_says_why() {
    for (body, old, new, reason) in [
        ("always @(a) $;", "x = 1", "x = 2", "changed, or a declaration or parameter"),
        ("specify (s => y) = $; endspecify", "1", "2", "kept text 'specify"),
        ("X u (.P(n)), v (.P(m)); assign $;", "n = m", "m = n", "a library would give their"),
        ("wire [f(1):0] t; X u (t, $);", "n", "m", "a width in it cannot be worked out"),
    ] {
        let [old, new] = [old, new].map(|it| plain(&in_top(&body.replace('$', it))));
        let compared = compare(&old, &new, None, &[]);
        let Verdict::NotShown(first) = compared.verdict() else { panic!("{old} {compared:?}") };
        assert!(first.to_string().contains(reason), "{first}");
    }
}
