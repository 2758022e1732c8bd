//! Finds the end of a number, which the scanner sees as several tokens.

use crate::scan::{is_space, is_word};

/// The end of the number that starts at `start`, unless it is malformed.
///
/// `text` is padded, so each look a few bytes ahead is in bounds.
pub(crate) fn end(text: &[u8], start: usize) -> Option<usize> {
    let size_end = decimal_end(text, start);
    let end = match (based_end(text, size_end.map_or(start, |end| gap_end(text, end))), size_end) {
        (Some(end), _) => end,
        (None, Some(size_end)) => real_end(text, size_end),
        (None, None) => fill_end(text, start)?,
    };
    (!is_word(text[end])).then_some(end)
}

/// The end of the white space and the comments at `at`.
#[inline]
fn gap_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = skip(text, at, is_space);
        let closer: &[u8] = match text[at..] {
            [b'/', b'/', ..] => b"\n",
            [b'/', b'*', ..] => b"*/",
            _ => return at,
        };
        match memchr::memmem::find(&text[at + 2..], closer) {
            Some(length) => at += 2 + length + closer.len(),
            None => return at,
        }
    }
}

/// The end of `'0` and its like, which fill any width.
fn fill_end(text: &[u8], tick: usize) -> Option<usize> {
    matches!(text[tick + 1], b'0' | b'1' | b'x' | b'X' | b'z' | b'Z').then_some(tick + 2)
}

fn skip(text: &[u8], at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    at + text[at..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// The end of one or more digits at `at`, with underscores after the first.
fn digits_end(text: &[u8], at: usize, is_digit: impl Fn(u8) -> bool) -> Option<usize> {
    is_digit(*text.get(at)?).then(|| skip(text, at, |byte| is_digit(byte) || byte == b'_'))
}

fn decimal_end(text: &[u8], at: usize) -> Option<usize> {
    digits_end(text, at, |byte| byte.is_ascii_digit())
}

/// The end of `'h FF` and its like.
fn based_end(text: &[u8], tick: usize) -> Option<usize> {
    if *text.get(tick)? != b'\'' {
        return None;
    }
    let base = tick + 1 + usize::from(text[tick + 1].eq_ignore_ascii_case(&b's'));
    let at = gap_end(text, base + 1);
    let is_unknown = |byte| matches!(byte, b'x' | b'X' | b'z' | b'Z' | b'?');
    match text[base].to_ascii_lowercase() {
        b'b' => digits_end(text, at, |byte| matches!(byte, b'0' | b'1') || is_unknown(byte)),
        b'o' => digits_end(text, at, |byte| matches!(byte, b'0'..=b'7') || is_unknown(byte)),
        b'h' => digits_end(text, at, |byte| byte.is_ascii_hexdigit() || is_unknown(byte)),
        b'd' if is_unknown(*text.get(at)?) => Some(skip(text, at + 1, |byte| byte == b'_')),
        b'd' => decimal_end(text, at),
        _ => None,
    }
}

/// The end of the fraction, and the exponent or unit of time, that may follow the digits that end at `end`.
fn real_end(text: &[u8], mut end: usize) -> usize {
    if text[end] == b'.' {
        end = decimal_end(text, end + 1).unwrap_or(end);
    }
    match text[end..] {
        [b'e' | b'E', sign, ..] => {
            decimal_end(text, end + 1 + usize::from(matches!(sign, b'+' | b'-'))).unwrap_or(end)
        }
        [b's', ..] => end + 1,
        [b'm' | b'u' | b'n' | b'p' | b'f', b's', ..] => end + 2,
        _ => end,
    }
}
