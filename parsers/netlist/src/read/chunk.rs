//! A piece of preprocessed text, and the way back from it to the user's own files.

use crate::Diagnostic;
use crate::backend::PADDING;
use crate::backend::draft::{KEPT_CAPACITY, KeptText};
use crate::diagnostic::Location;
use bytes::{Buf, BytesMut};
use std::path::Path;
use std::sync::Arc;

/// What stands before the text of a chunk that starts within a list of wires.
pub(super) const LIST_HEAD: &[u8] = b"wire";

/// Vectors load faster from the start of one.
const CACHE_LINE: usize = 64;

/// Preprocessed text that starts at the start of a file, or just after a `;` or a comma.
#[derive(Default)]
pub(super) struct Chunk {
    /// The text, followed by [`PADDING`] spaces once it is complete.
    pub padded: BytesMut,
    /// Sorted by offset. The first is at 0.
    pub anchors: Vec<Anchor>,
    pub kept: Vec<KeptText>,
    pub ending: Ending,
    /// A long list of wires is cut at a comma that ends a line. Backends see two whole statements:
    /// one has a `;` in the comma's place, and the other a [`LIST_HEAD`].
    pub starts_in_list: bool,
    pub ends_in_list: bool,
}

#[derive(Default)]
pub(super) enum Ending {
    /// The file goes on in the next chunk.
    #[default]
    More,
    /// One of the design's own files ends here.
    File { name: Arc<Path>, has_directives: bool, is_library: bool, is_last: bool },
    /// Reading or preprocessing failed here.
    Failure(Diagnostic),
}

/// From `offset` on, the text follows the file from `location` on.
#[derive(Clone)]
pub(crate) struct Anchor {
    pub offset: usize,
    pub location: Location,
    /// The text comes from a macro, and all of it has the place where that was used.
    pub pinned: bool,
    /// The byte of the file that `location` is.
    pub position: u64,
}

impl Chunk {
    pub fn text(&self) -> &[u8] {
        &self.padded[..self.padded.len() - PADDING]
    }

    /// The text without a [`LIST_HEAD`].
    pub fn source_text(&self) -> &[u8] {
        &self.text()[if self.starts_in_list { LIST_HEAD.len() } else { 0 }..]
    }

    pub fn reset(&mut self) {
        if self.padded.capacity() > KEPT_CAPACITY {
            self.padded = BytesMut::new();
        }
        self.padded.clear();
        self.forget_places();
    }

    /// Gives the memory for a text of `length` bytes, and pads it. Only new memory is cleared for that.
    pub fn overwrite(&mut self, length: usize) -> &mut [u8] {
        self.forget_places();
        let misalignment = |bytes: &[u8]| bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        if self.padded.capacity() < length + PADDING || misalignment(&self.padded) > 0 {
            self.padded = BytesMut::new();
            self.padded.reserve(length + length / 8 + PADDING + CACHE_LINE);
            self.padded.resize(CACHE_LINE, 0);
            self.padded.advance(misalignment(&self.padded));
        }
        self.padded.resize(length + PADDING, 0);
        self.padded[length..].fill(b' ');
        &mut self.padded[..length]
    }

    fn forget_places(&mut self) {
        self.anchors.clear();
        self.kept.clear();
        (self.ending, self.starts_in_list, self.ends_in_list) = Default::default();
    }

    /// Anchors the start of the chunk, which has no anchor yet.
    pub fn begin_at(&mut self, anchor: Anchor) {
        let head =
            self.starts_in_list.then(|| Anchor { offset: LIST_HEAD.len(), ..anchor.clone() });
        self.anchors.extend([Anchor { offset: 0, ..anchor }].into_iter().chain(head));
    }

    pub fn close_list(&mut self) {
        let last = self.text().len() - 1;
        self.padded[last] = b';';
    }

    /// Undoes [`Self::close_list`], if there was one.
    pub fn reopen_list(&mut self) {
        if std::mem::take(&mut self.ends_in_list) {
            let last = self.text().len() - 1;
            self.padded[last] = b',';
        }
    }

    pub fn pad(&mut self) {
        self.padded.extend_from_slice(&[b' '; PADDING]);
    }

    pub fn locator(&self) -> Locator<'_> {
        let Location { line, column, .. } = self.anchors[0].location;
        Locator { text: &self.padded, anchors: &self.anchors, offset: 0, line, column }
    }

    /// An error at `offset`, with its source line.
    pub fn error(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.locator().location(offset), message)
            .with_excerpt(self.text(), offset)
    }

    /// A chunk of the text from `offset` on, which takes the directives in it along.
    pub fn take_tail(&mut self, offset: usize) -> Self {
        let mut locator = self.locator();
        let first = locator.anchor(offset);
        let mut anchors: Vec<_> =
            std::iter::once(&first).chain(&locator.anchors[1..]).cloned().collect();
        let mut kept = self.kept.split_off(self.kept.partition_point(|kept| kept.offset < offset));
        anchors.iter_mut().for_each(|anchor| anchor.offset -= offset);
        kept.iter_mut().for_each(|kept| kept.offset -= offset);
        Self { padded: self.padded[offset..].into(), anchors, kept, ..Self::default() }
    }

    pub fn append(&mut self, next: Self) {
        let shift = self.text().len();
        self.padded.truncate(shift);
        self.padded.extend_from_slice(&next.padded);
        self.anchors
            .extend(next.anchors.into_iter().map(|a| Anchor { offset: a.offset + shift, ..a }));
        self.kept.extend(next.kept.into_iter().map(|k| KeptText { offset: k.offset + shift, ..k }));
        self.ending = next.ending;
    }
}

/// Finds the places of offsets that it is given in rising order.
pub(super) struct Locator<'a> {
    text: &'a [u8],
    /// The anchor in force, and those after it.
    anchors: &'a [Anchor],
    offset: usize,
    line: u64,
    column: u64,
}

impl Locator<'_> {
    /// An anchor at `offset` that changes no place.
    pub fn anchor(&mut self, offset: usize) -> Anchor {
        let location = self.location(offset);
        let Anchor { offset: from, pinned, position, .. } = self.anchors[0];
        let position = position + if pinned { 0 } else { (offset - from) as u64 };
        Anchor { offset, location, pinned, position }
    }

    pub fn location(&mut self, offset: usize) -> Location {
        while let [_, next, ..] = self.anchors
            && next.offset <= offset
        {
            (self.offset, self.line, self.column) =
                (next.offset, next.location.line, next.location.column);
            self.anchors = &self.anchors[1..];
        }
        let from = std::mem::replace(&mut self.offset, offset);
        let Anchor { location, pinned, .. } = &self.anchors[0];
        if !pinned {
            (self.line, self.column) = moved_over(&self.text[from..offset], self.line, self.column);
        }
        Location { file: location.file.clone(), line: self.line, column: self.column }
    }
}

/// The line and the column after `text`, given those before it.
pub(crate) fn moved_over(text: &[u8], line: u64, column: u64) -> (u64, u64) {
    match memchr::memrchr(b'\n', text) {
        Some(newline) => {
            (line + bytecount::count(text, b'\n') as u64, (text.len() - newline) as u64)
        }
        None => (line, column + text.len() as u64),
    }
}
