//! The words of SystemVerilog that are read as keywords, and that stay legal as names.
//!
//! Such a word is a keyword only where no Verilog could go on from it as a name. That takes more
//! lookahead than the backends' grammars have, so they ask here.

use super::lexical::tokens;
use super::{NESTING, Span};
use crate::keywords::is_reserved;
use std::iter::Peekable;

/// What a word of SystemVerilog means, where it is no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoftKeyword {
    /// `logic`
    Logic,
    /// `var`
    Var,
    /// The first word of an item that is kept as text, such as `always_ff`.
    Kept,
}

#[inline(always)]
fn meaning(word: &[u8]) -> Option<SoftKeyword> {
    match word {
        b"logic" => Some(SoftKeyword::Logic),
        b"var" => Some(SoftKeyword::Var),
        b"always_ff" | b"always_comb" | b"always_latch" | b"timeunit" | b"timeprecision" => {
            Some(SoftKeyword::Kept)
        }
        _ => None,
    }
}

/// Whether [`soft_keyword`] has to be asked about `word`.
pub fn may_be_soft_keyword(word: &[u8]) -> bool {
    meaning(word).is_some()
}

/// The meaning of the name at `word`, which starts an item or stands where a type may.
#[inline(always)]
pub fn soft_keyword(text: &[u8], word: Span) -> Option<SoftKeyword> {
    let keyword = meaning(text.get(word.range())?)?;
    let is_keyword = match sequel(text, word.end as usize) {
        Sequel::Instance => false,
        Sequel::Word => true,
        Sequel::Other => keyword == SoftKeyword::Kept,
    };
    is_keyword.then_some(keyword)
}

/// What comes after a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sequel {
    /// The rest of an instantiation: `#`, `(`, or a name and then `(`.
    Instance,
    /// Another word, perhaps after ranges, as a declaration has it.
    Word,
    Other,
}

#[cold]
pub(crate) fn sequel(text: &[u8], at: usize) -> Sequel {
    let mut rest = tokens(text, at).map(|token| &text[token]).peekable();
    let has_range = skip_ranges(&mut rest);
    match rest.next().unwrap_or_default() {
        b"#" | b"(" if !has_range => Sequel::Instance,
        word @ [b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'\\', ..] => {
            skip_ranges(&mut rest);
            let is_instance = !has_range && !is_reserved(word) && rest.next() == Some(b"(");
            if is_instance { Sequel::Instance } else { Sequel::Word }
        }
        _ => Sequel::Other,
    }
}

/// Says whether there were any.
fn skip_ranges<'a>(rest: &mut Peekable<impl Iterator<Item = &'a [u8]>>) -> bool {
    let (mut depth, mut found) = (0_usize, false);
    while depth <= NESTING
        && let Some(token) = rest.next_if(|&token| token == b"[" || depth > 0 && token != b";")
    {
        depth = depth + usize::from(token == b"[") - usize::from(token == b"]");
        found = true;
    }
    found
}
