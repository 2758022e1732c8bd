//! Hands out the text in order: chunks from the preprocessor, or stretches of a plain file.

use super::chunk::{Anchor, Chunk, Ending};
use super::preprocess::Preprocessor;
use super::source::RandomAccess;
use super::stretch::{Cut, Refusal, Stretch};

/// Fewer stretches than this are not worth the wait that follows the last.
const FEWEST_STRETCHES: u64 = 8;
/// Shorter ones would seldom have a whole line in which to cut.
const SHORTEST_STRETCH: usize = 64;

pub(super) struct Feed<'a> {
    pub preprocessor: Preprocessor<'a>,
    cuts_lists: bool,
    row: Option<StretchRun>,
    /// The chunks to preprocess before the next row, and what that will be if it too ends early.
    pause: u32,
    next_pause: u32,
}

/// The stretches from one place on to the end of a file.
struct StretchRun {
    file: RandomAccess,
    start: u64,
    next: u64,
    end: u64,
}

pub(super) enum Supply {
    /// The chunk is filled.
    Preprocessed,
    /// With its place, if it is the first of a row.
    Stretch(Stretch, Option<Anchor>),
}

/// Where a row of stretches has ended, and why.
pub(super) struct Return {
    pub anchor: Anchor,
    pub is_in_list: bool,
    pub refusal: Refusal,
}

impl<'a> Feed<'a> {
    pub fn new(preprocessor: Preprocessor<'a>, cuts_lists: bool) -> Self {
        Self { preprocessor, cuts_lists, row: None, pause: 0, next_pause: 0 }
    }

    /// Whether there is more to hand out before a [`Return`]. The last stretch of a row always
    /// brings one.
    pub fn has_more(&self) -> bool {
        self.row.as_ref().map_or(!self.preprocessor.is_done(), |row| row.next <= row.end)
    }

    pub fn next(&mut self, back: Option<Return>, chunk: &mut Chunk) -> Supply {
        let stretch_bytes = self.preprocessor.next_chunk_bytes().max(SHORTEST_STRETCH);
        let enough = FEWEST_STRETCHES * stretch_bytes as u64;
        let mut first = None;
        if let Some(Return { anchor, is_in_list, refusal }) = back {
            let row = self.row.take().expect("only a row ends");
            let was_worthwhile = anchor.position - row.start >= enough;
            self.pause = if was_worthwhile { 0 } else { self.next_pause };
            self.next_pause = self.pause.saturating_mul(2).saturating_add(1);
            self.preprocessor.fill_from(anchor, is_in_list, refusal.bytes, chunk);
            return self.preprocessed(chunk);
        } else if self.row.is_none() && self.pause > 0 {
            self.pause -= 1;
        } else if self.row.is_none()
            && let Some((file, end, anchor)) = self.preprocessor.plain_file(enough)
        {
            self.row =
                Some(StretchRun { file, start: anchor.position, next: anchor.position, end });
            first = Some(anchor);
        }
        let Some(row) = &mut self.row else {
            self.preprocessor.fill(chunk);
            return self.preprocessed(chunk);
        };
        let start = first.as_ref().map(|first| Cut { position: first.position, is_in_list: false });
        let (nominal_start, nominal_bytes) = (row.next, stretch_bytes);
        row.next += nominal_bytes as u64;
        let (file, bytes_left) = (row.file.clone(), row.end.checked_sub(row.next));
        Supply::Stretch(
            Stretch {
                file,
                start,
                nominal_start,
                nominal_bytes,
                bytes_left,
                cuts_lists: self.cuts_lists,
            },
            first,
        )
    }

    fn preprocessed(&mut self, chunk: &Chunk) -> Supply {
        if !matches!(chunk.ending, Ending::More) {
            (self.pause, self.next_pause) = (0, 0);
        }
        Supply::Preprocessed
    }
}
