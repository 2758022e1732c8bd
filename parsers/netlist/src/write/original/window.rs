//! The part of one source that is in memory: its preprocessed text, its own bytes, and the way from
//! the one to the other.

use crate::diagnostic::Location;
use crate::outline::Span;
use crate::read::replay::{Anchor, Replay, moved_over};
use crate::{Diagnostic, Source};
use std::ops::Range;
use std::sync::Arc;

/// Offsets are those in [`Self::text`], and positions those in the file.
pub(super) struct Window<'a> {
    source: &'a Source,
    text: Vec<u8>,
    /// Where `text` starts, among that of all sources.
    start: u64,
    /// The first is at 0.
    anchors: Vec<Anchor>,
    /// Whether the first anchor's macro began before `text` does.
    starts_in_macro: bool,
    raw: Vec<u8>,
    raw_start: u64,
    line_end: Option<&'static str>,
}

/// Bytes of a file, from `start` on.
#[derive(Clone, Copy)]
pub(super) struct Raw<'a> {
    bytes: &'a [u8],
    start: u64,
}

impl<'a> Raw<'a> {
    pub fn end(self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub fn get(self, range: Range<u64>) -> &'a [u8] {
        &self.before(range.end)[(range.start - self.start) as usize..]
    }

    pub fn before(self, position: u64) -> &'a [u8] {
        &self.bytes[..(position - self.start) as usize]
    }

    pub fn from(self, position: u64) -> &'a [u8] {
        &self.bytes[(position - self.start) as usize..]
    }
}

/// Bytes before the splicer's position that stay in view.
const LOOKBEHIND: u64 = 256;

impl<'a> Window<'a> {
    pub fn new(source: &'a Source, start: u64) -> Self {
        let (text, anchors, starts_in_macro, raw) = Default::default();
        Self { source, text, start, anchors, starts_in_macro, raw, raw_start: 0, line_end: None }
    }

    /// Reads on, and says whether the source has ended.
    pub fn load(&mut self, replay: &mut Replay<'_>) -> Result<bool, Diagnostic> {
        let (piece, shift) = (replay.next(&mut self.raw)?, self.text.len());
        let moved = |anchor: &Anchor| Anchor { offset: anchor.offset + shift, ..anchor.clone() };
        self.anchors.pop_if(|last| last.offset == shift);
        self.anchors.extend(piece.anchors.iter().map(moved));
        self.text.extend_from_slice(piece.text);
        self.line_end = self.line_end.or_else(|| {
            Some(match self.raw[memchr::memchr2(b'\r', b'\n', &self.raw)?..] {
                [b'\r', b'\n', ..] => "\r\n",
                [b'\r', ..] => "\r",
                _ => "\n",
            })
        });
        Ok(piece.ends_source)
    }

    /// Lets go of the first `length` bytes of text, and of the file before `position`.
    pub fn advance(&mut self, length: usize, position: u64) {
        let index = self.anchor_at(length);
        let first = Anchor {
            offset: length,
            location: self.location(length),
            position: self.position_in(index, length),
            pinned: self.anchors[index].pinned,
        };
        self.starts_in_macro = first.pinned && !self.is_at_start_of_macro(index, length);
        self.anchors.splice(..=index, [first]);
        self.anchors.iter_mut().for_each(|anchor| anchor.offset -= length);
        self.text.drain(..length);
        self.start += length as u64;
        let passed = position.saturating_sub(self.raw_start + LOOKBEHIND);
        self.raw.drain(..passed as usize);
        self.raw_start += passed;
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn end(&self) -> u64 {
        self.start + self.text.len() as u64
    }

    pub fn raw(&self) -> Raw<'_> {
        Raw { bytes: &self.raw, start: self.raw_start }
    }

