//! The netlist and the first error are the same wherever the text is cut, on any number of threads.

use crate::*;
use gatebench_hand::cpu_variants;

/// Every kind of text in which a `;` is no place to cut.
const AWKWARD: &str = r#"module a (p); input p; /* x; y;
z; */ X u0 (.A(p), .Y(later)); // c; d;
(* s = "x; \" /* y;", t *) wire \e;f , later;
`ifdef NO
wire no; `else wire yes; X u1 (yes, implicit); `endif
always if (p) begin q = 1; r = 2; end else q = 0;
always if (p) q = 1;
X u2 (.A(\e;f ), .B(implicit), .C(P)); parameter P = 1;
endmodule module b; `celldefine X u3 (later); specify s; t; endspecify endmodule
"#;

fn assert_the_same_everywhere(text: &str) {
    let sources = [Source::bytes("top.v", text)];
    let mut options = Options::default();
    let expected = outcome(&read(&Hand::with_cpu("scalar").unwrap(), &sources, &options));
    for variant in cpu_variants().filter(|variant| variant.supported) {
        let hand = Hand::with_cpu(variant.name).unwrap();
        for chunk_bytes in 1..text.len() {
            options.threads = 1 + chunk_bytes % 5;
            let found = outcome(&read_in_chunks(&hand, &sources, &options, chunk_bytes));
            assert_eq!(found, expected, "{} in chunks of {chunk_bytes}", variant.name);
        }
    }
}

#[test]
fn the_netlist_is_the_same() {
    assert_eq!(netlist(AWKWARD).counts().nets, 6);
    assert_the_same_everywhere(AWKWARD);
}

#[test]
fn the_first_error_is_the_same() {
    let broken = AWKWARD.replace("u2", "2u").replace("u3", "`3u");
    assert_eq!(error(&broken).line(), 8);
    assert_the_same_everywhere(&broken);
}

#[test]
fn nets_come_in_the_same_order_on_any_number_of_threads() {
    let body: String = (0..3000)
        .map(|n| format!("X u{n} (a{}, a{}); wire a{};\n", n * 7 % 997, n % 13, n * 11 % 1499))
        .collect();
    let order = |threads| {
        let mut options = Options::default();
        options.threads = threads;
        let netlist = read_in_chunks(
            &Hand::default(),
            &[Source::bytes("top.v", module(&body))],
            &options,
            300,
        )
        .unwrap();
        netlist
            .modules()
            .flat_map(|m| m.nets())
            .map(|net| net.name().to_string())
            .collect::<Vec<_>>()
    };
    let alone = order(1);
    assert_eq!(alone.len(), 1499);
    assert!([2, 8, 32].into_iter().all(|threads| order(threads) == alone));
}
