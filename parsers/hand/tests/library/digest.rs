//! What changes a digest, and what does not.

use crate::{parse, parse_body};

#[test]
fn each_change_of_meaning_changes_the_digest() {
    #[rustfmt::skip]
    let bodies = [
        "", "C u (.A(n));", "D u (.A(n));", "C v (.A(n));", "C u (.B(n));", "C u (.A(o));",
        "C u (n);", "C u (.A());", "C u ();", "C u (,);", "C u (.A(n[0]));", "C u (.A(n[1]));",
        r"C u (.A(\n[1] ));", "C u (.A(n[10001]));", "C u (.A(n[1:0]));", "C u (.A(n[1+:0]));",
        "C u (.A(n[1-:0]));", "C u (.A({n}));", "C u (.A({n, o}));", "C u (.A({o, n}));",
        "C u (.A({n{o}}));", "C u (.A(n), .B(o));", "C u (.B(o), .A(n));", "C u [1:0] (.A(n));",
        "C #(1) u (.A(n));", "C #(.P(1)) u (.A(n));", "C #(.P(2)) u (.A(n));", "C u (.A(1));",
        r"C u (.A(\1 ));", "(* k *) C u (.A(n));", "(* k = 1 *) C u (.A(n));", "C u ((* k *) .A(n));",
        "and u (n);", r"\and u (n);", "and (weak0, weak1) u (n);", "C u (); C v ();", "C v (); C u ();",
        "wire n;", "tri n;", "supply0 n;", "reg n;", "input n;", "output n;", "wire signed n;",
        "wire [1:0] n;", "wire [0:1] n;", "wire n [1:0];", "wire vectored [1:0] n;", "wire #1 n;",
        "wire n = 1;", "parameter n = 1;", "localparam n = 1;", "parameter n = 2;", "(* k *) wire n;",
        "assign n = 1;", "defparam n = 1;", "assign #1 n = 1;", "assign n = a - b - c;",
        "assign n = a - (b - c);", "assign n = a & &b;", "assign n = a && b;", "assign n = -a;",
        "initial n = a & &b;", "initial n = a && b;", "initial n = \"a b\";", "initial n = \"a  b\";",
        "initial begin a; end", "initial begin : a ; end", "`celldefine", "`timescale 1ns/1ps",
    ];
    let netlists = bodies.map(parse_body);
    for (index, first) in netlists.iter().enumerate() {
        for (second, body) in netlists[..index].iter().zip(bodies) {
            assert_ne!(first.digest(), second.digest(), "{} and {body}", bodies[index]);
            assert!(first.first_difference(second).is_some());
        }
    }
}

#[test]
fn spelling_does_not_change_the_digest() {
    let same = [
        ("wire [1:0] a, b;", "wire[1 : 0]a; // one\r\n\n /* two */ wire [1:0] b;"),
        ("C u (.A(n)), v (.A(n[1]));", r"C u (.A((n))); \C \v (.\A (\n [(1)]));"),
        ("assign a = b | c & d, e = 4'b01;", "assign a = ((b) | (c & d)); assign e = 4 'b 01;"),
        (
            "always @(posedge c) q<=-4'b01;",
            "always@( posedge\n\\c ) // why\n q /**/ <= - 4 'b 01 ;",
        ),
        ("`timescale 1ns/1ps", "`timescale 1 ns / 1 ps // units"),
    ];
    for (first, second) in same {
        assert_eq!(parse_body(first).digest(), parse_body(second).digest(), "{second}");
    }
}

#[test]
fn a_difference_names_the_module_and_the_item() {
    let text = "module a; endmodule module b; wire n; INV u1 (.A(n)), u2 (.A(n[3])); endmodule";
    let difference = |other: &str| parse(text).first_difference(&parse(other)).unwrap().to_string();
    assert_eq!(
        difference(&text.replace('3', "4")),
        "in module b, the first has `INV u2 (.A(n[3]));` where the second has `INV u2 (.A(n[4]));`"
    );
    assert_eq!(
        difference(&format!("{text} module c; endmodule")),
        "outside modules, the first has nothing more where the second has `module c ();`"
    );
}