    /// That of the file's first line.
    pub fn line_end(&self) -> &'static str {
        self.line_end.unwrap_or("\n")
    }

    pub fn location(&self, offset: usize) -> Location {
        let Anchor { offset: from, location, pinned, .. } = &self.anchors[self.anchor_at(offset)];
        let passed = if *pinned { &[] } else { &self.text[*from..offset] };
        let (line, column) = moved_over(passed, location.line, location.column);
        Location { file: location.file.clone(), line, column }
    }

    /// A position that no patch of the text from `offset` on lies before.
    pub fn position_before(&self, offset: usize) -> u64 {
        let index = self.anchor_at(offset.saturating_sub(1));
        if self.is_own(index) { self.position_in(index, offset) } else { 0 }
    }

    /// The bytes of the file that `span` comes from. It may start or end with a whole macro.
    pub fn positions(&self, span: &Span) -> Result<Range<u64>, Diagnostic> {
        let (first, last) =
            (self.anchor_at(span.start), self.anchor_at(span.end.saturating_sub(1)));
        if span.is_empty() {
            let position = self
                .end_position(last, span.end)
                .or_else(|_| self.start_position(first, span.start))?;
            return Ok(position..position);
        }
        if self.is_own(first) && self.is_same_macro(first, last) {
            return Err(self.in_macro(span.start));
        }
        Ok(self.start_position(first, span.start)?..self.end_position(last, span.end)?)
    }

    fn start_position(&self, index: usize, offset: usize) -> Result<u64, Diagnostic> {
        self.check_file(index, offset)?;
        match self.anchors[index].pinned && !self.is_at_start_of_macro(index, offset) {
            true => Err(self.in_macro(offset)),
            false => Ok(self.position_in(index, offset)),
        }
    }

    fn end_position(&self, index: usize, offset: usize) -> Result<u64, Diagnostic> {
        self.check_file(index, offset.saturating_sub(1))?;
        if !self.anchors[index].pinned {
            return Ok(self.position_in(index, offset));
        }
        let next = (index..self.anchors.len()).find(|&next| !self.is_same_macro(index, next));
        let is_next =
            |&next: &usize| self.is_own(next) && self.is_blank(offset..self.anchors[next].offset);
        next.filter(is_next)
            .map(|next| self.anchors[next].position)
            .ok_or_else(|| self.in_macro(offset.saturating_sub(1)))
    }

    fn position_in(&self, index: usize, offset: usize) -> u64 {
        let Anchor { offset: from, position, pinned, .. } = self.anchors[index];
        let position = position + if pinned { 0 } else { (offset - from) as u64 };
        // A name that `begin_keywords` had escaped is longer in the text than in the file.
        let next =
            self.anchors.get(index + 1).filter(|_| self.is_own(index) && self.is_own(index + 1));
        next.map_or(position, |next| position.min(next.position))
    }

    fn is_at_start_of_macro(&self, index: usize, offset: usize) -> bool {
        let first = (0..=index).rev().take_while(|&other| self.is_same_macro(index, other)).last();
        first.is_some_and(|first| {
            !(first == 0 && self.starts_in_macro)
                && self.is_blank(self.anchors[first].offset..offset)
        })
    }

    fn is_same_macro(&self, first: usize, second: usize) -> bool {
        let [first, second] = [first, second].map(|index| &self.anchors[index]);
        first.pinned && second.pinned && first.position == second.position
    }

    fn is_blank(&self, span: Span) -> bool {
        self.text[span].iter().all(u8::is_ascii_whitespace)
    }

    fn is_own(&self, index: usize) -> bool {
        Arc::ptr_eq(&self.anchors[index].location.file, &self.source.name)
    }

    fn anchor_at(&self, offset: usize) -> usize {
        self.anchors.partition_point(|anchor| anchor.offset <= offset) - 1
    }

    fn check_file(&self, index: usize, offset: usize) -> Result<(), Diagnostic> {
        match (self.is_own(index), self.source.is_design()) {
            (true, true) => Ok(()),
            (true, false) => Err(self.refusal(offset, "in a library file")),
            (false, _) => Err(self.refusal(offset, "in an included file")),
        }
    }

    fn in_macro(&self, offset: usize) -> Diagnostic {
        self.refusal(offset, "inside the expansion of a macro")
    }

    pub fn refusal(&self, offset: usize, place: &str) -> Diagnostic {
        let message = format!("the original style cannot write an edit {place}");
        Diagnostic::error(self.location(offset), message)
            .with_excerpt(&self.text, offset)
            .with_hint("the compact style can, since it writes the text after preprocessing")
    }
}
