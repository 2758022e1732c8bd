//! Files as users really save them.

use crate::*;
use std::io::Write;

const CLEAN: &str = "`timescale 1ns/1ps\n`define W \\\n 3\nmodule m (\\a.b\n); // note\ninput [`W:0] \\a.b\n;\nalways\n  x = 1;\nINV i (.A(\\a.b [0]));\nendmodule\n";

#[test]
fn line_ends_and_marks_change_nothing() {
    let clean = outcome(&Ok(netlist(CLEAN)));
    let saved = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.trim_end().into(),
    ];
    for text in saved {
        assert_eq!(outcome(&Ok(netlist(&text))), clean, "{text:?}");
    }
}

#[test]
fn gzip_is_unpacked_and_a_cut_archive_is_an_error() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(CLEAN.as_bytes()).unwrap();
    let packed = encoder.finish().unwrap();
    assert_same(&packed, CLEAN);
    for length in 2..packed.len() {
        let cut = read(
            &Hand::default(),
            &[Source::bytes("a.gz", &packed[..length])],
            &Options::default(),
        );
        assert!(cut.unwrap_err().message().contains("cannot read"));
    }
}

#[test]
fn utf16_is_named() {
    let units = || CLEAN.encode_utf16();
    let marked: Vec<u8> = [0xFEFF].into_iter().chain(units()).flat_map(u16::to_le_bytes).collect();
    assert_error(&error(marked), 1, "UTF-16");
    assert_error(&error(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), 1, "UTF-16");
}

#[test]
fn escaped_names_may_hold_any_bytes() {
    let netlist = netlist(b"module m; wire \\\xB5\x00 , \\\xB5 , \\`a/*b ; X \\\xFF (.\\a\x00 (n), .\\a (n)); endmodule");
    let module = netlist.modules().next().unwrap();
    let names: Vec<&[u8]> = module.nets().map(|net| &**net.name()).collect();
    assert_eq!(names, [&b"\xB5\x00"[..], b"\xB5", b"`a/*b", b"n"]);
    let pins: Vec<&[u8]> =
        module.instances().flat_map(|i| i.connections()).map(|c| &**c.pin().unwrap()).collect();
    assert_eq!(pins, [&b"a\x00"[..], b"a"]);
}

#[test]
fn stray_bytes_are_named() {
    assert_error(&error(module("wire\u{a0}a;")), 2, "no-break space");
    assert_error(&error(module("") + "\0\0\0\0"), 4, "NUL");
    assert_error(&error(module("") + "\u{feff}" + &module("")), 4, "byte order mark");
}

#[test]
fn text_that_is_not_read_is_named() {
    for packed in [&b"7z\xBC\xAF\x27\x1C"[..], b"\x04\x22\x4D\x18", b"PK\x03\x04"] {
        assert_error(&error(packed), 1, "only gzip");
    }
    let cipher = "//pragma protect begin_protected\nab+/==\n//pragma protect end_protected";
    assert_error(&error(cipher), 2, "encrypted text");
    assert_error(&error(module(cipher)), 3, "encrypted text");
    assert_error(&error("config c; design m; endconfig"), 1, "a configuration");
}
