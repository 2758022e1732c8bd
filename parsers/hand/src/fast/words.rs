//! Turns the bytes of a name into a [`Name`], and tells it from a keyword, in a few instructions.

use super::hints::{rarely, usually};
use crate::keywords::{self, MULTIPLIER};
use crate::scan::{is_space, starts_name};
use gatebench_netlist::backend::{Name, RESERVED_WORDS, Span};

/// The lengths that one word of a bitmap can give.
const LENGTHS: usize = 65;
const SUSPECT_BITS: u32 = 13;

/// A plain or an escaped name.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub name: Name,
    /// Without the backslash.
    pub span: Span,
    /// After the name, and after the white space that ends an escaped one.
    pub after: usize,
}

/// Side by side, so that one register reaches them all.
struct Tables {
    /// 0 for the first byte of a plain name, 1 for that of an escaped one, and -1 for any other.
    starts: [i8; 256],
    /// By length, the [`Name::terms`].
    factors: [u64; LENGTHS],
    addends: [u64; LENGTHS],
    /// By length, what hashes a name's own bytes and drops those after it. 0 if no keyword is as long.
    hashers: [u64; LENGTHS],
    /// By that hash, whether a word may be reserved or empty.
    suspects: [bool; 1 << SUSPECT_BITS],
}

static TABLES: Tables = {
    let mut all = Tables {
        starts: [-1; _],
        factors: [0; _],
        addends: [0; _],
        hashers: [0; _],
        suspects: [false; _],
    };
    let mut index = 0;
    while index < LENGTHS {
        (all.factors[index], all.addends[index]) = Name::terms(index);
        index += 1;
    }
    all.hashers[0] = hasher(1);
    let mut byte = 0;
    while byte < 128 {
        all.starts[byte as usize] += starts_name(byte) as i8 + (byte == b'\\') as i8;
        // White space follows an empty name.
        all.suspects[suspect_slot(byte as u64, all.hashers[0])] |= is_space(byte);
        byte += 1;
    }
    let mut index = 0;
    while index < RESERVED_WORDS.len() {
        let word = RESERVED_WORDS[index].as_bytes();
        all.hashers[word.len()] = hasher(word.len());
        let bytes = u64::from_le_bytes(keywords::first_bytes(word));
        all.suspects[suspect_slot(bytes, hasher(word.len()))] = true;
        index += 1;
    }
    assert!(!all.suspects[0], "every name of a length that no keyword has would be a suspect");
    all
};

const fn hasher(length: usize) -> u64 {
    MULTIPLIER << (8 * 8_usize.saturating_sub(length))
}

#[inline(always)]
const fn suspect_slot(bytes: u64, hasher: u64) -> usize {
    (bytes.wrapping_mul(hasher) >> (64 - SUSPECT_BITS)) as usize
}

/// The start of what may be a name.
#[derive(Clone, Copy)]
pub(super) struct WordStart {
    /// 1 or 0.
    is_escaped: usize,
    start: usize,
    bytes: u64,
}

impl WordStart {
    /// `view` is the text from `at` on.
    #[inline(always)]
    pub fn of(view: &[u8; 9], at: usize) -> Option<Self> {
        let is_escaped = usually(usize::try_from(TABLES.starts[usize::from(view[0])]).ok())? & 1;
        let bytes = u64::from_le_bytes(*view[is_escaped..].first_chunk()?);
        Some(Self { is_escaped, start: at + is_escaped, bytes })
    }

    /// The word of a token of up to 64 bytes. A keyword is none, even if it is escaped.
    #[inline(always)]
    pub fn short(self, token_length: usize) -> Option<Word> {
        let length = token_length - self.is_escaped;
        if TABLES.suspects[suspect_slot(self.bytes, TABLES.hashers[length])] {
            rarely();
            let head = Name::head(self.bytes.to_le_bytes(), length);
            if length == 0 || keywords::looks_reserved(head, length) {
                return None;
            }
        }
        Some(self.word(length, (TABLES.factors[length], TABLES.addends[length])))
    }

    /// The word of a token that is longer than any keyword.
    #[inline(always)]
    pub fn long(self, token_length: usize) -> Word {
        let length = token_length - self.is_escaped;
        self.word(length, Name::terms(length))
    }

    #[inline(always)]
    fn word(self, length: usize, terms: (u64, u64)) -> Word {
        let Self { is_escaped, start, bytes } = self;
        Word {
            name: Name::with_terms(bytes, start, length, terms),
            span: Span::new(start, start + length),
            after: start + length + is_escaped,
        }
    }
}
