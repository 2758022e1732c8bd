//! Stretches of a plain file, which threads read side by side and with no preprocessor.
//!
//! A stretch is a guess: that it holds no directive, and that it begins and ends between items. Where
//! it is cut follows from the text near its nominal bounds, so its neighbours agree without a word.
//! The guesses are checked in order, and the preprocessor takes over at the first that is wrong.

use super::chunk::{Chunk, LIST_HEAD};
use super::preprocess::search::{line_has_hider_at, lone_return, plain_length};
use super::source::RandomAccess;
use crate::backend::lexical::{block_comment_end, end_of, tokens};
use crate::keywords::{is_reserved, is_space};
use memchr::{memchr, memchr_iter, memchr3, memrchr};

/// How far a cut is looked for, at first and at most.
const NEAR_BYTES: usize = 1 << 10;
const FAR_BYTES: usize = 32 << 10;
/// A list is never cut unless this many bytes of it are in view.
const SHORTEST_LIST: usize = 256;

/// A place in a file, just after a `;` or after a comma that is taken to be in a list of wires.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub position: u64,
    pub is_in_list: bool,
}

pub(super) struct Stretch {
    pub file: RandomAccess,
    /// Known for the first of a row of stretches. The others look for it.
    pub start: Option<Cut>,
    pub nominal_start: u64,
    pub nominal_bytes: usize,
    /// After it in the file. The last has none, and is the preprocessor's to read.
    pub bytes_left: Option<u64>,
    pub cuts_lists: bool,
}

/// Why a stretch is left to the preprocessor.
#[derive(Clone, Copy)]
pub(super) struct Refusal {
    /// How far its next chunk should go, if not as far as usual.
    pub bytes: Option<usize>,
}

impl Stretch {
    /// Replaces the chunk's text. Its first anchor is known only once the chunk before is admitted.
    #[inline(never)]
    pub fn load(&self, chunk: &mut Chunk) -> Result<(), Refusal> {
        let cuts = self.bytes_left.and_then(|_| self.read(chunk));
        let (start, end) = cuts.ok_or(Refusal { bytes: None })?;
        (chunk.starts_in_list, chunk.ends_in_list) = (start.is_in_list, end.is_in_list);
        if end.is_in_list {
            chunk.close_list();
        }
        Ok(())
    }

    fn read(&self, chunk: &mut Chunk) -> Option<(Cut, Cut)> {
        let start = self.start.or_else(|| self.cut_after(self.nominal_start))?;
        let end = self.cut_after(self.nominal_start + self.nominal_bytes as u64)?;
        let head = if start.is_in_list { LIST_HEAD } else { b"" };
        // A file that changes meanwhile may have its cuts in any order.
        let length = end.position.checked_sub(start.position)? as usize;
        let (front, text) = chunk.overwrite(head.len() + length).split_at_mut(head.len());
        front.copy_from_slice(head);
        (self.file.read_at(text, start.position) == length).then_some((start, end))
    }

    fn cut_after(&self, position: u64) -> Option<Cut> {
        let far_bytes = FAR_BYTES.min(self.nominal_bytes);
        let cut =
            |offset: usize, is_in_list| Cut { position: position + offset as u64, is_in_list };
        let near = &mut [0; NEAR_BYTES][..far_bytes.min(NEAR_BYTES)];
        let length = self.file.read_at(near, position);
        if let Some(offset) = statement_end(&near[..length]) {
            return Some(cut(offset, false));
        }
        let mut far = vec![0; far_bytes];
        let length = self.file.read_at(&mut far, position);
        match statement_end(&far[..length]) {
            Some(offset) => Some(cut(offset, false)),
            None => list_break(&far[..length]).filter(|_| self.cuts_lists).map(|at| cut(at, true)),
        }
    }
}

/// The offset after the first `;` whose line is in view from its start and does not hide it.
fn statement_end(text: &[u8]) -> Option<usize> {
    let mut from = memchr(b'\n', text)?;
    loop {
        let at = from + memchr(b';', &text[from..])?;
        if !line_has_hider_at(text, at) {
            return Some(at + 1);
        }
        from = at + memchr(b'\n', &text[at..])?;
    }
}

/// The offset after the first comma that ends a line, if a name and a comma follow it.
fn list_break(text: &[u8]) -> Option<usize> {
    let mut line_ends = memchr_iter(b'\n', text).skip(1).take(8);
    let comma = line_ends.find_map(|end| {
        let before = text[..end].trim_ascii_end().strip_suffix(b",")?;
        (!before.trim_ascii_end().ends_with(b";")).then_some(before.len())
    })?;
    let mut next = tokens(text, comma + 1);
    let (name, separator) = (next.next()?, next.next()?);
    let is_name = matches!(text[name.start], b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'\\')
        && name.start == end_of(text, comma + 1, is_space)
        && !is_reserved(&text[name]);
    let is_in_view = text.len() >= SHORTEST_LIST && memchr(b'\n', &text[..comma]).is_some();
    let is_break = is_in_view && is_name && text[separator.start] == b',';
    (is_break && !line_has_hider_at(text, comma)).then_some(comma + 1)
}

/// Refuses the text of a stretch if the preprocessor would change it.
#[inline(never)]
pub(super) fn check_plain(text: &[u8]) -> Result<(), Refusal> {
    // Directives often stand only at the top, and a huge list may follow them.
    if is_plain(text) { Ok(()) } else { Err(Refusal { bytes: memrchr(b'`', text) }) }
}

fn is_plain(mut text: &[u8]) -> bool {
    if memchr3(b'`', b'*', b'\r', text).is_none() {
        return true;
    }
    if lone_return(text).is_some() {
        return false;
    }
    loop {
        text = &text[plain_length(text, true)..];
        match text.starts_with(b"/*").then(|| block_comment_end(text, 0)).flatten() {
            Some(end) => text = &text[end..],
            None => return text.is_empty(),
        }
    }
}
