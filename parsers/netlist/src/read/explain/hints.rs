//! Guesses at the mistake behind an error.

use super::systemverilog;
use crate::backend::lexical::{end_of, tokens};
use crate::diagnostic::quoted;
use crate::keywords::{is_reserved, is_word};
use crate::read::chunk::Chunk;
use bstr::ByteSlice;

pub(super) const CUT_SHORT: &str = "the file may be cut short";

/// A likely cause of the error at `at`, in the item that starts at `start`.
pub(super) fn in_item(chunk: &Chunk, start: usize, at: usize, expected: &str) -> Option<String> {
    let text = chunk.text();
    let line_of = |offset| chunk.locator().location(offset).line;
    if let Some(hint) = cipher_text(&text[..at]).or_else(|| stray_text(&text[at..])) {
        return Some(hint.into());
    }
    let (mut previous, mut open_attribute) = (None, None);
    for token in tokens(&text[..at], start) {
        match text[token.start..] {
            [b'(', b'*', ..] => open_attribute = Some(token.start),
            [b'*', b')', ..] => open_attribute = None,
            _ => {}
        }
        previous = Some(token);
    }
    let before = previous.clone().map_or(&[][..], |token| &text[token]);
    let found = token_at(text, at);
    let systemverilog = systemverilog::hint(text, start, at);
    let lacks_semicolon = expected.contains("';'")
        && previous.as_ref().is_some_and(|token| line_of(token.start) < line_of(at));
    Some(match (before, found) {
        ([b'\\', .., last @ (b';' | b',' | b')')], _) => format!(
            "the escaped name {} has swallowed the '{}': only white space ends such a name",
            quoted(before),
            char::from(*last)
        ),
        _ if open_attribute.is_some() => {
            format!("the attribute opened on line {} has no closing '*)'", line_of(open_attribute?))
        }
        (_, []) => CUT_SHORT.into(),
        _ if systemverilog.is_some() && !lacks_semicolon => systemverilog?,
        (_, [b'0'..=b'9' | b'\'', ..]) if text[end_of(text, at, is_word)..].starts_with(b"'") => {
            let end = end_of(text, at, |byte| is_word(byte) || byte == b'\'');
            match text.get(end) {
                Some(b'?') => {
                    "a '?' that touches a number is one of its digits; put a space before it"
                }
                _ => "check the number's base and digits",
            }
            .into()
        }
        (_, [b'0'..=b'9', ..]) if !found.iter().all(u8::is_ascii_digit) => {
            format!("a name that starts with a digit must be escaped: '\\{} '", found.as_bstr())
        }
        (_, b";") if expected.contains("')'") => "a '(' in this statement is not closed".into(),
        _ if lacks_semicolon => {
            format!("is a ';' missing at the end of line {}?", line_of(previous?.start))
        }
        (_, b"endmodule") => "the statement before this is not complete".into(),
        _ if is_reserved(found) && expected.contains("name") => {
            format!("a keyword that is meant as a name must be escaped: '\\{} '", found.as_bstr())
        }
        _ => return None,
    })
}

/// A likely cause of the text at `at`, which stands where a module should.
pub(super) fn outside_modules(text: &[u8], at: usize) -> Option<String> {
    let (before, rest) = text.split_at(at);
    cipher_text(before)
        .or_else(|| other_format(rest))
        .or_else(|| stray_text(rest))
        .map(String::from)
        .or_else(|| systemverilog::hint(text, at, at))
}

/// Says so if the text `before` an error opens an encrypted region in a comment.
fn cipher_text(before: &[u8]) -> Option<&'static str> {
    let last = before.rfind("_protected")?;
    let opens = before[..last].ends_with(b"pragma protect begin");
    opens.then_some(
        "this is encrypted text, which is read only after `pragma protect, not //pragma protect",
    )
}

/// What text that has no place anywhere in Verilog is likely to be.
fn stray_text(rest: &[u8]) -> Option<&'static str> {
    Some(match rest {
        _ if ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| rest.starts_with_str(marker)) =>
        {
            "this is the marker of an unresolved merge conflict"
        }
        [0xEF, 0xBB, 0xBF, ..] => "this is a byte order mark; were files joined together?",
        [0xC2, 0xA0, ..] | [0xA0, ..] => "this is a no-break space; replace it with a plain one",
        [0x80..=0xFF, ..] => {
            "only escaped names, strings and comments may hold bytes outside ASCII"
        }
        [0, ..] => "the file holds NUL bytes: it is binary, or was not written to its end",
        _ => return None,
    })
}

/// The kind of file that `start` is the beginning of, where that is not Verilog.
fn other_format(start: &[u8]) -> Option<&'static str> {
    if let [b'P', b'K', 3, 4, ..] | [b'7', b'z', 0xBC, 0xAF, ..] | [0x04, 0x22, 0x4D, 0x18, ..] =
        start
    {
        return Some(
            "of compressed files, only gzip, bzip2, xz and zstd are read; unpack it first",
        );
    }
    let start = start[..start.len().min(64)].to_ascii_lowercase();
    let starts_with =
        |prefixes: &[&str]| prefixes.iter().any(|prefix| start.starts_with_str(prefix));
    Some(if starts_with(&["version https://git-lfs"]) {
        "this is a Git LFS pointer, not a netlist; run 'git lfs pull'"
    } else if starts_with(&["library(", "library ("]) {
        "this looks like a Liberty library, not Verilog"
    } else if starts_with(&["library ", "entity ", "use ", "--"]) {
        "this looks like VHDL, not Verilog"
    } else if starts_with(&["config "]) {
        "a configuration is not a netlist; leave it out"
    } else if starts_with(&["(edif"]) {
        "this looks like EDIF, not Verilog"
    } else {
        return None;
    })
}

pub(super) fn token_at(text: &[u8], at: usize) -> &[u8] {
    tokens(text, at).next().map_or(&[], |token| &text[token])
}
