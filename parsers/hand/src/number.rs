//! Finds the end of a number, which the scanner sees as several tokens.

use crate::scan::{is_space, is_word};

/// The end of the number that starts at `start`, unless it is malformed.
///
/// `text` is padded, so each look a few bytes ahead is in bounds.
pub(crate) fn end(text: &[u8], start: usize) -> Option<usize> {
    let size_end = decimal_end(text, start);
    let end = match based_end(text, size_end.map_or(start, |end| skip(text, end, is_space))) {
        Some(end) => end,
        None => real_end(text, size_end?),
    };
    (!is_word(text[end])).then_some(end)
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
    let at = skip(text, base + 1, is_space);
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

/// The end of the fraction and the exponent that may follow the digits that end at `end`.
fn real_end(text: &[u8], mut end: usize) -> usize {
    if text[end] == b'.' {
        end = decimal_end(text, end + 1).unwrap_or(end);
    }
    if text[end].eq_ignore_ascii_case(&b'e') {
        let sign = usize::from(matches!(text[end + 1], b'+' | b'-'));
        end = decimal_end(text, end + 1 + sign).unwrap_or(end);
    }
    end
}
