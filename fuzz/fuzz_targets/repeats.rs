//! Statements that repeat, and a few changes to them. Only such text reaches `hand`'s hot loops.

#![no_main]

const STATEMENTS: &[&str] = &[
    "INV u1 (.A(n1), .Y(n2));",
    "INV \\u/2  ( .A(\\a[3] [12]),\n .Y(long_name_1) ) ;",
    "FF r (.D(1'b0), .Q(q[3]), .QN());",
    "nand (y, a, b[1]);",
    "(* k = \"s\" *) LUT #(.I(4'h6)) l (.A({a, b[1:0]}));",
    "wire n1;",
    "wire [3:0] a, b;",
    "assign {a, b[0]} = c[7];",
    "assign y = ~(a & b[1]) | s ? -c : 2'd1;",
    "defparam u.p = 4'h6;",
    "INV u3 (.Y(), .A(!n1)); nand (y, a);",
];
const COPIES: usize = 9;

// The first byte picks two statements. Each three after it are a place, and a byte to put there.
libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let Some((&pick, changes)) = choices.split_first() else { return };
    let lines = |index: u8| format!("  {}\n", STATEMENTS[usize::from(index) % STATEMENTS.len()]);
    let mut body = (lines(pick).repeat(COPIES) + &lines(pick / STATEMENTS.len() as u8).repeat(COPIES)).into_bytes();
    for &[high, low, byte] in changes.as_chunks().0 {
        let at = usize::from(u16::from_be_bytes([high & 0x7F, low])) % body.len();
        if high < 0x80 { body.insert(at, byte) } else { body[at] = byte }
    }
    gatebench_fuzz::check(&[b"module m;\n", &body[..], b"endmodule\n", &[b'\n'; 64]].concat());
});
