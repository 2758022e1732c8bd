//! The words of a file list: its comments, quotes and environment variables.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, ensure};
use memchr::{memchr, memchr2, memmem};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub struct Word<'a> {
    text: &'a [u8],
    pub line: usize,
    pub column: usize,
}

/// A comment starts only where a word could, so `dir//a.v` is a path.
pub fn split(text: &[u8]) -> impl Iterator<Item = Word<'_>> {
    let mut rest = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let (mut line, mut column) = (1, 1);
    std::iter::from_fn(move || {
        loop {
            let (length, is_word) = match rest {
                [] => return None,
                [first, ..] if first.is_ascii_whitespace() => (1, false),
                // Lists made from command lines go on to the next line with a backslash.
                [b'\\'] => (1, false),
                [b'\\', next, ..] if next.is_ascii_whitespace() => (1, false),
                [b'#', ..] | [b'/', b'/', ..] => (line_length(rest), false),
                [b'/', b'*', body @ ..] => {
                    memmem::find(body, b"*/").map_or((2, true), |end| (end + 4, false))
                }
                _ => (word_length(rest), true),
            };
            let word = Word { text: rest.split_off(..length)?, line, column };
            for &byte in word.text {
                (line, column) = if byte == b'\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            if is_word {
                return Some(word);
            }
        }
    })
}

fn line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn word_length(text: &[u8]) -> usize {
    let mut quoted = false;
    let belongs = |&&byte: &&u8| {
        quoted ^= byte == b'"';
        !byte.is_ascii_whitespace() || (quoted && matches!(byte, b' ' | b'\t'))
    };
    text.iter().take_while(belongs).count()
}

impl Word<'_> {
    /// The word with `$VAR`, `${VAR}` and `$(VAR)` replaced. Only a macro's text keeps its quotes.
    pub fn expand(&self) -> Result<Vec<u8>> {
        ensure!(self.text != b"/*", "this comment is never closed");
        let quotes = memchr::memchr_iter(b'"', self.text).count();
        ensure!(quotes.is_multiple_of(2), "a quote is never closed");
        let (mut expanded, mut rest) = (Vec::new(), self.text);
        while let Some((&byte, after)) = rest.split_first() {
            rest = after;
            if let (b'$', Some((name, after))) = (byte, variable(rest)) {
                let name = OsStr::from_bytes(name);
                let unset = || format!("the environment variable {} is not set", name.display());
                expanded.extend(std::env::var_os(name).with_context(unset)?.as_bytes());
                rest = after;
            } else if byte != b'"' || self.text.starts_with(b"+define+") {
                expanded.push(byte);
            }
        }
        Ok(expanded)
    }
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
