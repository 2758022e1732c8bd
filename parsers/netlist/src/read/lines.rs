//! The line of each entry in a chunk, at a cost that does not depend on the gaps between them.

use super::chunk::{Anchor, Chunk};
use super::seal::narrow;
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

/// Turns the offsets of a chunk into lines.
pub(super) struct Lines<'a> {
    blocks: &'a [[u8; BLOCK]],
    /// The line feeds before each block.
    before: Vec<u32>,
    anchors: &'a [Anchor],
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
        Self { blocks, before: blocks.iter().map(&mut count).collect(), anchors: &chunk.anchors }
    }

    /// Replaces rising offsets with their lines. `enter` hears of the first under each anchor.
    pub fn replace_offsets(&self, offsets: &mut [u32], mut enter: impl FnMut(usize, &Arc<Path>)) {
        let (mut done, mut anchors) = (0, self.anchors);
        while let Some(&first) = offsets.get(done) {
            while anchors.get(1).is_some_and(|next| next.offset <= first as usize) {
                anchors = &anchors[1..];
            }
            let Anchor { offset, location, pinned, .. } = &anchors[0];
            enter(done, &location.file);
            let end = anchors.get(1).map_or(usize::MAX, |next| next.offset);
            let (line, before) = (narrow(location.line), self.line_feeds_before(*offset));
            for at in offsets[done..].iter_mut().take_while(|at| (**at as usize) < end) {
                let passed =
                    if *pinned { 0 } else { self.line_feeds_before(*at as usize) - before };
                *at = line.saturating_add(passed);
                done += 1;
            }
        }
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
