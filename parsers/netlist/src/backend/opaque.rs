//! Finds the end of an item that is kept as text.
//!
//! Nothing here recurses, so such an item may nest as deeply as it likes.

use super::lexical::{Tokens, string_end, tokens};
use super::{Span, SyntaxError};
use crate::TextKind;
use crate::keywords::{is_reserved, is_word};
use std::ops::Range;

/// The offset after the kept item whose keyword is at `at`, unless that item is broken.
///
/// This is for a lexer that must step over the item before the parser has come to it.
pub fn opaque_end(text: &[u8], at: usize) -> Option<usize> {
    skip(text, at).ok().map(|(_, end)| end)
}

pub(super) fn skip(text: &[u8], at: usize) -> Result<(TextKind, usize), SyntaxError> {
    let mut cursor = OpaqueCursor { text, tokens: tokens(text, at), last: at..at };
    let before_keyword = cursor.clone();
    let kind = match cursor.next("an item")? {
        b"always" | b"always_ff" | b"always_comb" | b"always_latch" => {
            cursor.statement().map(|()| TextKind::Always)
        }
        b"timeunit" | b"timeprecision" => cursor.through("';'").map(|()| TextKind::Directive),
        b"initial" => cursor.statement().map(|()| TextKind::Initial),
        b"for" | b"if" | b"case" => {
            cursor = before_keyword;
            cursor.statement().map(|()| TextKind::Generate)
        }
        b"generate" => cursor.through("'endgenerate'").map(|()| TextKind::Generate),
        b"function" => cursor.through("'endfunction'").map(|()| TextKind::Function),
        b"task" => cursor.through("'endtask'").map(|()| TextKind::Task),
        b"specify" => cursor.through("'endspecify'").map(|()| TextKind::Specify),
        b"primitive" => cursor.through("'endprimitive'").map(|()| TextKind::Primitive),
        b"specparam" => cursor.through("';'").map(|()| TextKind::Specify),
        _ => cursor.through("';'").map(|()| TextKind::Variable),
    }?;
    Ok((kind, cursor.last.end))
}

/// The names that the declaration of variables from `at` to the end of `text` declares.
pub(super) fn declared_names(text: &[u8], at: usize) -> impl Iterator<Item = Span> {
    let (mut depth, mut expects_name) = (0_usize, true);
    tokens(text, at).skip(1).filter_map(move |token| {
        match text[token.start] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => expects_name = true,
            first if (is_word(first) || first == b'\\') && depth == 0 && expects_name => {
                expects_name = is_reserved(&text[token.clone()]);
                return (!expects_name).then(|| Span::new(token.start, token.end));
            }
            _ => {}
        }
        None
    })
}

/// Steps over the tokens from `at` on that hide nothing, and are neither a closer that starts with
/// `first` nor a bound of a module. Those are nearly all of a cell library's `specify` blocks.
fn next_of_note(text: &[u8], mut at: usize, first: u8) -> usize {
    const IS_OF_NOTE: [bool; 256] = {
        let (mut table, bytes, mut index) = ([false; 256], b"\"/\\;em", 0);
        while index < bytes.len() {
            table[bytes[index] as usize] = true;
            index += 1;
        }
        table
    };
    debug_assert!(IS_OF_NOTE[usize::from(first)]);
    while let Some(distance) = text[at..].iter().position(|&byte| IS_OF_NOTE[usize::from(byte)]) {
        at += distance;
        match text[at] {
            b'e' | b'm' if is_word(text[at - 1]) => at += 1,
            b';' if first != b';' => at += 1,
            _ => return at,
        }
    }
    text.len()
}

#[derive(Clone)]
struct OpaqueCursor<'a> {
    text: &'a [u8],
    tokens: Tokens<'a>,
    last: Range<usize>,
}

impl<'a> OpaqueCursor<'a> {
    /// The next token of the item. No item reaches past its module, whatever it lacks.
    fn next(&mut self, expected: &'static str) -> Result<&'a [u8], SyntaxError> {
        let end = self.text.len();
        self.last = self.tokens.next().ok_or_else(|| SyntaxError::expected(end, expected))?;
        let token = &self.text[self.last.clone()];
        let is_broken_string = token[0] == b'"' && string_end(self.text, self.last.start).is_err();
        if is_broken_string || matches!(token, b"module" | b"macromodule" | b"endmodule") {
            return Err(SyntaxError::expected(self.last.start, expected));
        }
        Ok(token)
    }

    /// Steps over the next token if it is `wanted`. At the end of a chunk that cannot be told.
    fn accept(&mut self, wanted: &[u8]) -> Result<bool, SyntaxError> {
        let mut ahead = self.tokens.clone();
        let end = self.text.len();
        let token = ahead.next().ok_or_else(|| SyntaxError::expected(end, "'endmodule'"))?;
        let found = &self.text[token.clone()] == wanted;
        if found {
            (self.tokens, self.last) = (ahead, token);
        }
        Ok(found)
    }

    fn through(&mut self, quoted_closer: &'static str) -> Result<(), SyntaxError> {
        let closer = quoted_closer.trim_matches('\'').as_bytes();
        while self.next(quoted_closer)? != closer {
            self.tokens = tokens(self.text, next_of_note(self.text, self.last.end, closer[0]));
        }
        self.end_label();
        Ok(())
    }

    /// Steps over the `: name` that SystemVerilog allows after `end` and its like.
    fn end_label(&mut self) {
        let mut ahead = self.tokens.clone();
        if self.text[self.last.clone()].starts_with(b"end")
            && ahead.next().is_some_and(|colon| self.text[colon.start] == b':')
            && let Some(label) = ahead.next()
            && matches!(self.text[label.start], b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'\\')
            && !is_reserved(&self.text[label.clone()])
        {
            (self.tokens, self.last) = (ahead, label);
        }
    }

    /// Steps over a statement: any controls and conditions, a block or what ends in `;`, and the
    /// `else` branches of the `if`s among those conditions.
    fn statement(&mut self) -> Result<(), SyntaxError> {
        let mut open_ifs = 0_usize;
        loop {
            match self.next("';'")? {
                b";" => {}
                b"(" => {
                    self.balance(&[b"("], b")", "')'")?;
                    continue;
                }
                b"if" => {
                    open_ifs += 1;
                    continue;
                }
                b"begin" => self.balance(&[b"begin"], b"end", "'end'")?,
                b"fork" => self.balance(&[b"fork"], b"join", "'join'")?,
                b"case" | b"casex" | b"casez" => {
                    self.balance(&[b"case", b"casex", b"casez"], b"endcase", "'endcase'")?;
                }
                b"function" => self.through("'endfunction'")?,
                b"task" => self.through("'endtask'")?,
                b"end" | b"join" | b"endcase" | b"else" => {
                    return Err(SyntaxError::expected(
                        self.last.start,
                        "a statement that ends in ';'",
                    ));
                }
                _ => continue,
            }
            if open_ifs == 0 || !self.accept(b"else")? {
                return Ok(());
            }
            open_ifs -= 1;
        }
    }

    fn balance(
        &mut self,
        openers: &[&[u8]],
        closer: &[u8],
        expected: &'static str,
    ) -> Result<(), SyntaxError> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.next(expected)? {
                token if token == closer => depth -= 1,
                token if openers.contains(&token) => depth += 1,
                _ => {}
            }
        }
        self.end_label();
        Ok(())
    }
}
