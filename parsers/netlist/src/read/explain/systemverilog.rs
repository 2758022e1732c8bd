//! Names the SystemVerilog that an error comes from.

use crate::backend::lexical::tokens;
use crate::backend::{Span, soft_keyword};
use crate::diagnostic::quoted;
use crate::keywords::{is_systemverilog, is_word};

const WHAT_IS_READ: &str = "docs/reference/language.md lists the part of it that is read";

/// The hint for an error at `at` in the item that starts at `start`, if that looks like SystemVerilog.
pub(super) fn hint(text: &[u8], start: usize, at: usize) -> Option<String> {
    let word = |token: std::ops::Range<usize>| &text[token];
    let first = tokens(text, start).next()?;
    let is_read = soft_keyword(text, Span::new(first.start, first.end)).is_some();
    let [earlier, previous] = tokens(&text[..at], start)
        .fold([&b""[..]; 2], |[_, previous], token| [previous, word(token)]);
    let mut rest = tokens(text, at).map(word);
    let (found, next) = (rest.next()?, rest.next().unwrap_or_default());
    let is_name = |token: &[u8]| token.first().is_some_and(|&byte| is_word(byte));

    let suspects = [
        if is_read { b"" } else { word(first) },
        if earlier == b"." || is_read { b"" } else { previous },
        if found == b":" { next } else { found },
    ];
    let keyword = suspects.into_iter().find(|word| is_systemverilog(word));
    let what = match (previous, found, next) {
        _ if keyword.is_some() => quoted(keyword?),
        (_, b":", b":") | (b":", b":", _) => "a name from a package, with '::',".into(),
        (_, b"'", b"{") => "an assignment pattern".into(),
        (_, b"'", b"(") => "a cast".into(),
        (b"]", b"[", _) => "a second range before a name".into(),
        (_, b"]", _) if earlier == b"[" && is_name(previous) => "a size in place of a range".into(),
        _ if earlier == b"." && is_name(previous) && is_name(found) => "an interface port".into(),
        _ => return None,
    };
    Some(format!("{what} is SystemVerilog; {WHAT_IS_READ}"))
}
