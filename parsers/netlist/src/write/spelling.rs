//! How names are spelled in the output: escaped where any Verilog reader would need it.

use crate::cpu::Cpu;
use crate::keywords::{RESERVED_WORDS, SYSTEMVERILOG_WORDS, is_word};
use crate::{BStr, Netlist, Style};
use hashbrown::HashSet;
use std::sync::LazyLock;

/// Words that we read as names, but that configurations (IEEE 1364) reserve.
const CONFIGURATION_WORDS: &str =
    "cell config design endconfig incdir include instance liblist library use";

/// Bytes that are copied at once. A copy of fixed size needs no call and no loop.
const BLOCK: usize = 64;

/// Whether `name` has the form of a plain name. It may still be a keyword.
#[inline]
pub(crate) fn is_identifier(name: &[u8]) -> bool {
    static IS_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = is_word(byte as u8);
            byte += 1;
        }
        table
    };
    starts_identifier(name) && name.iter().all(|&byte| IS_WORD[usize::from(byte)])
}

#[inline(always)]
fn starts_identifier(name: &[u8]) -> bool {
    matches!(name, [b'A'..=b'Z' | b'a'..=b'z' | b'_', ..])
}

/// Of the first `length`. It is written to become vector code, with no branch on the length.
#[inline(always)]
fn are_word_bytes(block: &[u8; BLOCK], length: usize) -> bool {
    let mut others = 0;
    for (at, &byte) in (0..BLOCK as u8).zip(block) {
        let (letter, digit) = ((byte | 0x20).wrapping_sub(b'a'), byte.wrapping_sub(b'0'));
        let is_word = (letter < 26) | (digit < 10) | (byte == b'_') | (byte == b'$');
        others |= u8::from(!is_word & (at < length as u8));
    }
    others == 0
}

#[inline]
fn is_keyword(name: &[u8]) -> bool {
    static KEYWORDS: LazyLock<HashSet<&[u8]>> = LazyLock::new(|| {
        let others = CONFIGURATION_WORDS.split(' ').chain(SYSTEMVERILOG_WORDS.split(' '));
        RESERVED_WORDS.iter().copied().chain(others).map(str::as_bytes).collect()
    });
    // No keyword has a digit before its last byte.
    matches!(name, [b'a'..=b'z', b'a'..=b'z' | b'_', ..])
        && !name[name.len() - 2].is_ascii_digit()
        && KEYWORDS.contains(name)
}

pub(super) fn spelled(name: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    push_name(&mut text, name, name.len());
    text
}

/// Appends the name at `text[..length]`. Bytes after it in `text` make the copy faster.
#[inline(always)]
pub(super) fn push_name(out: &mut Vec<u8>, text: &[u8], length: usize) {
    let name = &text[..length];
    let is_plain = match text.first_chunk() {
        Some(block) if length <= BLOCK => starts_identifier(name) & are_word_bytes(block, length),
        _ => is_identifier(name),
    };
    if is_plain && !is_keyword(name) {
        push_prefix(out, text, length);
    } else {
        out.push(b'\\');
        push_prefix(out, text, length);
        out.push(b' ');
    }
}

#[inline(always)]
fn push_prefix(out: &mut Vec<u8>, text: &[u8], length: usize) {
    match text.first_chunk::<BLOCK>() {
        Some(block) if length <= BLOCK => {
            let end = out.len() + length;
            out.extend_from_slice(block);
            out.truncate(end);
        }
        _ => push_exactly(out, &text[..length]),
    }
}

/// Apart, or the compiler would merge both copies into one call.
#[inline(never)]
fn push_exactly(out: &mut Vec<u8>, text: &[u8]) {
    out.extend_from_slice(text);
}

/// The spelling of each name in a table, so that a name is examined once however often it is used.
pub(super) struct Spellings {
    text: Vec<u8>,
    bounds: Vec<usize>,
}

impl Spellings {
    /// Those of cells and pins, by the words of their shapes; and after them, their [`Self::push_glue`].
    pub fn of_shapes(netlist: &Netlist, style: Style) -> Self {
        let mut all = Self::of(netlist.shapes.names().map(Option::unwrap_or_default), netlist.cpu);
        let Self { text, bounds } = &mut all;
        let (first, between, last) = match style {
            Style::Pyverilog => ("\n    ", ",\n    ", "\n  )"),
            _ => ("", ", ", ")"),
        };
        let closer =
            |pin: Option<&BStr>| if pin.is_some_and(|pin| !pin.is_empty()) { ")" } else { "" };
        text.truncate(text.len() - BLOCK);
        for shape in netlist.shapes() {
            text.extend([closer(shape.pins().last().flatten()), last].concat().bytes());
            bounds.push(text.len());
            let mut separator = ["", first];
            for pin in shape.pins() {
                separator.iter().for_each(|part| text.extend(part.bytes()));
                match pin {
                    Some(pin) if pin.is_empty() => text.extend(b".*"),
                    Some(pin) => {
                        text.push(b'.');
                        push_name(text, pin, pin.len());
                        text.push(b'(');
                    }
                    None => {}
                }
                bounds.push(text.len());
                separator = [closer(pin), between];
            }
        }
        text.extend_from_slice(&[0; BLOCK]);
        all
    }

    /// For a pin's word, all that stands between its value and the one before, such as `), .B(`.
    /// For a cell's, all that follows the last value.
    #[inline(always)]
    pub fn push_glue(&self, out: &mut Vec<u8>, word: usize) {
        self.push(out, self.bounds.len() / 2 + word);
    }

    /// An empty name is spelled as nothing.
    pub fn of<'a>(names: impl Iterator<Item = &'a [u8]>, cpu: Cpu) -> Self {
        let count = names.size_hint().0;
        let (mut text, mut bounds) =
            (Vec::with_capacity(8 * count + BLOCK), Vec::with_capacity(count + 1));
        bounds.push(0);
        cpu.run(
            #[inline(always)]
            || {
                for name in names {
                    if !name.is_empty() {
                        push_name(&mut text, name, name.len());
                    }
                    bounds.push(text.len());
                }
            },
        );
        text.extend_from_slice(&[0; BLOCK]);
        Self { text, bounds }
    }

    #[inline(always)]
    pub fn push(&self, out: &mut Vec<u8>, id: usize) {
        let (start, end) = (self.bounds[id], self.bounds[id + 1]);
        push_prefix(out, &self.text[start..], end - start);
    }
}
