//! The line of each instance in a chunk, at a cost that does not depend on the gaps between them.

use super::chunk::{Anchor, Chunk};
use std::path::Path;
use std::sync::Arc;

const BLOCK: usize = 64;

/// Any [`BLOCK`] of these bytes is ones, then zeros.
static KEEP: [u8; 2 * BLOCK] = {
    let mut keep = [0; 2 * BLOCK];
    let mut index = 0;
    while index < BLOCK {
        keep[index] = 1;
        index += 1;
    }
    keep
};

/// Finds the lines of offsets that it is given in rising order.
pub(super) struct Lines<'a> {
    blocks: &'a [[u8; BLOCK]],
    /// The line feeds before each block.
    before: Vec<u32>,
    /// The anchor in force and those after it, and the line feeds before it.
    anchors: &'a [Anchor],
    before_anchor: u32,
}

impl<'a> Lines<'a> {
    pub fn new(chunk: &'a Chunk) -> Self {
        let (blocks, _) = chunk.padded.as_chunks();
        let mut total = 0;
        let mut count = |block| {
            let before = total;
            total += line_feeds(block, BLOCK);
            before
        };
        Self {
            blocks,
            before: blocks.iter().map(&mut count).collect(),
            anchors: &chunk.anchors,
            before_anchor: 0,
        }
    }

    #[inline(always)]
    pub fn at(&mut self, offset: usize) -> (&'a Arc<Path>, u64) {
        while let [_, next, ..] = self.anchors
            && next.offset <= offset
        {
            (self.anchors, self.before_anchor) =
                (&self.anchors[1..], self.line_feeds_before(next.offset));
        }
        let Anchor { location, pinned, .. } = &self.anchors[0];
        let passed = if *pinned { 0 } else { self.line_feeds_before(offset) - self.before_anchor };
        (&location.file, location.line + u64::from(passed))
    }

    #[inline(always)]
    fn line_feeds_before(&self, offset: usize) -> u32 {
        self.before[offset / BLOCK] + line_feeds(&self.blocks[offset / BLOCK], offset % BLOCK)
    }
}

/// Those in the first `length` bytes. The loop has a fixed length, so it becomes a few vector instructions.
#[inline(always)]
fn line_feeds(block: &[u8; BLOCK], length: usize) -> u32 {
    let keep = &KEEP[BLOCK - length..][..BLOCK];
    block
        .iter()
        .zip(keep)
        .fold(0, |sum: u8, (&byte, keep)| sum + (u8::from(byte == b'\n') & keep))
        .into()
}
