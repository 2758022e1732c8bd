//! Preprocesses a netlist's sources once more, and keeps their own bytes beside the text.

pub(crate) use super::chunk::{Anchor, moved_over};

use super::chunk::{Chunk, Ending};
use super::preprocess::Preprocessor;
use super::source::Tap;
use super::{CHUNK_BYTES, Source};
use crate::{Diagnostic, Netlist};

pub(crate) struct Replay<'a> {
    preprocessor: Preprocessor<'a>,
    chunk: Chunk,
    tap: Tap,
}

/// The next stretch of one source.
pub(crate) struct Piece<'a> {
    pub text: &'a [u8],
    pub anchors: &'a [Anchor],
    /// The text of the branches that were not taken, each after its offset, if it was asked for.
    pub untaken: Vec<(usize, Vec<u8>)>,
    pub ends_source: bool,
}

impl<'a> Replay<'a> {
    pub fn new(netlist: &'a Netlist) -> Result<Self, Diagnostic> {
        let tap = Tap::default();
        let sources = netlist.sources.iter().map(|source| source.tapped(&tap, &netlist.folder));
        let sources = sources.collect::<Result<Vec<Source>, _>>()?;
        let preprocessor = Preprocessor::new(&sources, &netlist.options, CHUNK_BYTES);
        Ok(Self { preprocessor, chunk: Chunk::default(), tap })
    }

    pub fn with_untaken(mut self) -> Self {
        self.preprocessor.untaken = Some(Vec::new());
        self
    }

    /// The text of the branches that were taken so far, if the others were asked for.
    pub fn taken(&self) -> &[u8] {
        &self.preprocessor.taken
    }

    /// Also adds the source's own bytes to `raw`, at least as far as the piece reaches.
    pub fn next(&mut self, raw: &mut Vec<u8>) -> Result<Piece<'_>, Diagnostic> {
        std::mem::swap(&mut *self.tap.bytes(), raw);
        self.preprocessor.fill(&mut self.chunk);
        std::mem::swap(&mut *self.tap.bytes(), raw);
        let ends_source = match &self.chunk.ending {
            Ending::Failure(failure) => return Err(failure.clone()),
            ending => matches!(ending, Ending::File { .. }),
        };
        let untaken = self.preprocessor.untaken.as_mut().map(std::mem::take).unwrap_or_default();
        Ok(Piece { text: self.chunk.text(), anchors: &self.chunk.anchors, untaken, ends_source })
    }

    /// What [`Netlist::removed_hash`] would be for the text so far.
    pub fn removed_hash(&self) -> u64 {
        self.preprocessor.removed_hash()
    }
}
