//! Copies a file with its patches, and leaves no stray white space where text went.

use super::window::Raw;
use crate::backend::lexical::{end_of, hiding_end};
use crate::keywords::{is_space, is_word};
use crate::outline::pragmas::{is_guard, is_pragma};
use std::io::{self, Write};
use std::ops::Range;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// Shorter stretches are gathered before they are written.
const DIRECT_BYTES: usize = 32 << 10;

pub(super) struct Patch {
    pub range: Range<u64>,
    pub change: PatchKind,
}

pub(super) enum PatchKind {
    Replace(Vec<u8>),
    /// A line that is left empty goes too.
    Delete,
    /// Likewise, with a pragma that trails the statement.
    DeleteStatement,
}

pub(super) struct Splicer<'a> {
    out: &'a mut dyn Write,
    /// What is not written yet. It holds at least the last byte that is not blank, and all after it.
    pending: Vec<u8>,
    /// How far the file has been dealt with.
    position: u64,
    drops_mark: bool,
    /// Whether a patch has just put an escaped name last, without white space after it.
    is_in_name: bool,
    is_at_patch: bool,
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The length of the line end that `text` starts with.
pub(super) fn line_end_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\r', b'\n', ..] => Some(2),
        [b'\r' | b'\n', ..] => Some(1),
        _ => None,
    }
}

/// The end of the comment at `at`, without the carriage return of its line.
pub(super) fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    match text[at..] {
        [b'/', b'/', ..] => Some(end_of(text, at, |byte| !is_line_end(byte))),
        [b'/', b'*', ..] => hiding_end(text, at),
        _ => None,
    }
}

pub(super) fn ends_in_escaped_name(text: &[u8]) -> bool {
    text.iter().rev().take_while(|&&byte| !is_space(byte)).any(|&byte| byte == b'\\')
}

fn without_last_blanks(text: &[u8]) -> usize {
    text.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)
}

impl<'a> Splicer<'a> {
    /// A byte order mark has no place in the middle of a file, which is what `drops_mark` is for.
    pub fn new(out: &'a mut dyn Write, drops_mark: bool) -> Self {
        let (is_in_name, is_at_patch) = (false, false);
        Self { out, pending: Vec::new(), position: 0, drops_mark, is_in_name, is_at_patch }
    }

    pub fn starting_at(out: &'a mut dyn Write, position: u64) -> Self {
        Self { position, ..Self::new(out, false) }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn copy_to(&mut self, raw: Raw<'_>, end: u64) -> io::Result<()> {
        if std::mem::take(&mut self.drops_mark) && raw.from(0).starts_with(BYTE_ORDER_MARK) {
            self.position = BYTE_ORDER_MARK.len() as u64;
        }
        let bytes = raw.get(self.position..end.max(self.position));
        self.keep_apart_from(bytes);
        self.position += bytes.len() as u64;
        self.put(bytes)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        let last = without_last_blanks(bytes).saturating_sub(1);
        if last > 0 && self.pending.len() + last >= DIRECT_BYTES {
            if last < DIRECT_BYTES {
                self.pending.extend_from_slice(&bytes[..last]);
            }
            self.out.write_all(&self.pending)?;
            if last >= DIRECT_BYTES {
                self.out.write_all(&bytes[..last])?;
            }
            bytes[last..].clone_into(&mut self.pending);
        } else {
            self.pending.extend_from_slice(bytes);
        }
        Ok(())
    }

    pub fn apply(&mut self, raw: Raw<'_>, mut patches: Vec<Patch>) -> io::Result<()> {
        patches.sort_by_key(|patch| (patch.range.start, patch.range.end));
        for Patch { range, change } in patches {
            self.copy_to(raw, range.start)?;
            self.position = self.position.max(range.end);
            match change {
                PatchKind::Replace(text) => {
                    self.is_at_patch = true;
                    self.keep_apart_from(&text);
                    self.is_in_name |= ends_in_escaped_name(&text);
                    self.put(&text)?;
                }
                PatchKind::Delete => self.close_gap(raw),
                PatchKind::DeleteStatement => {
                    self.skip_pragmas(raw);
                    self.close_gap(raw);
                }
            }
            self.is_at_patch = true;
        }
        Ok(())
    }

    /// Two words must not run together at a patch.
    fn keep_apart_from(&mut self, next: &[u8]) {
        let Some(&first) = next.first() else { return };
        let joins_word = std::mem::take(&mut self.is_at_patch)
            && self.pending.last().is_some_and(|&last| is_word(last))
            && is_word(first);
        if joins_word | (std::mem::take(&mut self.is_in_name) && !is_space(first)) {
            self.pending.push(b' ');
        }
    }

    fn skip_pragmas(&mut self, raw: Raw<'_>) {
        loop {
            let rest = raw.from(self.position);
            let start = end_of(rest, 0, is_blank);
            let is_own =
                |&end: &usize| is_pragma(&rest[start..end]) && !is_guard(&rest[start..end]);
            let Some(end) = comment_end(rest, start).filter(is_own) else { return };
            self.position += end as u64;
        }
    }

    fn close_gap(&mut self, raw: Raw<'_>) {
        let rest = raw.from(self.position);
        let (blanks, kept) = (end_of(rest, 0, is_blank), without_last_blanks(&self.pending));
        let starts_line = self.pending[..kept].last().is_none_or(|&last| is_line_end(last));
        let skipped = match line_end_length(&rest[blanks..]) {
            Some(line_end) => {
                self.pending.truncate(kept);
                blanks + if starts_line { line_end } else { 0 }
            }
            None if starts_line || kept < self.pending.len() || self.pending.ends_with(b"(") => {
                blanks
            }
            None => 0,
        };
        self.position += skipped as u64;
    }

    pub fn append_lines(&mut self, lines: &[u8], line_end: &str) {
        if !lines.is_empty() {
            let count = 1 + usize::from(self.is_mid_line());
            self.pending.extend_from_slice(line_end.repeat(count).as_bytes());
            self.pending.extend_from_slice(lines);
        }
    }

    fn is_mid_line(&self) -> bool {
        self.pending.last().is_some_and(|&last| !is_line_end(last))
    }

    /// Says whether the last line has no end.
    pub fn finish(self) -> io::Result<bool> {
        self.out.write_all(&self.pending).map(|()| self.is_mid_line())
    }
}
