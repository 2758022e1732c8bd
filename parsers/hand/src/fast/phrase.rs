//! A short piece of text that is expected to come again, such as `), .B(`.

use super::hints::rarely;
use super::text::Text;
use crate::scan::{PHRASE, Task, Vector, is_space, is_word};

#[derive(Clone, Copy)]
pub(super) struct Phrase {
    bytes: [u8; PHRASE],
    len: u32,
    /// A bit for each of its bytes; for its end and those that are not white space; and for those
    /// that go on with a word.
    all: u32,
    visible: u32,
    in_word: u32,
}

/// A bit for each of the first `count` bytes of a phrase, or for all.
#[inline(always)]
pub(super) fn first_bits(count: usize) -> u32 {
    ((1_u64 << count.min(PHRASE)) - 1) as u32
}

impl Phrase {
    /// Should any text match this one, it ends past the end of every chunk.
    pub const NONE: Self = Self {
        bytes: [0; PHRASE],
        len: 1 << 31,
        all: u32::MAX,
        visible: u32::MAX,
        in_word: u32::MAX,
    };

    /// The text from `start` to `end`, unless it is too long or white space may have a meaning in it.
    /// Where it does not fit as it is, its white space is left out.
    #[inline(never)]
    pub fn of(text: &Text<'_>, start: usize, end: usize) -> Option<Self> {
        let (mut bytes, mut len) = (*text.array::<PHRASE>(start)?, end - start);
        if len >= PHRASE {
            let mut at = start;
            len = 0;
            while let Some(visible) = text.skip_spaces(at).filter(|&visible| visible < end) {
                *bytes.get_mut(len)? = text.byte(visible)?;
                (len, at) = (len + 1, visible + 1);
            }
        }
        let own = bytes[..PHRASE - 1].get(..len)?;
        let (mut visible, mut word) = (0, 0);
        for &byte in own.iter().rev() {
            if matches!(byte, b'/' | b'\\' | b'"') {
                return None;
            }
            visible = visible << 1 | u32::from(!is_space(byte));
            word = word << 1 | u32::from(is_word(byte));
        }
        Some(Self {
            bytes,
            len: len as u32,
            all: first_bits(len),
            visible: visible | 1 << len,
            in_word: word & word << 1,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// The offset after the phrase, if it stands at `at`.
    ///
    /// Writers wrap their lines, so white space may differ. No phrase has two words in a row, which
    /// could then merge. Text that is shorter than the phrase does not match, so that it is learned.
    #[inline(always)]
    pub fn end(&self, vector: impl Vector, text: &Text<'_>, at: usize) -> Option<usize> {
        let Some(differs) = vector.first_difference(&self.bytes, text.array(at)?, self.all) else {
            return Some(at + self.len());
        };
        rarely();
        let (origin, differs) = match self.past_gap(vector, text, at, differs)? {
            (origin, Some(differs)) => (origin, differs),
            (origin, None) => return (origin >= at).then_some(origin + self.len()),
        };
        rarely();
        let origin = vector.run(PastGaps { phrase: self, text: *text, origin, differs })?;
        (origin >= at).then_some(origin + self.len())
    }

    /// Skips white space on both sides at a byte that `differs`. Gives where the phrase would start,
    /// given the part after that, and the next difference.
    #[inline(always)]
    fn past_gap(
        &self,
        vector: impl Vector,
        text: &Text<'_>,
        origin: usize,
        differs: usize,
    ) -> Option<(usize, Option<usize>)> {
        let ours = (self.visible >> differs).trailing_zeros() as usize;
        let theirs = text.few_spaces(origin + differs);
        if self.in_word >> differs & 1 != 0 || ours + theirs == 0 {
            return None;
        }
        let origin = (origin + theirs).checked_sub(ours)?;
        let rest = self.all & u32::MAX.wrapping_shl((differs + ours) as u32);
        Some((origin, vector.first_difference(&self.bytes, text.array(origin)?, rest)))
    }
}

/// A task of its own, since a loop within the hot one would take its registers.
struct PastGaps<'a> {
    phrase: &'a Phrase,
    text: Text<'a>,
    origin: usize,
    differs: usize,
}

impl Task for PastGaps<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Option<usize> {
        let Self { phrase, text, mut origin, mut differs } = self;
        loop {
            (origin, differs) = match phrase.past_gap(vector, &text, origin, differs)? {
                (origin, Some(differs)) => (origin, differs),
                (origin, None) => return Some(origin),
            };
        }
    }
}
