//! A chunk's text, with bitmaps that say where its names, its white space and its statements end.

use crate::keywords;
use crate::scan::{self, BLOCK, Scanner, Task, Vector};
use gatebench_netlist::backend::{Builder, LineFeeds, Name, Span};

/// Longer tokens are left to the general parser, which knows the limit on them.
const LONGEST_TOKEN: usize = 1 << 16;
/// The room that [`Text::statement_ends`] has, and how far it looks.
pub(super) const ENDS: usize = 64;
const ENDS_PER_BLOCK: usize = 6;
const BLOCKS_PER_STATEMENT: usize = 32;
/// Bits that a load from any byte of a bitmap is sure to give.
const BITS_IN_VIEW: usize = 56;

/// 0 for the first byte of a plain name, 1 for that of an escaped one, and -1 for any other.
const NAME_STARTS: &[i8; 256] = &{
    let mut starts = [-1; 256];
    let mut byte = 0;
    while byte < 128 {
        starts[byte as usize] += scan::starts_name(byte) as i8 + (byte == b'\\') as i8;
        byte += 1;
    }
    starts
};

#[derive(Default)]
pub(super) struct Bitmaps {
    stops: Vec<[u8; 8]>,
    visible: Vec<[u8; 8]>,
    semicolons: Vec<u64>,
}

impl Bitmaps {
    pub fn fill(&mut self, builder: &mut Builder<'_>, scanner: Scanner) {
        let (blocks, _) = builder.padded_text().as_chunks();
        for bitmap in [&mut self.stops, &mut self.visible] {
            // Set bits after the end stop every search.
            bitmap.resize(blocks.len() + 2, [0; 8]);
            bitmap.shrink_to(4 * bitmap.len().max(1 << 12));
            bitmap[blocks.len()..].fill([0xFF; 8]);
        }
        self.semicolons.resize(blocks.len(), 0);
        self.semicolons.shrink_to(4 * blocks.len().max(1 << 12));
        if !scanner.run(Fill { blocks, bitmaps: self, line_feeds: builder.line_feeds() }) {
            builder.has_no_comments();
        }
    }

    pub fn over<'a>(&'a self, bytes: &'a [u8]) -> Text<'a> {
        let (stops, visible) = (self.stops.as_flattened(), self.visible.as_flattened());
        Text { bytes, stops, visible, semicolons: &self.semicolons }
    }
}

struct Fill<'a> {
    blocks: &'a [[u8; BLOCK]],
    bitmaps: &'a mut Bitmaps,
    line_feeds: &'a mut [LineFeeds],
}

impl Task for Fill<'_> {
    /// Whether there may be a comment or a string.
    type Output = bool;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> bool {
        let (mut in_word, mut in_escape, mut lines, mut openers) = (0, 0, 0, 0);
        let bitmaps = self.bitmaps.stops.iter_mut().zip(&mut self.bitmaps.visible);
        let bitmaps = bitmaps.zip(&mut self.bitmaps.semicolons);
        for ((block, line_feeds), ((stops, visible), semicolons)) in
            self.blocks.iter().zip(self.line_feeds).zip(bitmaps)
        {
            let classes = vector.classify(block);
            let (word, escaped) = classes.names(in_escape);
            *stops = (!scan::continues(word, in_word, escaped, in_escape)).to_le_bytes();
            *visible = (!classes.space).to_le_bytes();
            *semicolons = classes.semicolon;
            *line_feeds = LineFeeds { bits: classes.line_feed, before: lines };
            (in_word, in_escape) = (word >> 63, escaped >> 63);
            lines += classes.line_feed.count_ones();
            openers |= classes.opener & !escaped;
        }
        openers != 0
    }
}

/// Each method that gives an `Option` gives `None` for text that is not the fast path's to read.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub bytes: &'a [u8],
    /// Set for each byte that does not go on with the word or the escaped name before it.
    ///
    /// A backslash in a comment or a string makes this wrong up to the next white space. So whatever
    /// steps over one of those then checks [`Self::is_stop`].
    stops: &'a [u8],
    visible: &'a [u8],
    semicolons: &'a [u64],
}

/// A plain or an escaped name.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub name: Name,
    /// Without the backslash.
    pub span: Span,
    /// After the name, and after the white space that ends an escaped one.
    pub after: usize,
}

/// Tells the compiler that a branch is the rarer one.
#[cold]
#[inline(always)]
pub(super) fn rarely() {}

