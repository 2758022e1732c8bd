//! The netlist and the first error are the same wherever the text is cut, on any number of threads.

use crate::*;
use gatebench_hand::cpu_variants;
use gatebench_hand::netlist::{Item, Style};
use std::collections::BTreeSet;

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

/// Long enough to be read in stretches, with all that makes a stretch a wrong guess.
fn long_text(line_end: &str) -> String {
    let list = |stem: &str| {
        let names = (0..400).map(|n| format!("{stem}{n},{}", if n % 5 == 4 { "\n" } else { " " }));
        format!("{} {stem}", names.collect::<String>())
    };
    let cells = |count| (0..count).map(|n| format!("X u{n} (.A(w{n}), .Y(\\y;{n} )); // ;\n"));
    let cells = |count| cells(count).collect::<String>();
    let (ports, wires, buses, few, many) = (list("p"), list("w"), list("b"), cells(9), cells(150));
    format!(
        "`timescale 1ns/1ps\nmodule m ({ports});\ninput {ports};\nwire {wires};\nwire [1:0] {buses};\n{many}\
         /* {many} wire {wires} \" */ // \" ;\n assign y = {{{wires}}};\n{many}\
         `ifdef NO\n{many}`else\n{many}`endif\nalways begin\n{}end\n{few}wire {wires},\n`ifndef NO\nv,`endif\n{buses};\n\
         {many}endmodule\n",
        "q = 1;\n".repeat(400)
    )
    .replace('\n', line_end)
}

/// A stream is never read in stretches, and neither is a file that has to be unpacked.
fn packed(text: &str) -> [Source; 1] {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut packer, text.as_bytes()).unwrap();
    [Source::bytes("top.v", packer.finish().unwrap())]
}

#[test]
fn stretches_give_what_the_preprocessor_gives() {
    let mut options = Options::default();
    let mut texts = ["\n", " \r\n", "\r"].map(long_text).to_vec();
    for at in (1000..texts[0].len()).step_by(1700) {
        let damage = [" [ ", ",,", " signed ", "`x", "/*", ";,\n"][at / 1700 % 6];
        texts.push([&texts[0][..at], damage, &texts[0][at..]].concat());
    }
    for (index, text) in texts.iter().enumerate() {
        let message = |result: Result<Netlist, Diagnostic>| {
            (outcome(&result), result.err().map(|error| error.message().to_owned()))
        };
        let expected = message(read(&Hand::default(), &packed(text), &options));
        assert!(index > 2 || expected.1.is_none(), "{expected:?}");
        for (threads, chunk_bytes) in [(1, 300 + index), (4, 70 + index), (9, 700 + 9 * index)] {
            options.threads = threads;
            let sources = [Source::bytes("top.v", text.as_bytes())];
            let found = message(read_in_chunks(&Hand::default(), &sources, &options, chunk_bytes));
            assert!(found == expected, "text {index} in chunks of {chunk_bytes}: {found:?}");
        }
    }
}

#[test]
fn a_long_list_of_wires_is_cut_into_several_statements() {
    let netlist = |sources| read_in_chunks(&Hand::default(), sources, &Options::default(), 300);
    let statements = |netlist: Netlist| {
        let items = netlist.modules().flat_map(|module| module.items());
        let lines = items.filter_map(|item| match item {
            Item::Declaration(wire) if wire.name().starts_with(b"w") => Some(wire.line()),
            _ => None,
        });
        lines.collect::<BTreeSet<_>>().len()
    };
    let text = module(&format!("wire {}w;", "w1, w2,\n".repeat(2000)));
    let (plain, packed) = ([Source::bytes("top.v", text.as_bytes())], packed(&text));
    assert_eq!(statements(netlist(&packed).unwrap()), 1);
    assert!(statements(netlist(&plain).unwrap()) > 40);

    let [mut cut, mut whole] = [Vec::new(), Vec::new()];
    netlist(&plain).unwrap().write(&mut cut, Style::Pyverilog, 2).unwrap();
    netlist(&packed).unwrap().write(&mut whole, Style::Pyverilog, 2).unwrap();
    assert!(cut == whole);
}

#[test]
fn a_directive_in_a_long_list_still_moves_to_its_front() {
    let names = "w1, w2,\n".repeat(2000);
    let sources = [Source::bytes("top.v", module(&format!("wire {names}`celldefine\nw;")))];
    let found = read_in_chunks(&Hand::default(), &sources, &Options::default(), 300).unwrap();
    let expected = [Source::bytes("top.v", module(&format!("`celldefine\nwire {names}w;")))];
    let expected = read(&Hand::default(), &expected, &Options::default()).unwrap();
    assert_eq!(found.first_difference(&expected), None);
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
