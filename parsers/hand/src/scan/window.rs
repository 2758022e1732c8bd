//! Scans a window of tokens, with any [`Vector`].

use super::bytes::{BLOCK, continues, escaped, kind};
use super::vector::{Task, Vector};
use crate::keywords;
use memchr::{memchr, memchr3, memmem};

/// Tokens after which a scan stops: few enough that they stay in the first-level cache.
pub(super) const WINDOW: usize = 1024;

/// Enough for the block that crosses [`WINDOW`], and for stores of a whole vector past its tokens.
pub(super) const CAPACITY: usize = WINDOW + 2 * BLOCK;

/// Scans on in padded text until the window has the tokens that it wants, or the text ends.
pub(super) struct Scan<'a> {
    pub padded: &'a [u8],
    pub window: &'a mut Window,
}

impl Task for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vector: impl Vector) {
        scan(vector, self.padded, self.window);
    }
}

/// The tokens scanned so far, and where scanning stands.
pub(super) struct Window {
    pub kinds: [u8; CAPACITY],
    pub starts: [u32; CAPACITY],
    pub ends: [u32; CAPACITY],
    /// The tokens that may be keywords. They are looked up afterwards, in a loop without branches.
    pub suspects: [u16; CAPACITY],
    pub started: usize,
    /// One less than `started` while a token reaches into the next block.
    pub ended: usize,
    /// At most [`WINDOW`].
    pub wanted: usize,
    pub offset: usize,
    pub carry: Carry,
}

/// What the last byte of the block before was, each as 0 or 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Carry {
    visible: u64,
    word: u64,
    escaped: u64,
    /// It was in a word that has only small letters so far.
    small: u64,
    /// A keyword may end right after it.
    last_of_keyword: u64,
}

#[inline(always)]
fn scan(vector: impl Vector, padded: &[u8], window: &mut Window) {
    let Window { mut started, mut ended, mut offset, mut carry, .. } = *window;
    let mut suspected = 0;
    let wanted = window.wanted.min(WINDOW);
    while started < wanted
        && ended < wanted
        && let Some(block) = padded.get(offset..).and_then(<[u8]>::first_chunk)
    {
        let classes = vector.classify(block);
        let visible = !classes.space;
        let escaped = escaped(classes.space, classes.backslash, carry.escaped);
        let word = classes.word & !escaped;
        let continues = continues(word, carry.word, escaped, carry.escaped);
        let mut starts = visible & !continues;
        let mut ends = (visible << 1 | carry.visible) & !continues;
        // A keyword is small letters and at most one other byte; the same carry finds their end.
        let small = classes.small & word;
        let small_sum = small.wrapping_add(small & starts).wrapping_add(carry.small);
        let after_small = small_sum & !small;
        let last_of_keyword = after_small & word | escaped & starts;
        let mut suspect_ends = after_small | last_of_keyword << 1 | carry.last_of_keyword;
        carry = Carry {
            visible: visible >> 63,
            word: word >> 63,
            escaped: escaped >> 63,
            small: (small & !small_sum) >> 63,
            last_of_keyword: last_of_keyword >> 63,
        };

        let openers = classes.opener & !escaped;
        if openers != 0 {
            let through_first = openers ^ (openers - 1);
            starts &= through_first >> 1;
            ends &= through_first;
        }
        let fits = "a block fits in the window";
        let kinds = window.kinds[started..].first_chunk_mut().expect(fits);
        vector.starts(
            block,
            starts,
            offset as u32,
            window.starts[started..].first_chunk_mut().expect(fits),
            kinds,
        );
        vector.positions(ends, offset as u32, window.ends[ended..].first_chunk_mut().expect(fits));
        suspect_ends &= ends;
        loop {
            let earlier_ends = ends & suspect_ends.wrapping_sub(1) & !suspect_ends;
            window.suspects[suspected] = (ended + earlier_ends.count_ones() as usize) as u16;
            suspected += usize::from(suspect_ends != 0);
            suspect_ends &= suspect_ends.wrapping_sub(1);
            if suspect_ends == 0 {
                break;
            }
        }
        started += starts.count_ones() as usize;
        ended += ends.count_ones() as usize;

        if openers == 0 {
            offset += BLOCK;
            continue;
        }
        let at = offset + openers.trailing_zeros() as usize;
        let (kind, end) = step_over(padded, at);
        if let Some(kind) = kind {
            (window.kinds[started], window.starts[started], window.ends[ended]) =
                (kind, at as u32, end as u32);
            (started, ended) = (started + 1, ended + 1);
        }
        (offset, carry) = (end, Carry::default());
    }
    for index in window.suspects[..suspected].iter().map(|&index| usize::from(index)) {
        let (start, end) = (window.starts[index] as usize, window.ends[index] as usize);
        window.kinds[index] = keywords::kind_of_word(padded, start, end - start);
    }
    (window.started, window.ended, window.offset, window.carry) = (started, ended, offset, carry);
}

/// The kind, unless it is a comment, and the end of what starts with the `"` or `/` at `at`.
pub(crate) fn step_over(text: &[u8], at: usize) -> (Option<u8>, usize) {
    let broken = (Some(kind::BROKEN), text.len());
    match text[at..] {
        [b'/', b'/', ..] => {
            (None, memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length))
        }
        [b'/', b'*', ..] => {
            memmem::find(&text[at + 2..], b"*/").map_or(broken, |length| (None, at + length + 4))
        }
        [b'/', ..] => (Some(b'/'), at + 1),
        _ => {
            let mut from = at + 1;
            while let Some(length) = memchr3(b'"', b'\\', b'\n', &text[from..]) {
                match text[from + length..] {
                    [b'"', ..] => return (Some(b'"'), from + length + 1),
                    [b'\\', next, ..] if next != b'\n' => from += length + 2,
                    _ => break,
                }
            }
            broken
        }
    }
}
