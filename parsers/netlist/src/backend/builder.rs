//! The builder's state, and how it commits items. Its calls are in `items`, `connections` and
//! `trees`.

use super::draft::{Draft, KeptText, LineFeeds};
use super::{Cause, DeclarationHead, Fault, Modifiers, Span};
use crate::limits;
use crate::model::names::Name;
use crate::model::segment::{Run, RunKind, TextEntry};

/// Spaces that follow the text in [`Builder::padded_text`].
pub const PADDING: usize = 64;

/// Receives what a backend finds in one chunk.
///
/// An item is told as its head, then its entries, then an `end_` call with the offset after its
/// `;`. That last call must come before the backend fails on anything later, so that all backends
/// give the same first error.
pub struct Builder<'a> {
    pub(super) padded: &'a [u8],
    pub(super) draft: Draft,
    /// The chunk's directives that have no place among the items yet.
    kept: &'a [KeptText],
    /// The offset of the first of them.
    pub(super) next_kept: usize,
    /// The first entry of the current statement, in the array of its kind.
    pub(super) first_entry: u32,
    /// What the next declarator of the current statement is stored with.
    pub(super) tag: u32,
    /// The cell of the current instantiation, and whether it is a primitive.
    pub(super) cell: (&'a [u8], bool),
    /// The offset of the current instance, and its first link.
    pub(super) instance_start: (u32, u32),
    /// Whether the current instance has a connection that no gate may have.
    pub(super) has_no_terminal: bool,
    pub(super) has_line_feeds: bool,
    pub(super) head: DeclarationHead,
    pub(super) modifiers: Modifiers,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(padded: &'a [u8], kept: &'a [KeptText], mut draft: Draft) -> Self {
        draft.reset(padded.len());
        Self {
            padded,
            draft,
            kept,
            next_kept: kept.first().map_or(usize::MAX, |text| text.offset),
            first_entry: 0,
            tag: 0,
            has_line_feeds: false,
            cell: (&[], false),
            instance_start: (0, 0),
            has_no_terminal: false,
            head: DeclarationHead::default(),
            modifiers: Modifiers::default(),
        }
    }

    /// Ends the chunk. `complete` says that the backend came to its end.
    pub(crate) fn finish(mut self, complete: bool) -> Draft {
        if complete {
            self.place_kept_before(usize::MAX);
        }
        self.intern_leaves();
        if !self.has_line_feeds {
            LineFeeds::find(self.padded, self.line_feeds());
        }
        self.draft
    }

    /// The text to parse, with its comments. If it holds a directive or a macro, the reader has guessed
    /// wrong: it drops whatever the backend makes of the text, and preprocesses it.
    #[inline(always)]
    pub fn text(&self) -> &'a [u8] {
        &self.padded[..self.padded.len() - PADDING]
    }

    /// The text followed by [`PADDING`] spaces, for backends that load whole blocks.
    #[inline(always)]
    pub fn padded_text(&self) -> &'a [u8] {
        self.padded
    }

    /// Ends an item that added `first_entry..entries_end` to the array of its kind.
    #[inline(always)]
    pub(super) fn commit(&mut self, kind: RunKind, entries_end: usize, end: usize) {
        if self.next_kept < end {
            self.place_kept_before(end);
        }
        let entries = self.first_entry..entries_end as u32;
        match self.draft.runs.last_mut() {
            Some(run) if run.kind == kind && run.entries.end == entries.start && merges(kind) => {
                run.entries.end = entries.end;
            }
            _ => self.push_run(Run { kind, entries }),
        }
        self.draft.committed = end;
    }

    #[inline(always)]
    fn push_run(&mut self, run: Run) {
        self.draft.runs.push(run);
        self.draft.run_offsets.push(self.draft.committed as u32);
    }

    /// A directive inside a statement moves to the front of that statement.
    #[cold]
    pub(super) fn place_kept_before(&mut self, offset: usize) {
        let (before, after) =
            self.kept.split_at(self.kept.iter().take_while(|kept| kept.offset < offset).count());
        for kept in before {
            let entry = TextEntry { kind: kept.kind, attributes: None, text: kept.text.clone() };
            self.push_text(entry, kept.offset);
        }
        self.kept = after;
        self.next_kept = after.first().map_or(usize::MAX, |text| text.offset);
    }

    pub(super) fn push_text(&mut self, entry: TextEntry, at: usize) {
        let index = self.draft.texts.len() as u32;
        self.draft.texts.push(entry);
        self.draft.text_offsets.push(at as u32);
        self.push_run(Run { kind: RunKind::Text, entries: index..index + 1 });
    }

    /// The start and the length of a token, less the backslash of an escaped name.
    #[inline(always)]
    pub(super) fn spelling(&mut self, token: Span) -> (usize, usize) {
        let start = token.start as usize + usize::from(self.padded[token.start as usize] == b'\\');
        let length = token.end as usize - start;
        if length > limits::TOKEN_BYTES {
            self.fail(token.start as usize, Cause::TokenTooLong);
            return (start, 1);
        }
        (start, length)
    }

    #[inline(always)]
    pub(super) fn key(&mut self, token: Span) -> Name {
        let (start, length) = self.spelling(token);
        Name::new(self.padded, start, length)
    }

    #[inline(always)]
    pub(super) fn spelled(&mut self, token: Span) -> &'a [u8] {
        let (start, length) = self.spelling(token);
        &self.padded[start..start + length]
    }

    #[inline]
    pub(super) fn symbol(&mut self, token: Span) -> u32 {
        let name = self.key(token);
        self.draft.symbols.intern(name, self.padded)
    }

    /// Notes a name that is to be resolved in its module, and gives its index among those.
    #[inline(always)]
    pub(super) fn use_name(&mut self, token: Span) -> u32 {
        let name = self.key(token);
        self.draft.uses.push(name);
        self.draft.uses.len() as u32 - 1
    }

    #[cold]
    pub(super) fn fail(&mut self, at: usize, cause: Cause) {
        if self.draft.fault.as_ref().is_none_or(|first| at < first.at) {
            self.draft.fault = Some(Fault { at, cause });
        }
    }
}

/// Whether consecutive items of a kind share a run.
#[inline(always)]
fn merges(kind: RunKind) -> bool {
    !matches!(kind, RunKind::Header | RunKind::EndModule | RunKind::Text)
}
