//! Finds the statements of a segment, and their parts, in the text that it was parsed from.
//!
//! The model keeps no spans. But that text is known to be valid, and the model says what stands in
//! it, so counting brackets is enough.

mod parts;
pub(crate) mod pragmas;

pub(crate) use parts::{InstanceParts, List, atoms, declared_name, net_names, sides};

use crate::backend::lexical::{hiding_end, skip_trivia, tokens};
use crate::backend::opaque_end;
use crate::model::segment::{Run, RunKind, Segment};
use memchr::{memchr, memchr3};
use std::ops::Range;

/// Offsets in the text.
pub(crate) type Span = Range<usize>;

/// Steps from one statement to the next.
pub(crate) struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    /// The span of the statement that starts with entry `first` of `run`, and its entries. A directive
    /// has no text here.
    #[inline]
    pub fn statement(
        &mut self,
        segment: &Segment,
        run: &Run,
        first: u32,
    ) -> (Option<Span>, Range<u32>) {
        let text = self.text;
        if run.kind == RunKind::Text && segment.texts[first as usize].text.starts_with(b"`") {
            return (None, first..first + 1);
        }
        let mut start = skip_trivia(text, self.at);
        while text.get(start) == Some(&b';') {
            start = skip_trivia(text, start + 1);
        }
        self.at = match run.kind {
            RunKind::EndModule => {
                let mut words = tokens(text, start);
                let keyword_end = words.next().map_or(start, |keyword| keyword.end);
                let label =
                    words.next().filter(|colon| text[colon.start] == b':').and(words.next());
                label.map_or(keyword_end, |label| label.end)
            }
            RunKind::Text => {
                let keyword = atoms(text, start..text.len()).find(|atom| text[atom.start] != b'(');
                keyword.and_then(|keyword| opaque_end(text, keyword.start)).unwrap_or(text.len())
            }
            _ => semicolon_end(text, start),
        };
        let later = first + 1..run.entries.end;
        let more = match run.kind {
            RunKind::Instances => later.take_while(|&at| segment.instances.continues(at)).count(),
            RunKind::Declarations => {
                later.take_while(|&at| segment.declarators.continues(at)).count()
            }
            RunKind::Assigns | RunKind::Defparams if text[start..self.at].contains(&b',') => {
                atoms(text, start..self.at).filter(|atom| text[atom.start] == b',').count()
            }
            _ => 0,
        };
        (Some(start..self.at), first..first + 1 + more as u32)
    }
}

/// The offset after the next `;`. A list of wires that the text's end cuts through has none.
#[inline]
fn semicolon_end(text: &[u8], mut at: usize) -> usize {
    loop {
        let Some(semicolon) = memchr(b';', &text[at..]).map(|distance| at + distance) else {
            return text.len();
        };
        while at <= semicolon {
            let Some(distance) = memchr3(b'\\', b'/', b'"', &text[at..semicolon]) else {
                return semicolon + 1;
            };
            at = hiding_end(text, at + distance).unwrap_or(at + distance + 1);
        }
    }
}

impl Run {
    /// Its entries, where an `endmodule` counts as one.
    pub fn places(&self) -> Range<u32> {
        self.entries.start..self.entries.end.max(self.entries.start + 1)
    }
}
