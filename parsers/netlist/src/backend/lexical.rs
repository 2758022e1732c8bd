//! Just enough of Verilog's lexical rules to step over text without parsing it.
//!
//! The preprocessor, the skipping of kept items and the wording of errors use this. Backends do not.

use crate::keywords::{is_space, is_word};
use memchr::{memchr, memchr3, memmem};
use std::ops::Range;

/// The end of the run of bytes from `at` that `belongs` accepts.
pub(crate) fn end_of(text: &[u8], at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    at + text[at..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// The offset of the next line feed, or the end of the text.
pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
}

/// The offset after the block comment that opens at `at`.
pub(crate) fn block_comment_end(text: &[u8], at: usize) -> Option<usize> {
    memmem::find(&text[at + 2..], b"*/").map(|length| at + length + 4)
}

/// The offset after the string that opens at `at` or, if it is never closed, of its line's end.
pub(crate) fn string_end(text: &[u8], mut at: usize) -> Result<usize, usize> {
    at += 1;
    loop {
        at += memchr3(b'"', b'\\', b'\n', &text[at..]).ok_or(text.len())?;
        match text[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\n', ..] => return Err(at),
            [_, b'\n', ..] | [_] => return Err(at + 1),
            _ => at += 2,
        }
    }
}

/// The end of the comment, string or escaped name that starts at `at`, if one does.
#[inline]
pub(crate) fn hiding_end(text: &[u8], at: usize) -> Option<usize> {
    match text[at..] {
        [b'/', b'/', ..] => Some(line_end(text, at)),
        [b'/', b'*', ..] => Some(block_comment_end(text, at).unwrap_or(text.len())),
        [b'"', ..] => Some(string_end(text, at).unwrap_or_else(|end| end)),
        [b'\\', ..] => Some(end_of(text, at, |byte| !is_space(byte))),
        _ => None,
    }
}

/// The offset of the first token from `at` on, or the end of the text.
pub(crate) fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        at = end_of(text, at, is_space);
        match text[at..] {
            [b'/', b'/' | b'*', ..] => at = hiding_end(text, at).unwrap_or(text.len()),
            _ => return at,
        }
    }
}

/// The words, strings, escaped names and single other bytes from `at` on.
pub(crate) fn tokens(text: &[u8], at: usize) -> Tokens<'_> {
    Tokens { text, at }
}

/// The tokens of `text` themselves. An escaped name comes without its backslash.
pub fn words(text: &[u8]) -> impl Iterator<Item = &bstr::BStr> {
    tokens(text, 0)
        .map(|range| text[range.clone()].strip_prefix(b"\\").unwrap_or(&text[range]).into())
}

#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a [u8],
    at: usize,
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (text, start) = (self.text, skip_trivia(self.text, self.at));
        text.get(start)?;
        self.at =
            hiding_end(text, start).unwrap_or_else(|| end_of(text, start, is_word).max(start + 1));
        Some(start..self.at)
    }
}
