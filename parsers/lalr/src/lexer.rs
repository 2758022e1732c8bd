//! Feeds tokens to the parser, and sees to what a grammar cannot: depth, and items kept as text.

use crate::token::Token;
use gatebench_netlist::backend::{NESTING, Span, SyntaxError, opaque_end};
use logos::Logos;

pub(crate) struct Lexer<'a> {
    tokens: logos::Lexer<'a, Token>,
    open_brackets: usize,
    after: After,
}

/// What the last token means for the next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// An LALR parser reduces only on a lookahead that it can accept. With [`Token::EndOfItem`] as
    /// that lookahead, an item is committed whatever follows it.
    Item,
    /// `integer` and its like are types here. Anywhere else they start a kept item.
    DirectionOrParameter,
    Other,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { tokens: Token::lexer(text), open_brackets: 0, after: After::Other }
    }

    /// If the item is broken, the builder says how when the parser hands it over.
    #[cold]
    fn step_over_kept_item(&mut self) -> Token {
        let keyword = self.tokens.span();
        if let Some(end) = opaque_end(self.tokens.source(), keyword.start) {
            self.tokens.bump(end - keyword.end);
        }
        self.after = After::Item;
        Token::Kept(Span::new(keyword.start, keyword.end))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<(u32, Token, u32), SyntaxError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let after = std::mem::replace(&mut self.after, After::Other);
        if after == After::Item {
            let end = self.tokens.span().end as u32;
            return Some(Ok((end, Token::EndOfItem, end)));
        }
        let mut token = self.tokens.next()?.unwrap_or(Token::Invalid);
        let span = self.tokens.span();
        match token {
            Token::OpenParenthesis
            | Token::OpenBracket
            | Token::OpenBrace
            | Token::OpenAttributes => {
                if self.open_brackets == NESTING {
                    return Some(Err(SyntaxError::too_deep(span.start)));
                }
                self.open_brackets += 1;
            }
            Token::CloseParenthesis
            | Token::CloseBracket
            | Token::CloseBrace
            | Token::CloseAttributes => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
            }
            Token::Semicolon | Token::EndModule => self.after = After::Item,
            Token::Direction(_) | Token::Parameter(_) => self.after = After::DirectionOrParameter,
            Token::VariableType(_) if after == After::DirectionOrParameter => {}
            Token::VariableType(_) | Token::Kept(_) => token = self.step_over_kept_item(),
            _ => {}
        }
        Some(Ok((span.start as u32, token, span.end as u32)))
    }
}