/// Tells the compiler that `value` is seldom absent.
#[inline(always)]
pub(super) fn usually<T>(value: Option<T>) -> Option<T> {
    if value.is_none() {
        rarely();
    }
    value
}

#[inline(always)]
fn bits_from(bitmap: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*usually(bitmap.get(at / 8..at / 8 + 8))?.first_chunk()?) >> (at % 8))
}

/// How far from `at` the next set bit is.
#[inline(always)]
fn distance_to_set(bitmap: &[u8], at: usize) -> Option<usize> {
    let mut bits = bits_from(bitmap, at)?;
    if bits != 0 {
        return Some(bits.trailing_zeros() as usize);
    }
    rarely();
    let mut distance = 0;
    while bits == 0 && distance < LONGEST_TOKEN {
        distance += BITS_IN_VIEW;
        bits = bits_from(bitmap, at + distance)?;
    }
    (bits != 0).then_some(distance + bits.trailing_zeros() as usize)
}

impl<'a> Text<'a> {
    /// The text before `end`.
    #[inline(always)]
    pub fn before(&self, end: usize) -> Self {
        Self { bytes: &self.bytes[..end.min(self.bytes.len())], ..*self }
    }

    #[inline(always)]
    pub fn byte(&self, at: usize) -> Option<u8> {
        usually(self.bytes.get(at)).copied()
    }

    #[inline(always)]
    pub fn array<const N: usize>(&self, at: usize) -> Option<&'a [u8; N]> {
        // The cast tells the compiler that the sum does not overflow.
        let at = at as u32 as usize;
        usually(self.bytes.get(at..at + N))?.first_chunk()
    }

    #[inline(always)]
    pub fn is_stop(&self, at: usize) -> bool {
        bits_from(self.stops, at).is_some_and(|bits| bits & 1 != 0)
    }

    /// The end of the word, the escaped name or the single byte at `at`.
    #[inline(always)]
    pub fn token_end(&self, at: usize) -> Option<usize> {
        Some(at + 1 + distance_to_set(self.stops, at + 1)?)
    }

    #[inline(always)]
    pub fn skip_spaces(&self, at: usize) -> Option<usize> {
        Some(at + distance_to_set(self.visible, at)?)
    }

    /// Writes the offsets after the next `wanted` semicolons or more, and gives how many there are.
    /// Some may be hidden in names or comments, and where they crowd some are left out.
    #[inline(always)]
    pub fn statement_ends(&self, at: usize, wanted: usize, ends: &mut [u32; ENDS]) -> usize {
        let (mut count, mut unread) = (0, u64::MAX << (at % BLOCK));
        let blocks = self.semicolons.iter().enumerate().skip(at / BLOCK);
        for (block, bits) in blocks.take(BLOCKS_PER_STATEMENT * wanted) {
            let mut bits = bits & std::mem::replace(&mut unread, u64::MAX);
            let Some(room) = ends[count..].first_chunk_mut::<ENDS_PER_BLOCK>() else { break };
            count += bits.count_ones() as usize;
            let (few, more) = room.split_at_mut(2);
            let mut write = |ends: &mut [u32]| {
                for end in ends {
                    *end = (block * BLOCK + 1) as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                bits.count_ones() as usize
            };
            if write(few) > 0 {
                rarely();
                count -= write(more);
            }
            if count >= wanted {
                break;
            }
        }
        count
    }

    /// The start of the next token.
    #[inline(always)]
    pub fn gap(&self, at: usize) -> Option<usize> {
        let at = self.skip_spaces(at)?;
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
        let bytes: &[u8; 9] = self.array(at)?;
        let is_escaped = usually(usize::try_from(NAME_STARTS[usize::from(bytes[0])]).ok())? & 1;
        let (start, bytes) = (at + is_escaped, *bytes[is_escaped..].first_chunk()?);
        let word = |head, length: usize| Word {
            name: Name::with_head(head, start, length),
            span: Span::new(start, start + length),
            after: start + length + is_escaped,
        };
        let stops = bits_from(self.stops, at + 1)?;
        if stops == 0 {
            rarely();
            let length = self.token_end(at)? - start;
            return Some(word(u64::from_le_bytes(bytes), length));
        }
        let length = stops.trailing_zeros() as usize + 1 - is_escaped;
        let head = Name::head(bytes, length);
        if keywords::may_be_reserved(head) {
            rarely();
            if length == 0 || keywords::looks_reserved(head, length) {
                return None;
            }
        }
        Some(word(head, length))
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
