//! Sequences of tokens inside a module, which reach deeper into the grammars than bytes do.

#![no_main]

use gatebench_netlist::backend::RESERVED_WORDS;

/// With some whole phrases, so that valid statements are not rare.
#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "a", "b", "INV", "u1", "\\a ", "\\a[3] ", "\\wire\t", "\\;//\n", "$f", "\"s\"", "\"\\\";\"",
    "0", "3", "07", "12345", "1_0", "1.5", "2e-3", "1'b0", "4 'sh f", "'dx", "8'o7?",
    "(", ")", "[", "]", "{", "}", "(*", "*)", ",", ".", ";", ":", "+:", "-:", "#", "=", "?",
    "+", "-", "*", "/", "%", "**", "!", "~", "&", "~&", "|", "~|", "^", "~^", "^~", "&&", "||",
    "<<", ">>", "<<<", ">>>", "<", "<=", ">", ">=", "==", "!=", "===", "!==",
    "/* ; */", "// ;\n", "\r\n", "@", "'", "\n`celldefine\n", "\n`define M a\n", "`M",
    "\n`ifdef M\n", "\n`else\n", "\n`endif\n",
    "INV u1 (", ".A(a)", ".B(", "()", ");", "[3]", "[7:0]", "#(", "(* k *)", "(* k =", "assign a =",
    "parameter p =", "(weak0, pull1)", "endmodule module n", "endmodule module n (",
];

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let mut text = String::from("module m;\n");
    let mut separator = " ";
    for &choice in choices {
        match TOKENS.iter().chain(RESERVED_WORDS).nth(choice.into()) {
            Some(token) => text.extend([token, separator]),
            None => separator = ["", " ", "\n"][usize::from(choice) % 3],
        }
    }
    text.push_str(";\nendmodule\n");
    gatebench_fuzz::check(text.as_bytes());
});
