//! Finds bytes that are not hidden in a comment, a string or an escaped name, without lexing.
//!
//! Only a block comment reaches past the end of its line. So outside those, the meaning of a byte
//! follows from its own line, and just the lines that hold a candidate are looked at.

use crate::backend::lexical::hiding_end;
use memchr::{memchr, memchr2, memchr3, memmem, memrchr};
use std::ops::Range;

/// The length of `text` before its first directive or block comment. Unless `text` is complete,
/// this also leaves out whatever at its end may turn out to be something else.
#[inline(never)]
pub fn plain_length(text: &[u8], is_complete: bool) -> usize {
    let (mut unhidden, mut from) = (0, 0);
    while let Some(distance) = memchr2(b'`', b'*', &text[from..]) {
        let hit = from + distance;
        from = hit + 1;
        let candidate = match text[hit] {
            b'`' => hit,
            _ if hit > unhidden && text[hit - 1] == b'/' => hit - 1,
            _ => continue,
        };
        match hider_of(text, unhidden, candidate) {
            None => return candidate,
            Some(hider) if hider.end == text.len() && !is_complete => return hider.start,
            Some(hider) => (unhidden, from) = (hider.end, hider.end),
        }
    }
    match text.len().checked_sub(1) {
        Some(last) if !is_complete => {
            hider_of(text, unhidden, last).map_or(last, |hider| hider.start)
        }
        _ => text.len(),
    }
}

/// The offset after the first `;` from `from` on, in text that holds no block comment.
pub(super) fn statement_end(plain: &[u8], mut from: usize) -> Option<usize> {
    let mut unhidden = 0;
    loop {
        let candidate = from + memchr(b';', &plain[from..])?;
        match hider_of(plain, unhidden, candidate) {
            None => return Some(candidate + 1),
            Some(hider) => (unhidden, from) = (hider.end, hider.end),
        }
    }
}

/// Whether its own line may hide the byte at `at`, whatever came before that line.
pub fn line_has_hider_at(text: &[u8], at: usize) -> bool {
    let start = memrchr(b'\n', &text[..at]).unwrap_or(0);
    // If the line begins in a block comment, what looks like a string may really end that.
    let after_comment = memmem::find(&text[start..at], b"*/").map(|close| start + close + 2);
    [start].into_iter().chain(after_comment).any(|from| hider_of(text, from, at).is_some())
}

/// The offset of the first carriage return, if one of them has a byte after it that is no line feed.
pub fn lone_return(text: &[u8]) -> Option<usize> {
    let first = memchr(b'\r', text)?;
    let pairs = text[first..].iter().zip(&text[first + 1..]);
    pairs
        .fold(false, |found, (&byte, &next)| found | (byte == b'\r') & (next != b'\n'))
        .then_some(first)
}

/// The line comment, string or escaped name that started before `target` and holds it, given an
/// earlier offset that is in none.
fn hider_of(text: &[u8], unhidden: usize, target: usize) -> Option<Range<usize>> {
    // Directives mostly begin their lines.
    if text[unhidden..target].ends_with(b"\n") {
        return None;
    }
    let mut at = unhidden + memrchr(b'\n', &text[unhidden..target]).unwrap_or(0);
    loop {
        let start = at + memchr3(b'"', b'\\', b'/', &text[at..target])?;
        at = hiding_end(text, start).unwrap_or(start + 1);
        if at > target {
            return Some(start..at);
        }
    }
}
