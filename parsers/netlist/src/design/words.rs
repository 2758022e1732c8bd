//! The words of a file list: its comments, quotes and environment variables.

use crate::Diagnostic;
use crate::diagnostic::Location;
use bstr::ByteSlice;
use memchr::{memchr, memchr2};
use std::path::{Path, PathBuf};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(super) struct Words<'a> {
    rest: &'a [u8],
    place: Location,
    /// What relative paths start from.
    base: &'a Path,
    /// The last word announced a macro, whose text keeps its quotes.
    is_at_macro: bool,
}

impl<'a> Words<'a> {
    pub fn new(list: &Path, text: &'a [u8], base: &'a Path) -> Self {
        let rest = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        Self { rest, place: Location::start_of(list.into()), base, is_at_macro: false }
    }

    pub fn path(&self, word: &[u8]) -> PathBuf {
        self.base.join(word.to_path_lossy())
    }

    /// The next word, with its variables replaced, and its place.
    pub fn next(&mut self) -> Result<Option<(Vec<u8>, Location)>, Diagnostic> {
        loop {
            let gap = match self.rest {
                [] => return Ok(None),
                [first, ..] if first.is_ascii_whitespace() => 1,
                // Lists made from command lines go on to the next line with a backslash.
                [b'\\'] => 1,
                [b'\\', next, ..] if next.is_ascii_whitespace() => 1,
                [b'#', ..] | [b'/', b'/', ..] => {
                    memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len())
                }
                [b'/', b'*', body @ ..] => match body.find("*/") {
                    Some(length) => length + 4,
                    None => return Err(self.error("this comment is never closed".into())),
                },
                _ => break,
            };
            self.advance(gap);
        }
        let (word, place) = (&self.rest[..self.word_length()], self.place.clone());
        let is_macro = self.is_at_macro || word.starts_with(b"+define+") || word.starts_with(b"-D");
        let expanded = expand(word, is_macro).map_err(|cause| self.error(cause))?;
        self.is_at_macro = matches!(word, b"-D" | b"-define");
        self.advance(word.len());
        Ok(Some((expanded, place)))
    }

    /// `dir//a.v` is a path. A comment that touches a word is known by the white space after its
    /// opener or, as in `a.v//note`, by the file before it.
    fn word_length(&self) -> usize {
        let (mut quoted, mut has_looked) = (false, false);
        let ends_word = |&at: &usize| {
            quoted ^= self.rest[at] == b'"';
            match self.rest[at..] {
                [b' ' | b'\t', ..] => !quoted,
                [byte, ..] if byte.is_ascii_whitespace() => true,
                [b'/', b'/' | b'*', ref after @ ..] if !quoted => {
                    let is_file = |path: Vec<u8>| self.path(&path).is_file();
                    after.first().is_none_or(u8::is_ascii_whitespace)
                        || !std::mem::replace(&mut has_looked, true)
                            && expand(&self.rest[..at], false).is_ok_and(is_file)
                }
                _ => false,
            }
        };
        (0..self.rest.len()).find(ends_word).unwrap_or(self.rest.len())
    }

    fn advance(&mut self, length: usize) {
        let Location { line, column, .. } = &mut self.place;
        for at in 0..length {
            (*line, *column) = match self.rest[at..] {
                [b'\r', b'\n', ..] => (*line, *column),
                [b'\r' | b'\n', ..] => (*line + 1, 1),
                _ => (*line, *column + 1),
            };
        }
        self.rest = &self.rest[length..];
    }

    fn error(&self, cause: String) -> Diagnostic {
        Diagnostic::error(self.place.clone(), cause)
    }
}

/// The word with `$VAR`, `${VAR}` and `$(VAR)` replaced.
fn expand(word: &[u8], keeps_quotes: bool) -> Result<Vec<u8>, String> {
    if !memchr::memchr_iter(b'"', word).count().is_multiple_of(2) {
        return Err("a quote is never closed".into());
    }
    let (mut expanded, mut rest) = (Vec::new(), word);
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        if let (b'$', Some((name, after))) = (byte, variable(rest)) {
            let unset = || format!("the environment variable {} is not set", name.as_bstr());
            let value = std::env::var_os(name.to_os_str_lossy()).ok_or_else(unset)?;
            expanded.extend(value.as_encoded_bytes());
            rest = after;
        } else if byte != b'"' || keeps_quotes {
            expanded.push(byte);
        }
    }
    Ok(expanded)
}

/// The name of the variable that follows a `$`, and the text after it.
fn variable(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let up_to = |closer| memchr(closer, text).map(|end| (&text[1..end], &text[end + 1..]));
    match text.first()? {
        b'{' => up_to(b'}'),
        b'(' => up_to(b')'),
        b'A'..=b'Z' | b'a'..=b'z' | b'_' => {
            let name =
                text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            Some(text.split_at(name.count()))
        }
        _ => None,
    }
}
