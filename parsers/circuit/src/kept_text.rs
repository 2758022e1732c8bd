//! What can be told of text that was kept and not parsed.

use bstr::{BStr, ByteSlice};

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The words, strings and single signs of `text`. An escaped name comes without its backslash.
pub fn tokens(mut text: &[u8]) -> impl Iterator<Item = &BStr> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_ascii_start();
            let until = |found: Option<usize>| found.unwrap_or(text.len());
            let (start, end) = match text {
                [] => return None,
                [b'/', b'/', ..] => (None, until(text.find_byte(b'\n'))),
                [b'/', b'*', rest @ ..] => (None, until(rest.find("*/").map(|at| at + 4))),
                [b'\\', ..] => (Some(1), until(text.iter().position(u8::is_ascii_whitespace))),
                [b'"', rest @ ..] => {
                    let mut is_escaped = false;
                    let closes = |&byte: &u8| {
                        let closes = byte == b'"' && !is_escaped;
                        is_escaped = byte == b'\\' && !is_escaped;
                        closes
                    };
                    (Some(0), until(rest.iter().position(closes).map(|at| at + 2)))
                }
                _ => (Some(0), until(text.iter().position(|&byte| !is_word(byte))).max(1)),
            };
            let (token, rest) = text.split_at(end);
            text = rest;
            if let Some(start) = start {
                return Some(token[start..].as_bstr());
            }
        }
    })
}

/// Whether the text holds a based number with a `z` in it.
pub fn mentions_high_impedance(text: &[u8]) -> bool {
    let after_quotes = text.split(|&byte| byte == b'\'').skip(1);
    after_quotes
        .flat_map(|rest| rest.iter().take_while(|&&byte| is_word(byte)))
        .any(|byte| b"zZ".contains(byte))
}
