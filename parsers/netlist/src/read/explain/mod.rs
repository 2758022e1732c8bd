//! The wording of errors in the text.

mod hints;
mod systemverilog;

use super::chunk::Chunk;
use crate::backend::draft::Draft;
use crate::backend::lexical::{end_of, skip_trivia, string_end};
use crate::backend::{Cause, Fault};
use crate::diagnostic::{Location, quoted};
use crate::keywords::{is_reserved, is_space, is_word};
use crate::{Diagnostic, limits};
use hints::{CUT_SHORT, token_at};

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
            with_hint(error, hints::outside_modules(chunk.text(), at))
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
    let instance = draft.instances.last_name().filter(|name| name.start >= draft.committed);
    let instance = instance.map(|name| &chunk.padded[name]);
    let context = match (instance.filter(|name| !name.is_empty()), open) {
        (Some(name), Some(module)) => {
            format!(" (instance {}, module {})", quoted(name), quoted(&module.name))
        }
        (None, Some(module)) => format!(" (module {})", quoted(&module.name)),
        (_, None) => String::new(),
    };
    let message = format!("expected {expected}, found {}{context}", describe(text, at));
    let place = if at == text.len() { end_of_last_token(text) } else { at };
    with_hint(
        chunk.error(place, message),
        hints::in_item(chunk, draft.committed.min(at), at, expected),
    )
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
