//! Every variant that this CPU can run, against a scanner that takes one byte at a time.

use super::{BLOCK, Masks, Task, Tokens, Vector, is_space, is_word, kind, run, step_over};
use super::{bytes::KINDS, window::WINDOW};
use crate::keywords::{kind_of_word, of_kind};
use crate::{cpu, cpu_variants};
use gatebench_netlist::Backend;
use gatebench_netlist::backend::{PADDING, RESERVED_WORDS, Span};

fn naive(padded: &[u8]) -> Vec<(u8, Span)> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(&first) = padded.get(at) {
        let run =
            |belongs: fn(u8) -> bool| at + padded[at..].iter().take_while(|&&b| belongs(b)).count();
        let kind = Some(KINDS[usize::from(first)]);
        let (kind, end) = match first {
            b'"' | b'/' => step_over(padded, at),
            b'\\' => (kind, run(|byte| !is_space(byte))),
            _ if is_space(first) => (None, at + 1),
            _ => (kind, run(is_word).max(at + 1)),
        };
        let kind = kind
            .map(|kind| if kind == kind::NAME { kind_of_word(padded, at, end - at) } else { kind });
        tokens.extend(kind.map(|kind| (kind, Span::new(at, end))));
        at = end;
    }
    tokens
}

fn assert_variants_agree(text: &[u8]) {
    let padded = [text, &[b' '; PADDING]].concat();
    let expected = naive(&padded);
    for variant in cpu_variants().filter(|variant| variant.supported) {
        let mut tokens = Tokens::new(&padded, cpu::select(variant.name).unwrap());
        tokens.seek(0);
        let mut found = Vec::new();
        while tokens.kind(0) != kind::END {
            found.push((tokens.kind(0), tokens.span(0)));
            tokens.advance(1);
        }
        assert!(found == expected, "{} on {:?}", variant.name, text.escape_ascii().to_string());
        assert_eq!(tokens.offset(), text.len());
    }
}

const PIECES: [&str; 20] = [
    "wire",
    "supply0",
    "pulsestyle_onevent",
    "endmodules",
    "name_$1",
    "\\a\\b/*\";[3] ",
    "a\\b\t",
    "\\ ",
    "\"s \\\" // \\\\\"",
    "/* \" \\ */",
    "// \" /*\n",
    "/",
    "8'hF_f",
    "(*",
    ";",
    ".",
    " ",
    "\r\n",
    "$f",
    "\u{b5}",
];

#[test]
fn every_byte_has_the_same_class_in_every_lane() {
    for byte in 0..=u8::MAX {
        for lane in 0..BLOCK {
            assert_variants_agree(&[&b"x".repeat(lane)[..], &[byte], b"y z\"\n"].concat());
        }
    }
}

#[test]
fn tokens_may_straddle_any_block_boundary() {
    for first in PIECES {
        for second in PIECES {
            for shift in BLOCK - 24..=BLOCK {
                assert_variants_agree(format!("{:shift$}{first}{second}", "").as_bytes());
            }
        }
    }
}

#[test]
fn tokens_may_straddle_any_window_boundary() {
    for before in WINDOW - BLOCK..WINDOW + BLOCK + 2 {
        for piece in PIECES {
            assert_variants_agree((",".repeat(before) + &piece.repeat(12)).as_bytes());
        }
    }
}

#[test]
fn tokens_may_be_longer_than_a_window() {
    let long = "x".repeat(3 * WINDOW * BLOCK);
    assert_variants_agree(format!("{long} \\{long};\n\"{long}\" /*{long}*/ a /*{long}").as_bytes());
}

#[test]
fn keywords_are_exactly_the_reserved_words() {
    let is_keyword = |word: &str| {
        let padded = format!("{word}{:PADDING$}", "");
        let mut tokens = Tokens::new(padded.as_bytes(), crate::Hand::default().cpu);
        tokens.seek(0);
        of_kind(tokens.kind(0)).is_some()
    };
    for word in RESERVED_WORDS {
        assert!(is_keyword(word), "{word}");
        let last_changed = format!("{}q", &word[..word.len() - 1]);
        for near in [format!("{word}q"), format!("\\{word}"), word.to_uppercase(), last_changed] {
            assert!(!is_keyword(&near), "{near}");
        }
    }
}

#[test]
fn the_reader_is_told_of_each_variant() {
    let supported = cpu_variants().filter(|variant| variant.supported);
    let told =
        |name| format!("{:?}", crate::Hand::with_cpu(name).unwrap().cpu_in_use()).to_lowercase();
    let names: Vec<_> = supported.map(|variant| variant.name).collect();
    assert!(names.iter().all(|name| told(name).starts_with(name)));
    assert_eq!(crate::Hand::default().cpu(), names[0]);
}

#[test]
fn eight_blocks_at_once_have_the_classes_of_each_byte() {
    struct Check(usize);

    impl Task for Check {
        type Output = ();

        fn run(self, vector: impl Vector) {
            let byte = |at: usize| (at * (2 * self.0 + 1) + at / 256 + self.0) as u8;
            let blocks =
                std::array::from_fn(|block| std::array::from_fn(|at| byte(block * BLOCK + at)));
            let mut found = [[0; 8]; 6];
            let [space, word, backslash, line_feed, semicolon, special] = &mut found;
            vector.classify_eight(
                &blocks,
                Masks { space, word, backslash, line_feed, semicolon, special },
            );
            for (at, byte) in blocks.as_flattened().iter().copied().enumerate() {
                let is_special = b"\"/`\r".contains(&byte);
                let expected = [
                    is_space(byte),
                    is_word(byte),
                    byte == b'\\',
                    byte == b'\n',
                    byte == b';',
                    is_special,
                ];
                assert_eq!(
                    found.map(|masks| masks[at / BLOCK] >> (at % BLOCK) & 1 != 0),
                    expected,
                    "{byte}"
                );
            }
        }
    }

    for variant in cpu_variants().filter(|variant| variant.supported) {
        (0..16).for_each(|seed| run(cpu::select(variant.name).unwrap(), Check(seed)));
    }
}
