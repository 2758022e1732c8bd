//! The corners of the grammar, where parsers of different designs are likely to part.

use gatebench_netlist::backend::{NESTING, RESERVED_WORDS, read_in_chunks};
use gatebench_netlist::{Diagnostic, Netlist, Options, Source, read};

use super::{all_backends, summary};

/// Reads a module with this body, on line 2, in every way. All must agree, on the column too.
pub fn agreed(body: &str) -> Result<Netlist, Diagnostic> {
    let sources = [Source::bytes("edge.v", format!("module m;\n{body}\nendmodule\n"))];
    let (backends, options) = (all_backends(), Options::default());
    let first = read(&*backends[0].1, &sources, &options);
    let key = |outcome: &Result<_, Diagnostic>| {
        (summary(outcome), outcome.as_ref().err().map(Diagnostic::column))
    };
    for (name, backend) in &backends {
        for chunk_bytes in [1, 1 << 20] {
            let other = read_in_chunks(&**backend, &sources, &options, chunk_bytes);
            assert_eq!(key(&other), key(&first), "{name}, chunks of {chunk_bytes}: {body:.200}");
        }
    }
    first
}

/// `»` marks the token at which the text must be refused.
pub fn assert_refused(marked: &str) {
    let column = marked.find('»').unwrap() as u64 + 1;
    let error = agreed(&marked.replace('»', "")).expect_err(marked);
    assert_eq!((error.line(), error.column()), (2, column), "{marked}: {error}");
}

#[test]
fn odd_but_valid_text_is_read_alike() {
    for body in [
        "c u (), v (,), w ((* k *)), (a), x [1:0] (a[03], 1'b0, \\b[1] [2]);",
        "c (weak0, supply1) #d u (.a(), (* k *) (* l = 1 *) .b(x.y[1+:2]));",
        "c #() u (.a(4 'sh f)); c #(1:2:3, 4) (a); c #(.p(), .q(\"a;\")) v ();",
        "c/**/u/**/(/**/./**/a/**/(/**/b/**/)/**/)/**/;",
        "trireg (small) vectored signed [1:0] #(1, 2) a [1:0][2:0] = 1, \\endmodule ;",
        "wire a$endmodule, endmodule$; input integer i; integer j; parameter real r = 1e3;",
        "assign {a, b} = {2{f (* k *) (c), $g}} ? (* k *) -d ** e : g ? h : ~^i ^~ j;",
        "generate endgenerate specify a; b; endspecify wire w;",
        "endmodule module n (, .a(), .b({c, d}), e[1]);",
        "endmodule module n #(parameter a = 1, b = 2, localparam c = 3) (input d, e, output f);",
    ] {
        agreed(body).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn text_is_refused_at_the_first_token_that_cannot_continue_it() {
    [
        "c u (.a(b), »c);",
        "c u (a, ».b(c));",
        "c u (.a(b),»);",
        "c u »(* k *) (a);",
        "c u (.a(»1'b0_2));",
        "c u (.a(8»'q));",
        "c u (.a(b[»1x]));",
        "c u (.a(»\"b));",
        "c (weak0»;",
        "wire a»);",
        "wire »integer a;",
        "wire »\\ a;",
        "wire a »endmodule",
        "(* k *) »;",
        "(* k *) »endmodule",
        "assign a »== b;",
        "assign a = b ? c»;",
        "assign a = {1{b}», c};",
        "assign a = b (* k *) »+ c;",
        "assign a = »$;",
        "and »u (a,); @",
        "a»;`UNDEFINED",
        "a»;/*",
        "endmodule module n (a, »input b);",
        "endmodule module n (input a, (* k *) »b);",
    ]
    .into_iter()
    .for_each(assert_refused);
}

#[test]
fn no_reserved_word_is_a_name() {
    for word in RESERVED_WORDS {
        assert_refused(&format!("c u (.»{word}(a));"));
    }
}

#[test]
fn brackets_have_a_limit_and_chains_have_none() {
    for (open, close) in [("(", ")"), ("{", "}"), ("a[", "]"), ("-(* k = ", " *) a")] {
        let (opening, closing) = (open.repeat(NESTING), close.repeat(NESTING));
        agreed(&format!("assign a = {opening}b{closing};")).unwrap();
        assert_refused(&format!("assign a = {opening}»(b){closing};"));
    }
    for link in ["~ ", "a + ", "a ? b : ", "a."] {
        agreed(&format!("assign a = {}b;", link.repeat(20_000))).unwrap();
    }
}
