//! A chunk, where it came from, and what a backend made of it.

use super::chunk::{Anchor, Chunk};
use super::stretch::Refusal;
use crate::backend::draft::Draft;
use crate::backend::{Builder, Fault, LineFeeds};
use crate::model::segment::{DeclarationHead, RunKind, tagged};
use crate::{Backend, DataType};

#[derive(Default)]
pub(super) enum Origin {
    #[default]
    Preprocessor,
    Stretch {
        /// Its place, if it is the first of a row.
        first: Option<Anchor>,
        loaded: Result<(), Refusal>,
    },
}

#[derive(Default)]
pub(super) struct Parsed {
    pub chunk: Chunk,
    pub draft: Draft,
    pub error: Option<Fault>,
}

impl Parsed {
    pub fn parse(&mut self, backend: &dyn Backend) {
        let draft = std::mem::take(&mut self.draft);
        let mut builder = Builder::new(&self.chunk.padded, &self.chunk.kept, draft);
        self.error = backend.parse(&mut builder).err().map(|error| *error.0);
        self.draft = builder.finish(self.error.is_none());
        if let Some(first) =
            self.draft.declared_tags.first_mut().filter(|_| self.chunk.starts_in_list)
        {
            *first |= tagged(0, true);
        }
    }

    /// Whether the chunk's last statement is a list of wires that can go on under a new head.
    pub fn ends_in_plain_wires(&self) -> bool {
        let Self { chunk, draft, error } = self;
        let plain =
            DeclarationHead { data_type: Some(DataType::Wire), ..DeclarationHead::default() };
        let is_plain = |&tag: &u32| draft.declaration_details[tag as usize >> 1].head == plain;
        error.is_none()
            && draft.committed == chunk.text().len()
            && draft.runs.last().is_some_and(|run| run.kind == RunKind::Declarations)
            && draft.declared_tags.last().is_some_and(is_plain)
    }

    /// The place after a stretch that starts at `start`.
    pub fn anchor_after(&self, mut start: Anchor) -> Anchor {
        let (text, location) = (self.chunk.source_text(), &mut start.location);
        location.line +=
            u64::from(LineFeeds::count(&self.draft.line_feeds, self.chunk.text().len()));
        location.column = match memchr::memrchr(b'\n', text) {
            Some(line_feed) => (text.len() - line_feed) as u64,
            None => location.column + text.len() as u64,
        };
        Anchor { position: start.position + text.len() as u64, ..start }
    }
}
