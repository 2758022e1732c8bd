//! The scanner: turns 64 bytes at a time into the kinds and bounds of tokens.
//!
//! The algorithm stands once, in [`scan`], over the [`Vector`] trait. Each CPU variant implements
//! that trait and has an entry point for any [`Task`], into which all of the task is inlined.
//!
//! A token here is a word, an escaped name, a string or one other byte. The parser joins the pieces
//! of numbers and of longer operators, which are rare in a netlist.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod nibbles;
pub(crate) mod scalar;
#[cfg(test)]
mod tests;
mod tokens;
mod vector;

pub(crate) use tokens::Tokens;
pub(crate) use vector::{Masks, PHRASE, Task, Vector};

use crate::keywords;
use memchr::{memchr, memchr3, memmem};
use vector::{CLASS_BITS, Classes};

/// The kind of a token is its first byte, but for these.
pub(crate) mod kind {
    /// A plain or an escaped name.
    pub const NAME: u8 = b'a';
    /// A word that starts with a digit.
    pub const DIGITS: u8 = b'0';
    /// A byte outside ASCII, or a string or block comment that is never closed.
    pub const BROKEN: u8 = b'\\';
    pub const END: u8 = b' ';
    /// Each keyword has a kind of its own, from this one up.
    pub const KEYWORDS: u8 = 0x80;
}

pub(crate) const BLOCK: usize = 64;
/// Tokens after which a scan stops: few enough that they stay in the first-level cache.
const WINDOW: usize = 1024;
/// Room for the block that crosses [`WINDOW`], and for stores of a whole vector past its tokens.
const CAPACITY: usize = WINDOW + 2 * BLOCK;

/// A CPU variant that this CPU can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scanner {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Scalar,
}

impl Scanner {
    #[inline(always)]
    pub fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(variant) => variant.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(variant) => variant.run(task),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(variant) => variant.run(task),
            Self::Scalar => scalar::Scalar.run(task),
        }
    }
}

/// Scans on in padded text until the window has the tokens that it wants, or the text ends.
struct Scan<'a> {
    padded: &'a [u8],
    window: &'a mut Window,
}

impl Task for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vector: impl Vector) {
        scan(vector, self.padded, self.window);
    }
}

/// The tokens scanned so far, and where scanning stands.
struct Window {
    kinds: [u8; CAPACITY],
    starts: [u32; CAPACITY],
    ends: [u32; CAPACITY],
    /// The tokens that may be keywords. They are looked up afterwards, in a loop without branches.
    suspects: [u16; CAPACITY],
    started: usize,
    /// One less than `started` while a token reaches into the next block.
    ended: usize,
    /// At most [`WINDOW`].
    wanted: usize,
    offset: usize,
    carry: Carry,
}

/// What the last byte of the block before was, each as 0 or 1.
#[derive(Clone, Copy, Default)]
struct Carry {
    visible: u64,
    word: u64,
    escaped: u64,
    /// It was in a word that has only small letters so far.
    small: u64,
    /// A keyword may end right after it.
    last_of_keyword: u64,
}

static KINDS: [u8; 256] = {
    let mut kinds = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        kinds[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'\\' => kind::NAME,
            b'0'..=b'9' => kind::DIGITS,
            0x80.. => kind::BROKEN,
            other => other,
        };
        byte += 1;
    }
    kinds
};

pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

#[inline(always)]
pub(crate) const fn starts_name(byte: u8) -> bool {
    KINDS[byte as usize] == kind::NAME
}

/// The bytes of escaped names, given whether the byte before the block was in one.
#[inline(always)]
pub(crate) fn escaped(space: u64, backslash: u64, in_escape: u64) -> u64 {
    // Adding a backslash's bit to a run of visible bytes carries to the end of that run.
    let sum = (!space).wrapping_add(backslash).wrapping_add(in_escape);
    (sum ^ !space | backslash) & !space
}

/// The bytes that go on with a word or an escaped name. Each comes with the bit before the block.
#[inline(always)]
pub(crate) fn continues(word: u64, in_word: u64, escaped: u64, in_escape: u64) -> u64 {
    word & (word << 1 | in_word) | escaped & (escaped << 1 | in_escape)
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
        let room = "the window has room for a block";
        let kinds = window.kinds[started..].first_chunk_mut().expect(room);
        vector.starts(
            block,
            starts,
            offset as u32,
            window.starts[started..].first_chunk_mut().expect(room),
            kinds,
        );
        vector.positions(ends, offset as u32, window.ends[ended..].first_chunk_mut().expect(room));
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
