//! The line of each entry in a chunk, at a cost that does not depend on the gaps between them.

use super::chunk::Anchor;
use crate::backend::LineFeeds;
use std::path::Path;
use std::sync::Arc;

/// Turns the offsets of a chunk into lines.
pub(super) struct Lines<'a> {
    pub line_feeds: &'a [LineFeeds],
    pub anchors: &'a [Anchor],
}

impl Lines<'_> {
    pub fn line(&self, offset: u32) -> u64 {
        let mut line = [offset];
        self.replace_offsets(&mut line, |_, _| {});
        line[0].into()
    }

    /// Replaces rising offsets with their lines. `enter` hears of the first under each anchor.
    #[inline(always)]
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
            let rest = &mut offsets[done..];
            let count = match rest.last() {
                Some(&last) if (last as usize) < end => rest.len(),
                _ => rest.iter().take_while(|&&at| (at as usize) < end).count(),
            };
            if *pinned {
                rest[..count].fill(line);
            } else {
                to_lines(&mut rest[..count], self.line_feeds, line, before);
            }
            done += count;
        }
    }

    #[inline(always)]
    fn line_feeds_before(&self, offset: usize) -> u32 {
        LineFeeds::count(self.line_feeds, offset)
    }
}

/// `line` is that of the place with `before` line feeds before it.
#[inline(always)]
fn to_lines(offsets: &mut [u32], line_feeds: &[LineFeeds], line: u32, before: u32) {
    // With no bounds check in the loop, it takes several offsets at once.
    let last = line_feeds.len().checked_sub(1).expect("the padding is a block");
    for at in offsets {
        let block = &line_feeds[last.min(*at as usize / 64)];
        *at = line.saturating_add(block.count_before(*at as usize).wrapping_sub(before));
    }
}

pub(super) fn narrow(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
