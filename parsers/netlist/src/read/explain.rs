//! The wording of errors in the text, with hints for the common mistakes.

use super::chunk::Chunk;
use crate::backend::draft::Draft;
use crate::backend::lexical::{end_of, skip_trivia, string_end, tokens};
use crate::backend::{Cause, Fault};
use crate::diagnostic::{Location, quoted};
use crate::keywords::{is_reserved, is_space, is_word};
use crate::{Diagnostic, limits};
use bstr::ByteSlice;

const CUT_SHORT: &str = "the file may be cut short";

/// The module whose `endmodule` is still to come.
pub(super) struct OpenModule {
    pub name: Box<[u8]>,
    pub line: u64,
    /// At least as many as the names that it has declared and used.
    pub names: usize,
}

/// The error for a backend's refusal, in an item that starts at `draft.committed`.
#[cold]
pub(super) fn syntax_error(
    chunk: &Chunk,
    draft: &Draft,
    error: &Fault,
    open: Option<&OpenModule>,
) -> Diagnostic {
    let start = skip_trivia(chunk.text(), draft.committed).min(error.at);
    let is_misplaced = match token_at(chunk.text(), start) {
        b"module" | b"macromodule" | b"primitive" => open.is_some(),
        b"(" if chunk.text()[start..].starts_with(b"(*") => false,
        _ => open.is_none(),
    };
    if is_misplaced { misplaced(chunk, start, open) } else { fault(chunk, draft, error, open) }
}

/// The error for an item at `at` that stands outside a module and must not, or the reverse.
#[cold]
pub(super) fn misplaced(chunk: &Chunk, at: usize, open: Option<&OpenModule>) -> Diagnostic {
    let found = describe(chunk.text(), at);
    match open {
        Some(OpenModule { name, line, .. }) => chunk
            .error(
                at,
                format!("found {found} inside module {} (opened on line {line})", quoted(name)),
            )
            .with_hint("is an 'endmodule' missing before this?"),
        None => {
            let error = chunk.error(at, format!("expected 'module', found {found}"));
            let rest = &chunk.text()[at..];
            let hint = cipher_text(&chunk.text()[..at]).or_else(|| other_format(rest));
            with_hint(error, hint.or_else(|| stray_text(rest)).map(String::from))
        }
    }
}

#[cold]
pub(super) fn fault(
    chunk: &Chunk,
    draft: &Draft,
    fault: &Fault,
    open: Option<&OpenModule>,
) -> Diagnostic {
    let (text, at) = (chunk.text(), fault.at);
    let expected = match &fault.cause {
        Cause::Expected(expected) => expected,
        Cause::TooDeep => {
            return chunk
                .error(at, format!("brackets nest deeper than the limit of {}", limits::NESTING));
        }
        Cause::TokenTooLong => {
            return chunk.error(
                at,
                format!("this token is longer than the limit of {} bytes", limits::TOKEN_BYTES),
            );
        }
        Cause::GateWithoutTerminals => {
            return chunk
                .error(
                    at,
                    "a gate primitive needs terminals, given by position and none of them empty",
                )
                .with_hint("a cell that has a gate's name must be escaped, as in '\\buf '");
        }
    };
    let instance = draft.instances.last().filter(|last| last.line as usize >= draft.committed);
    let instance = instance.map(|last| &draft.instance_names[last.name_start as usize..]);
    let context = match (instance.filter(|name| !name.is_empty()), open) {
        (Some(name), Some(module)) => {
            format!(" (instance {}, module {})", quoted(name), quoted(&module.name))
        }
        (None, Some(module)) => format!(" (module {})", quoted(&module.name)),
        (_, None) => String::new(),
    };
    let message = format!("expected {expected}, found {}{context}", describe(text, at));
    let place = if at == text.len() { end_of_last_token(text) } else { at };
    with_hint(chunk.error(place, message), hint(chunk, draft.committed.min(at), at, expected))
}

#[cold]
pub(super) fn unclosed_module(chunk: &Chunk, open: &OpenModule) -> Diagnostic {
    let (name, line) = (quoted(&open.name), open.line);
    let message = format!(
        "expected 'endmodule' for module {name} (opened on line {line}), found the end of file"
    );
    chunk.error(end_of_last_token(chunk.text()), message).with_hint(CUT_SHORT)
}

#[cold]
pub(super) fn no_module(
    start: Location,
    is_empty: bool,
    encrypted: Option<&Diagnostic>,
) -> Diagnostic {
    match encrypted {
        _ if is_empty => Diagnostic::error(start, "no module found: the file is empty"),
        Some(region) => region.clone().with_suffix(", and there is no module outside it"),
        None => Diagnostic::error(start, "no module found in this file"),
    }
}

#[cold]
pub(super) fn too_many_names(chunk: &Chunk, open: &OpenModule) -> Diagnostic {
    let (name, limit) = (quoted(&open.name), limits::MODULE_NAMES);
    chunk.error(
        0,
        format!("module {name} declares and uses names more often than the limit of {limit}"),
    )
}

pub(super) fn statement_too_long() -> String {
    format!(
        "this statement or comment is longer than the limit of {} bytes",
        limits::STATEMENT_BYTES
    )
}

fn with_hint(error: Diagnostic, hint: Option<String>) -> Diagnostic {
    hint.into_iter().fold(error, Diagnostic::with_hint)
}

fn end_of_last_token(text: &[u8]) -> usize {
    text.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)
}

fn token_at(text: &[u8], at: usize) -> &[u8] {
    tokens(text, at).next().map_or(&[], |token| &text[token])
}

fn describe(text: &[u8], at: usize) -> String {
    match text[at..] {
        [] => "the end of file".into(),
        [b'"', ..] if string_end(text, at).is_err() => {
            "a string that is not closed on its line".into()
        }
        [b'0'..=b'9' | b'\'', ..] => {
            let end = end_of(text, at, |byte| is_word(byte) || byte == b'\'');
            format!("the number {}", quoted(&text[at..end]))
        }
        [b'(', b'*', ..] => "an attribute".into(),
        [byte, ..] if !byte.is_ascii_graphic() => format!("the byte 0x{byte:02X}"),
        _ if is_reserved(token_at(text, at)) => {
            format!("the keyword {}", quoted(token_at(text, at)))
        }
        _ => quoted(token_at(text, at)),
    }
}

/// A likely cause of the error at `at`, in the item that starts at `start`.
fn hint(chunk: &Chunk, start: usize, at: usize, expected: &str) -> Option<String> {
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
        _ if expected.contains("';'") && line_of(previous.clone()?.start) < line_of(at) => {
            format!("is a ';' missing at the end of line {}?", line_of(previous?.start))
        }
        (_, b"endmodule") => "the statement before this is not complete".into(),
        _ if is_reserved(found) && expected.contains("name") => {
            format!("a keyword that is meant as a name must be escaped: '\\{} '", found.as_bstr())
        }
        _ => return None,
    })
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
    if matches!(
        start,
        [0x28, 0xB5, 0x2F, 0xFD, ..]
            | [0xFD, b'7', b'z', b'X', b'Z', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', ..]
            | [b'P', b'K', 3, 4, ..]
    ) {
        return Some("this file is compressed, and only gzip is read; unpack it first");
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
