//! `begin_keywords`: under an older standard, the keywords that came later are names.
//!
//! Each such name is escaped in the finished chunk, so backends know just one set of keywords. A
//! later keyword that is used as one stays one, since writers do not always keep to what they state.

use crate::backend::lexical::tokens;
use crate::backend::soft_keywords::{Sequel, sequel};
use crate::keywords::is_reserved;
use crate::read::chunk::{Anchor, Chunk};
use std::ops::Range;

const SINCE_2005: &[&str] = &["uwire"];
#[rustfmt::skip]
const SINCE_2001: &[&str] = &[
    "automatic", "endgenerate", "generate", "genvar", "localparam", "noshowcancelled",
    "pulsestyle_ondetect", "pulsestyle_onevent", "showcancelled", "signed", "unsigned", "uwire",
];

/// For each `begin_keywords` that is open, the keywords that it frees.
#[derive(Default)]
pub(super) struct Versions(Vec<&'static [&'static str]>);

impl Versions {
    pub fn frees_words(&self) -> bool {
        self.0.last().is_some_and(|freed| !freed.is_empty())
    }

    /// Follows the directives of a chunk that is padded, and escapes what they make names.
    pub fn apply(&mut self, chunk: &mut Chunk) {
        let (mut names, mut from) = (Vec::new(), 0);
        for kept in &chunk.kept {
            let version = kept.text.strip_prefix(b"`begin_keywords").map(<[u8]>::trim_ascii);
            if version.is_none() && *kept.text != *b"`end_keywords" {
                continue;
            }
            self.find_names(chunk.text(), from..kept.offset, &mut names);
            from = kept.offset;
            match version {
                Some(b"\"1364-1995\"") => self.0.push(SINCE_2001),
                Some(b"\"1364-2001\"" | b"\"1364-2001-noconfig\"") => self.0.push(SINCE_2005),
                Some(_) => self.0.push(&[]),
                None => drop(self.0.pop()),
            }
        }
        self.find_names(chunk.text(), from..chunk.text().len(), &mut names);
        if !names.is_empty() {
            escape(chunk, &names);
        }
    }

    fn find_names(&self, text: &[u8], stretch: Range<usize>, names: &mut Vec<Range<usize>>) {
        let Some(freed @ [_, ..]) = self.0.last().copied() else { return };
        let is_name = |word: &Range<usize>| {
            freed.iter().any(|freed| *freed.as_bytes() == text[word.clone()])
                && !goes_on_as_keyword(text, word.end)
        };
        names.extend(tokens(&text[..stretch.end], stretch.start).filter(is_name));
    }
}

fn goes_on_as_keyword(text: &[u8], at: usize) -> bool {
    let mut next = tokens(text, at).map(|token| &text[token]);
    match (next.next().unwrap_or_default(), next.next().unwrap_or_default()) {
        (b"(", b"*") => true,
        (b"(", strength @ [.., b'0' | b'1']) if is_reserved(strength) => true,
        (b"#", delay) => delay != b"(",
        _ => sequel(text, at) == Sequel::Word,
    }
}

/// Puts a backslash before each name and a space after it. Anchors keep all places as they were.
fn escape(chunk: &mut Chunk, names: &[Range<usize>]) {
    let mut locator = chunk.locator();
    let added: Vec<Anchor> = names.iter().map(|name| locator.anchor(name.end)).collect();
    chunk.anchors.extend(added);
    chunk.anchors.sort_by_key(|anchor| anchor.offset);
    let moved = |offset: usize| offset + 2 * names.partition_point(|name| name.end <= offset);
    chunk.anchors.iter_mut().for_each(|anchor| anchor.offset = moved(anchor.offset));
    chunk.kept.iter_mut().for_each(|kept| kept.offset = moved(kept.offset));

    let (plain, mut copied) = (std::mem::take(&mut chunk.padded), 0);
    for name in names {
        for piece in [&plain[copied..name.start], b"\\", &plain[name.clone()], b" "] {
            chunk.padded.extend_from_slice(piece);
        }
        copied = name.end;
    }
    chunk.padded.extend_from_slice(&plain[copied..]);
}
