//! A chunk's text, and the tokens that its bitmaps find.

use super::bitmaps::{MOST_BYTES, STOPS, VISIBLE, Words, bits_from};
use super::hints::{rarely, usually};
use super::words::{Word, WordStart};
use crate::scan::{self, BLOCK};

/// Longer tokens are left to the general parser, which knows the limit on them.
const LONGEST_TOKEN: usize = 1 << 16;
/// Bits that a load from any byte of a bitmap is sure to give.
const BITS_IN_VIEW: usize = 56;

/// Each method that gives an `Option` gives `None` for text that is not the fast path's to read.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub bytes: &'a [u8],
    pub bitmaps: &'a Words,
}

/// How far from `at` the next set bit is.
#[inline(always)]
fn distance_to_set(words: &Words, array: usize, at: usize) -> Option<usize> {
    for distance in [0, BITS_IN_VIEW] {
        let bits = bits_from(words, array, at + distance);
        if bits != 0 {
            return Some(distance + bits.trailing_zeros() as usize);
        }
        rarely();
    }
    long_distance_to_set(words, array, at)
}

#[inline(never)]
fn long_distance_to_set(words: &Words, array: usize, at: usize) -> Option<usize> {
    (2 * BITS_IN_VIEW..LONGEST_TOKEN).step_by(BITS_IN_VIEW).find_map(|distance| {
        let bits = bits_from(words, array, at + distance);
        (bits != 0).then(|| distance + bits.trailing_zeros() as usize)
    })
}

impl<'a> Text<'a> {
    /// The text before `end`.
    #[inline(always)]
    pub fn before(&self, end: usize) -> Self {
        Self { bytes: &self.bytes[..end.min(self.bytes.len())], ..*self }
    }

    /// A copy for a hot loop to keep in registers. What is checked here then needs no check there.
    #[inline(always)]
    pub fn for_loop(&self) -> Option<Self> {
        (BLOCK..MOST_BYTES).contains(&self.bytes.len()).then_some(*self)
    }

    #[inline(always)]
    pub fn byte(&self, at: usize) -> Option<u8> {
        usually(self.bytes.get(at)).copied()
    }

    /// The padding leaves a whole block at each byte of the text, so one check serves every `N`.
    #[inline(always)]
    pub fn array<const N: usize>(&self, at: usize) -> Option<&'a [u8; N]> {
        if at > usually(self.bytes.len().checked_sub(BLOCK))? {
            rarely();
            return None;
        }
        self.bytes[at..][..BLOCK].first_chunk()
    }

    #[inline(always)]
    pub fn is_stop(&self, at: usize) -> bool {
        bits_from(self.bitmaps, STOPS, at) & 1 != 0
    }

    /// The end of the word, the escaped name or the single byte at `at`.
    #[inline(always)]
    pub fn token_end(&self, at: usize) -> Option<usize> {
        Some(at + 1 + distance_to_set(self.bitmaps, STOPS, at + 1)?)
    }

    #[inline(always)]
    pub fn skip_spaces(&self, at: usize) -> Option<usize> {
        Some(at + distance_to_set(self.bitmaps, VISIBLE, at)?)
    }

    /// How much white space there is from `at` on, or less if there is very much.
    #[inline(always)]
    pub fn few_spaces(&self, at: usize) -> usize {
        (bits_from(self.bitmaps, VISIBLE, at) | 1 << BITS_IN_VIEW).trailing_zeros() as usize
    }

    /// The start and the length of the token after the white space at `at`, if both are short.
    #[inline(always)]
    pub fn near_token(&self, at: usize) -> Option<(usize, usize)> {
        let visible = bits_from(self.bitmaps, VISIBLE, at);
        let stops = bits_from(self.bitmaps, STOPS, at) & (visible ^ visible.wrapping_neg());
        let spaces = visible.trailing_zeros() as usize;
        usually((stops != 0).then_some((at + spaces, stops.trailing_zeros() as usize - spaces)))
    }

    /// The start of the next token.
    #[inline(always)]
    pub fn gap(&self, at: usize) -> Option<usize> {
        // A writer's spacing is predicted, and the next token need not wait for the bitmap then.
        let starts_token = |byte: u8| byte > b' ' && byte != b'/';
        let at = match *self.array::<2>(at)? {
            [first, _] if starts_token(first) => return Some(at),
            [b' ', second] if starts_token(second) => return Some(at + 1),
            _ => self.skip_spaces(at)?,
        };
        if self.byte(at)? == b'/' { self.after_comments(at) } else { Some(at) }
    }

    #[inline(never)]
    fn after_comments(&self, mut at: usize) -> Option<usize> {
        while self.byte(at)? == b'/' {
            let (None, end) = scan::step_over(self.bytes, at) else { return None };
            at = self.skip_spaces(end)?;
        }
        self.is_stop(at).then_some(at)
    }

    /// The start of the token after the next, if the next is `wanted`.
    #[inline(always)]
    pub fn past(&self, at: usize, wanted: u8) -> Option<usize> {
        self.gap(self.end_of(at, wanted)?)
    }

    /// The end of the next token, if that is `wanted`.
    #[inline(always)]
    pub fn end_of(&self, at: usize, wanted: u8) -> Option<usize> {
        let at = if self.byte(at)? == wanted { at } else { self.gap(at)? };
        (self.byte(at)? == wanted).then_some(at + 1)
    }

    /// The name that starts at `at`. A keyword is none, even if it is escaped.
    #[inline(always)]
    pub fn word(&self, at: usize) -> Option<Word> {
        let start = WordStart::of(self.array(at)?, at)?;
        let stops = bits_from(self.bitmaps, STOPS, at) & !1;
        if stops == 0 {
            rarely();
            return Some(start.long(self.token_end(at)? - at));
        }
        start.short(stops.trailing_zeros() as usize)
    }

    /// The bit of a `[12]` that opens at `at`, if a link can hold it, and the offset after it.
    #[inline(always)]
    pub fn bit(&self, at: usize) -> Option<(u16, usize)> {
        let bytes: &[u8; 8] = self.array(at + 1)?;
        let digits = u64::from_le_bytes(*bytes) ^ u64::from_le_bytes([b'0'; 8]);
        // The top bit of each byte that is no digit. A carry can only spoil the bytes after one.
        let others = (digits.wrapping_add(0x76_7676_7676) | digits) & 0x80_8080_8080;
        let count = others.trailing_zeros() as usize / 8;
        if !(1..=4).contains(&count) || bytes[count] != b']' || (count > 1) & (bytes[0] == b'0') {
            return None;
        }
        let digits = (digits as u32) << (32 - 8 * count);
        let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00FF_00FF;
        Some(((pairs.wrapping_mul(100 << 16 | 1) >> 16) as u16, at + count + 2))
    }

    /// The end of the number or the string that starts at `at`.
    #[inline]
    pub fn literal_end(&self, at: usize) -> Option<usize> {
        let end = match self.array::<2>(at)?[0] {
            b'0'..=b'9' | b'\'' => crate::number::end(self.bytes, at)?,
            b'"' => match scan::step_over(self.bytes, at) {
                (Some(b'"'), end) => end,
                _ => return None,
            },
            _ => return None,
        };
        (end - at <= LONGEST_TOKEN && self.is_stop(end)).then_some(end)
    }
}
