//! Macros: their definitions, and the text that one use expands to.

use crate::backend::lexical::{end_of, hiding_end, line_end, skip_trivia, string_end, tokens};
use crate::keywords::{is_space, is_word};
use crate::limits;
use hashbrown::HashMap;

pub(super) struct Macros(HashMap<Vec<u8>, Definition>);

pub(super) struct Definition {
    /// The position of each formal argument, if the macro has a list of them.
    formals: Option<HashMap<Vec<u8>, usize>>,
    /// On one line, without comments.
    body: Vec<u8>,
}

/// A result, and the offset up to which the text was read for it.
type Reading<T> = (Result<T, String>, usize);

impl Macros {
    pub fn new(defines: &[(String, String)]) -> Self {
        let define = |(name, body): &(String, String)| {
            (
                name.clone().into_bytes(),
                Definition { formals: None, body: one_line(body.as_bytes()) },
            )
        };
        Self(defines.iter().map(define).collect())
    }

    pub fn get(&self, name: &[u8]) -> Option<&Definition> {
        self.0.get(name)
    }

    pub fn define(&mut self, name: Vec<u8>, definition: Definition) {
        self.0.insert(name, definition);
    }

    /// Forgets one macro, or all.
    pub fn undefine(&mut self, name: Option<&[u8]>) {
        match name {
            Some(name) => drop(self.0.remove(name)),
            None => self.0.clear(),
        }
    }
}

impl Definition {
    /// The text for a use of the macro whose name ends at `name_end`.
    pub fn expand(&self, text: &[u8], name_end: usize) -> Reading<Vec<u8>> {
        let Some(formals) = &self.formals else { return (Ok(fenced(self.body.clone())), name_end) };
        let (actuals, end) = match parse_actuals(text, name_end) {
            (Ok(actuals), end) => (actuals, end),
            (Err(cause), end) => return (Err(cause), end),
        };
        if actuals.len() != formals.len() && !(formals.is_empty() && actuals == [b""]) {
            return (
                Err(format!("takes {} arguments, but is given {}", formals.len(), actuals.len())),
                end,
            );
        }
        let (mut expanded, mut copied) = (Vec::new(), 0);
        for token in tokens(&self.body, 0) {
            let follows_mark = matches!(self.body[..token.start], [.., b'`' | b'\'']);
            if let Some(&position) = formals.get(&self.body[token.clone()])
                && !follows_mark
                && expanded.len() <= limits::MACRO_BYTES
            {
                expanded.extend_from_slice(&self.body[copied..token.start]);
                expanded.extend_from_slice(&actuals[position]);
                copied = token.end;
            }
        }
        expanded.extend_from_slice(&self.body[copied..]);
        (Ok(fenced(expanded)), end)
    }
}

/// The plain or escaped name at `at`, and its end.
pub(super) fn name_at(text: &[u8], at: usize) -> Option<(&[u8], usize)> {
    let (start, end) = match text.get(at)? {
        b'\\' => (at + 1, hiding_end(text, at)?),
        b'0'..=b'9' => return None,
        _ => (at, end_of(text, at, is_word)),
    };
    (end > start).then(|| (&text[start..end], end))
}

/// Reads what follows the word `define`.
pub(super) fn parse_definition(text: &[u8], at: usize) -> Reading<(Vec<u8>, Definition)> {
    let end = line_text_end(text, at);
    let line = &text[..end];
    let Some((name, name_end)) = name_at(line, skip_trivia(line, at)) else {
        return (Err("expected a macro name after `define".into()), end);
    };
    let (formals, body) = match line.get(name_end) {
        Some(b'(') => match parse_actuals(line, name_end) {
            (Ok(names), body) if names == [b""] => (Some(HashMap::new()), body),
            (Ok(names), body) if names.iter().all(|name| is_plain_name(name)) => {
                (Some(names.into_iter().zip(0..).collect()), body)
            }
            _ => {
                return (
                    Err("expected a list of argument names after the macro's name".into()),
                    end,
                );
            }
        },
        _ => (None, name_end),
    };
    let body = one_line(&line[body..]);
    if tokens(&body, 0)
        .any(|token| body[token.start] == b'"' && string_end(&body, token.start).is_err())
    {
        return (Err("a string in this macro is not closed".into()), end);
    }
    (Ok((name.to_vec(), Definition { formals, body })), end)
}

fn is_plain_name(name: &[u8]) -> bool {
    name_at(name, 0).is_some_and(|(whole, _)| whole == name)
}

/// The end of a directive's line, before any comment there. A backslash continues a line.
pub(super) fn line_text_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = match text[at..] {
            [] | [b'\n', ..] => return at,
            [b'/', b'/', ..] => match line_end(text, at) {
                end if end == text.len() => return end,
                end if text[at..end].trim_ascii_end().ends_with(b"\\") => end + 1,
                _ => return at,
            },
            _ => continuation_end(text, at).or_else(|| hiding_end(text, at)).unwrap_or(at + 1),
        }
    }
}

/// The start of the next line, if a backslash at `at` is the last thing on this one.
fn continuation_end(text: &[u8], at: usize) -> Option<usize> {
    if text[at] != b'\\' {
        return None;
    }
    let newline = end_of(text, at + 1, |byte| is_space(byte) && byte != b'\n');
    (text.get(newline) == Some(&b'\n')).then_some(newline + 1)
}

/// Reads `(a, b)` from `at` on. Commas inside brackets or strings separate nothing.
fn parse_actuals(text: &[u8], at: usize) -> Reading<Vec<Vec<u8>>> {
    let open = skip_trivia(text, at);
    if text.get(open) != Some(&b'(') {
        return (Err("needs arguments in parentheses".into()), open);
    }
    let (mut actuals, mut start, mut depth) = (Vec::new(), open + 1, 0_usize);
    for token in tokens(text, start) {
        match text[token.start] {
            mark @ (b',' | b')') if depth == 0 => {
                actuals.push(one_line(&text[start..token.start]));
                start = token.end;
                if mark == b')' {
                    return (Ok(actuals), start);
                }
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (Err("has no ')' after its arguments".into()), text.len())
}

/// The tokens of `text`, with one space wherever anything stood between them or must end them.
pub(super) fn one_line(text: &[u8]) -> Vec<u8> {
    let (mut line, mut previous_end) = (Vec::with_capacity(text.len()), None);
    for token in tokens(text, 0).filter(|token| text[token.clone()] != *b"\\") {
        if previous_end.is_some_and(|end| end < token.start) && !line.ends_with(b" ") {
            line.push(b' ');
        }
        line.extend_from_slice(&text[token.clone()]);
        if text[token.start] == b'\\' {
            line.push(b' ');
        }
        previous_end = Some(token.end);
    }
    line
}

/// Keeps an expansion from forming a comment's opener with the text around it.
fn fenced(mut text: Vec<u8>) -> Vec<u8> {
    if matches!(text[..], [] | [b'/' | b'*', ..]) {
        text.insert(0, b' ');
    }
    if text.ends_with(b"/") {
        text.push(b' ');
    }
    text
}
