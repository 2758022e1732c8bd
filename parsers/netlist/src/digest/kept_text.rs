//! Kept text without its layout, its comments and its needless escapes.

use crate::backend::lexical::tokens;
use crate::keywords::{is_reserved, is_space, is_word};
use crate::write::is_identifier;
use crate::{Text, TextKind};

/// Two bytes that are one operator when they touch, and two when they do not.
const OPERATOR_PAIRS: [&[u8; 2]; 18] = [
    b"&&", b"||", b"==", b"!=", b"<=", b">=", b"<<", b">>", b"**", b"~&", b"~|", b"~^", b"^~",
    b"+:", b"-:", b"->", b"=>", b"*>",
];

/// The tokens of `text`, with a space only where two of them would otherwise merge.
pub(super) fn canonical(text: Text<'_>) -> Vec<u8> {
    let bytes: &[u8] = text.text();
    if text.kind() == TextKind::Protected {
        // Cipher text has no comments, whatever it may look like.
        return bytes.iter().copied().filter(|&byte| !is_space(byte)).collect();
    }
    let mut canonical = Vec::with_capacity(bytes.len());
    // `1 ns` is `1ns` in a directive, and `0 1` is `01` in a primitive's table.
    let mut spaces_matter = text.kind() != TextKind::Directive;
    let mut previous_end = 0;
    for range in tokens(bytes, 0) {
        let token = without_needless_escape(&bytes[range.clone()]);
        let touches = range.start == previous_end && token.len() == range.len();
        if spaces_matter && !touches && would_merge(&canonical, token[0]) {
            canonical.push(b' ');
        }
        canonical.extend_from_slice(token);
        match token {
            [b'\\', ..] => canonical.push(b' '),
            b"table" => spaces_matter = false,
            b"endtable" => spaces_matter = true,
            _ => {}
        }
        previous_end = range.end;
    }
    canonical
}

fn without_needless_escape(token: &[u8]) -> &[u8] {
    match token {
        [b'\\', name @ ..] if is_identifier(name) && !is_reserved(name) => name,
        _ => token,
    }
}

fn would_merge(before: &[u8], next: u8) -> bool {
    match *before {
        // The digits of a number may stand apart from its base.
        [] | [.., b'\'', b's' | b'S', _] => false,
        [.., b'\'', base] if base.is_ascii_alphabetic() => false,
        [.., last] => (is_word(last) && is_word(next)) || OPERATOR_PAIRS.contains(&&[last, next]),
    }
}
